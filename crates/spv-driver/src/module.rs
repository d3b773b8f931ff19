//! One unit of IR, and running passes on it.

use std::sync::Arc;

use spv_ir::{Diagnostic, Error, Ir, Loc, Op, OpRef, Position, Severity, Source, Walk, verify};
use spv_pass::{Pipeline, Runner};
use spv_syntax::PrintOptions;

use crate::{Diagnostics, Era, PASSES, ReadOptions, Result};

/// A top-level op, usually a `builtin.module`, and all within it.
pub struct Module {
    pub(crate) ir: Ir,
    pub(crate) top: Op,
    pub(crate) options: ReadOptions,
    /// The era that it is answered in.
    pub(crate) era: Era,
    /// Whether it was read in the syntax of another release than LLVM 22.
    pub(crate) is_foreign: bool,
    pub(crate) is_verified: bool,
}

/// The copy shares the large constants, and takes no room for what passes have erased.
impl Clone for Module {
    fn clone(&self) -> Self {
        let mut ir = self.ir.scratch();
        ir.external_resources = self.ir.external_resources.clone();
        ir.set_position(Position::Detached);
        Module {
            top: ir.import(&self.ir, self.top),
            ir,
            options: self.options.clone(),
            ..*self
        }
    }
}

impl Module {
    /// The top-level op, from which all of the IR can be read.
    pub fn op(&self) -> OpRef<'_> {
        self.ir.op(self.top)
    }

    /// Whether [`Self::compile`] has given it a target.
    pub fn is_compiled(&self) -> bool {
        crate::target::name_of(self.op()).is_some()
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
        for item in &mut runner.diagnostics {
            self.era.respell(item);
        }
        self.is_verified &= result.is_ok() && !runner.skip_verification;
        result.map_err(|error| self.failure(error))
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
        for item in &mut diagnostics.items {
            item.advise(&|remedy| crate::target::advice(self.op(), remedy));
        }
        if self.options.show_op_on_error {
            for item in &mut diagnostics.items {
                self.show_op(item);
            }
        }
        diagnostics.respelled(self.era)
    }

    /// Gives `item` a note with the generic form of the op that it is about.
    fn show_op(&self, item: &mut Diagnostic) {
        self.op().walk(&mut |op| {
            if op.loc() != item.loc {
                return Walk::Descend;
            }
            let options = PrintOptions {
                generic: true,
                ..PrintOptions::default()
            };
            let message = format!(
                "see current operation: {}",
                spv_syntax::print_to_string(op, &options)
            );
            item.notes
                .insert(0, Diagnostic::new(Severity::Help, item.loc, message));
            Walk::Stop
        });
    }
}

/// `pipeline`, in which the options that are not given have the defaults of `era`.
pub fn with_defaults_of(era: Era, mut pipeline: Pipeline) -> Pipeline {
    pipeline.for_each_pass(&mut |pass| {
        for (name, value) in era.pass_defaults() {
            pass.options.set_default(name, value);
        }
    });
    pipeline
}
