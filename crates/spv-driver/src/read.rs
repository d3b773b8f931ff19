//! Reading a module: from a binary, or from the text or the bytecode of any release.

use std::ops::Range;

use spv_binary::DeserializeOptions;
use spv_ir::{Ir, Op, Position, builtin};
use spv_syntax::{ParseOptions, bytecode};

use crate::input::Content;
use crate::{DIALECTS, Diagnostics, Era, Input, Module, Result};

/// How input is read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// How text and bytecode are read.
    pub parse: ParseOptions,
    /// The era of the text and the diagnostics that come out. Without one, it follows from the input.
    pub era: Option<Era>,
    /// How a binary is read.
    pub binary: DeserializeOptions,
    /// Adds to an error a note with the generic form of its op, here and in later work on the module.
    pub show_op_on_error: bool,
}

/// Why an input is not of one era.
struct Refusal {
    /// How many ops the reader came through.
    progress: usize,
    diagnostics: Diagnostics,
}

/// The eras whose readers are tried on `input`, in order. LLVM 22's text takes only the first.
fn readers(input: &Input, asked: Option<Era>) -> Vec<Era> {
    use Era::{Late15, Main, V21, V22};
    match (&input.content, input.old_era(), asked) {
        (Content::Binary(_), ..) => vec![V22],
        (Content::Bytecode(bytes), ..) => {
            match bytecode::producer(bytes).and_then(Era::of_producer) {
                Some(Main) => vec![Main, V22],
                Some(era) => vec![era],
                None => vec![V22, V21, Main],
            }
        }
        (_, Some(old), _) => vec![old],
        (_, _, Some(old)) if old.is_old() => vec![old, Main],
        (_, _, Some(_)) => vec![V22, V21, Main, Late15],
        (_, _, None) => vec![V22, V21, Main],
    }
}

impl Module {
    /// Reads and verifies a whole file: text, bytecode or a SPIR-V binary. Diagnostics show `name`.
    pub fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let input = Input::new(name, bytes)?;
        Self::read(&input, input.whole(), &ReadOptions::default())
    }

    /// Reads and verifies one section of `input`.
    pub fn read(input: &Input, section: Range<usize>, options: &ReadOptions) -> Result<Self> {
        let mut furthest: Option<Refusal> = None;
        for reader in readers(input, options.era) {
            match Self::read_as(reader, input, section.clone(), options) {
                Ok(Some(module)) => return Ok(module),
                // One more op may only be a faulty one that passes for another release's.
                Err(refusal)
                    if furthest
                        .as_ref()
                        .is_none_or(|other| refusal.progress - 1 > other.progress) =>
                {
                    furthest = Some(refusal);
                }
                _ => {}
            }
        }
        Err(furthest
            .expect("the last reader gives a module or a refusal")
            .diagnostics)
    }

    /// `None` is a text that reads as LLVM 22's, but shows that it is another release's.
    fn read_as(
        reader: Era,
        input: &Input,
        section: Range<usize>,
        options: &ReadOptions,
    ) -> Result<Option<Self>, Refusal> {
        let mut ir = Ir::new(DIALECTS, input.source().clone());
        let _owner = ir.own_constants();
        let era = match options.era {
            None if reader == Era::Main => reader,
            asked => input.era(asked),
        };
        let release = (reader != Era::V22).then(|| reader.syntax());
        let parse = ParseOptions {
            release,
            ..options.parse.clone()
        };
        let top = match &input.content {
            Content::Binary(bytes) => deserialize(&mut ir, bytes, options),
            Content::Bytecode(bytes) => bytecode::read(&mut ir, bytes, reader.syntax(), &parse),
            Content::Text => match spv_syntax::parse_with_evidence(&mut ir, section, &parse) {
                Ok((_, evidence)) if release.is_none() && spv_releases::is_foreign(&evidence) => {
                    return Ok(None);
                }
                parsed => parsed.map(|(top, _)| top),
            },
        };
        let top = top.map_err(|error| Refusal {
            progress: ir.op_count().max(1),
            diagnostics: Diagnostics::new(input.source(), error.into_diagnostics()).respelled(era),
        })?;

        let mut module = Self {
            ir,
            top,
            options: options.clone(),
            era,
            is_foreign: release.is_some(),
            // The deserializer verifies what it builds.
            is_verified: input.is_binary(),
        };
        module.ensure_verified().map_err(|diagnostics| Refusal {
            progress: usize::MAX,
            diagnostics,
        })?;
        module.is_verified = true;
        Ok(Some(module))
    }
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
