//! One unit of IR, from reading it to writing it.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use spv_binary::DeserializeOptions;
use spv_ir::{
    Diagnostic, Error, Ir, Loc, Op, OpRef, Position, Severity, Source, Walk, builtin, verify,
};
use spv_pass::{Pipeline, Runner};
use spv_syntax::{ParseOptions, PrintOptions};

use crate::{DIALECTS, Diagnostics, Era, Input, PASSES, Result};

/// How input is read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// How text is parsed.
    pub parse: ParseOptions,
    /// The era of the text and the diagnostics that come out. Without one, it is that of the input.
    pub era: Option<Era>,
    /// How a binary is read.
    pub binary: DeserializeOptions,
    /// Adds to an error a note with the generic form of its op, here and in later work on the module.
    pub show_op_on_error: bool,
}

/// A top-level op, usually a `builtin.module`, and all within it.
pub struct Module {
    ir: Ir,
    top: Op,
    options: ReadOptions,
    era: Era,
    was_old: bool,
    is_verified: bool,
}

impl Module {
    /// Reads and verifies a whole file, text or binary. Diagnostics show `name`.
    pub fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let input = Input::new(name, bytes)?;
        Self::read(&input, input.whole(), &ReadOptions::default())
    }

    /// Reads and verifies one section of `input`.
    pub fn read(input: &Input, section: Range<usize>, options: &ReadOptions) -> Result<Self> {
        let mut ir = Ir::new(DIALECTS, input.source().clone());
        let _owner = ir.own_constants();
        let era = input.era(options.era);
        let old_syntax = input.old_era().or(options.era).map(Era::syntax);
        let top = match &input.binary {
            Some(bytes) => deserialize(&mut ir, bytes, options),
            None => spv_syntax::parse(
                &mut ir,
                section,
                &ParseOptions {
                    old_syntax,
                    ..options.parse.clone()
                },
            ),
        };
        let top = top.map_err(|error| {
            Diagnostics::new(input.source(), error.into_diagnostics()).respelled(era)
        })?;
        // The deserializer verifies what it builds.
        let module = Self {
            ir,
            top,
            options: options.clone(),
            era,
            was_old: input.old_era().is_some(),
            is_verified: input.is_binary(),
        };
        module.ensure_verified()?;
        Ok(Self {
            is_verified: true,
            ..module
        })
    }

    /// The top-level op, from which all of the IR can be read.
    pub fn op(&self) -> OpRef<'_> {
        self.ir.op(self.top)
    }

    /// The era that its text and its diagnostics are in.
    pub fn era(&self) -> Era {
        self.era
    }

    /// Runs passes, named as inside `--pass-pipeline`: `canonicalize,cse`. Returns their warnings and remarks.
    /// Options that are not given have the defaults of the module's era.
    pub fn run_passes(&mut self, passes: &str) -> Result<Diagnostics> {
        self.run_if_valid(
            Pipeline::parse_steps(passes, PASSES)
                .map(|pipeline| with_defaults_of(self.era, pipeline)),
        )
    }

    pub(crate) fn run_if_valid(
        &mut self,
        pipeline: Result<Pipeline, String>,
    ) -> Result<Diagnostics> {
        let pipeline =
            pipeline.map_err(|problem| self.failure(Error::new(Loc::UNKNOWN, problem)))?;
        let mut runner = Runner::default();
        self.run(&pipeline, &mut runner)?;
        Ok(Diagnostics::new(self.source(), runner.diagnostics))
    }

    /// Runs a pipeline, which may hold passes of your own. Warnings, remarks and reports stay in `runner`.
    pub fn run(&mut self, pipeline: &Pipeline, runner: &mut Runner) -> Result {
        let result = runner.run(pipeline, &mut self.ir, self.top);
        runner
            .diagnostics
            .iter_mut()
            .for_each(|item| self.era.respell(item));
        self.is_verified &= result.is_ok() && !runner.skip_verification;
        result.map_err(|error| self.failure(error))
    }

    /// The text in custom form.
    pub fn to_text(&self) -> String {
        self.text(&PrintOptions::default())
    }

    /// Streams the text to `out`. IR that passes have left invalid is written in generic form.
    pub fn write_text(&self, options: &PrintOptions, out: &mut dyn Write) -> io::Result<()> {
        let generic = options.generic || self.ensure_verified().is_err();
        let old_syntax = (self.was_old || self.era.is_old()).then(|| self.era.syntax());
        spv_syntax::print(
            self.op(),
            &PrintOptions {
                generic,
                old_syntax,
                ..options.clone()
            },
            out,
        )
    }

    fn text(&self, options: &PrintOptions) -> String {
        let mut bytes = Vec::new();
        self.write_text(options, &mut bytes)
            .expect("a vector takes any text");
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// Checks that the custom form and the generic form both read back as this IR, locations apart.
    pub fn verify_roundtrip(&self) -> Result {
        let plain = PrintOptions {
            generic: true,
            ..PrintOptions::default()
        };
        let original = spv_syntax::print_to_string(self.op(), &plain);
        let options = self.options.clone();
        let options = ReadOptions {
            era: self.era.is_old().then_some(self.era),
            ..options
        };
        for (name, generic) in [("custom", false), ("generic", true)] {
            let text = self.text(&PrintOptions {
                generic,
                debug_info: true,
                ..PrintOptions::default()
            });
            let fail =
                |problem| self.failure(self.op().plain_error(format!("the {name} form {problem}")));
            let input = Input::new("<roundtrip>", text)?;
            let copy = Self::read(&input, input.whole(), &options);
            let copy = copy.map_err(|why| fail(format!("does not parse back:\n{why}")))?;
            let copy = spv_syntax::print_to_string(copy.op(), &plain);
            if let Some((before, after)) = original
                .lines()
                .zip(copy.lines())
                .find(|(before, after)| before != after)
            {
                return Err(fail(format!(
                    "reads back as other IR:\n{before}\nbecame\n{after}"
                )));
            }
        }
        Ok(())
    }

    fn source(&self) -> &Arc<Source> {
        self.ir.source()
    }

    pub(crate) fn ensure_verified(&self) -> Result {
        if self.is_verified {
            Ok(())
        } else {
            verify::verify(self.op()).map_err(|error| self.failure(error))
        }
    }

    pub(crate) fn failure(&self, error: Error) -> Diagnostics {
        let mut diagnostics = Diagnostics::new(self.source(), error.into_diagnostics());
        diagnostics
            .items
            .iter_mut()
            .for_each(|item| crate::target::advise_flags(self.op(), item));
        for item in diagnostics
            .items
            .iter_mut()
            .filter(|_| self.options.show_op_on_error)
        {
            self.op().walk(&mut |op| {
                if op.loc() != item.loc {
                    return Walk::Descend;
                }
                let text = spv_syntax::print_to_string(
                    op,
                    &PrintOptions {
                        generic: true,
                        ..PrintOptions::default()
                    },
                );
                item.notes.insert(
                    0,
                    Diagnostic::new(
                        Severity::Help,
                        item.loc,
                        format!("see current operation: {text}"),
                    ),
                );
                Walk::Stop
            });
        }
        diagnostics.respelled(self.era)
    }
}

/// `pipeline`, in which the options that are not given have the defaults of `era`.
pub fn with_defaults_of(era: Era, mut pipeline: Pipeline) -> Pipeline {
    pipeline.for_each_pass(&mut |pass| {
        era.pass_defaults()
            .for_each(|(name, value)| pass.options.set_default(name, value))
    });
    pipeline
}

/// Reads a binary as its text would be read: within a `builtin.module`, unless the options say otherwise.
fn deserialize(ir: &mut Ir, bytes: &[u8], options: &ReadOptions) -> spv_ir::Result<Op> {
    let inner = spv_binary::deserialize(ir, bytes, &options.binary)?;
    if options.parse.no_implicit_module {
        return Ok(inner);
    }
    ir.set_position(Position::Detached);
    ir.set_current_loc(ir.op(inner).loc());
    let outer = ir.create_op(builtin::Module, &[], &[], &[]);
    let body = ir.add_block_to(outer, 0, &[]);
    ir.move_op(inner, Position::End(body));
    Ok(outer)
}
