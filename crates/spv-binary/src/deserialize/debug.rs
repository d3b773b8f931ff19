//! Reads the instructions that describe the source. Lines become locations.

use spv_grammar::Op;
use spv_ir::{Attr, Loc, LocKind, Result};

use super::general::is_debug_set;
use super::{Def, Deserializer};
use crate::carried;
use crate::words::Instruction;

/// The numbers of `DebugSource`, `DebugLine` and `DebugNoLine` in `NonSemantic.Shader.DebugInfo.100`.
const SOURCE: u32 = 35;
const LINE: u32 = 103;
const NO_LINE: u32 = 104;

#[derive(Default)]
pub struct State {
    /// What becomes the module's [`carried::SOURCE`].
    source: Vec<Attr>,
    has_lines: bool,
    /// The file of each `DebugSource`.
    files: rustc_hash::FxHashMap<u32, u32>,
}

impl Deserializer<'_> {
    /// Notes the location that `operands` sets, if any. Returns whether that is all that the instruction does.
    #[inline(always)]
    pub(super) fn location(&mut self, mut operands: Instruction) -> Result<bool> {
        match operands.opcode {
            Op::Nop => {}
            Op::Line => {
                let [file, line, column] = operands.words()?;
                self.debug.has_lines = true;
                self.set_line(file, line, column);
            }
            Op::NoLine => self.clear_line(),
            _ if self.is_debug_instruction(operands) => {
                self.debug_location(operands);
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether it is of an extended set that only describes the source.
    pub(super) fn is_debug_instruction(&self, instruction: Instruction) -> bool {
        matches!(
            (instruction.opcode, instruction.rest),
            (Op::ExtInst, &[_, _, set, _, ..]) if matches!(self.defs.get(set), Def::Set(None, name) if is_debug_set(name))
        )
    }

    fn debug_location(&mut self, instruction: Instruction) {
        match *instruction.rest {
            [_, id, _, SOURCE, file, ..] => _ = self.debug.files.insert(id, file),
            [_, _, _, LINE, source, line, _, column, _] => {
                if let Some(&file) = self.debug.files.get(&source)
                    && let Ok(line) = self.word_constant(instruction, line)
                    && let Ok(column) = self.word_constant(instruction, column)
                {
                    self.set_line(file, line, column);
                }
            }
            [_, _, _, NO_LINE] => self.clear_line(),
            _ => {}
        }
    }

    fn set_line(&mut self, file: u32, line: u32, column: u32) {
        if let Def::String(name) = self.defs.get(file)
            && !self.locate_by_offset
        {
            self.ir.set_current_loc(Loc::new(LocKind::File {
                name,
                line,
                column,
                end: None,
            }));
        }
    }

    pub(super) fn clear_line(&mut self) {
        self.ir.set_current_loc(Loc::UNKNOWN);
    }

    pub(super) fn source(&mut self, operands: &mut Instruction) -> Result {
        let grammar = spv_grammar::instruction(operands.opcode);
        let arguments = self.arguments(operands, grammar.operands)?;
        let entry = [
            &[Attr::string(grammar.opname)],
            arguments.as_array().unwrap_or_default(),
        ]
        .concat();
        self.debug.source.push(Attr::array(&entry));
        Ok(())
    }

    pub(super) fn attach_debug_info(&mut self) {
        if !self.debug.source.is_empty() {
            self.ir.set_attr(
                self.module,
                carried::SOURCE,
                Attr::array(&self.debug.source),
            );
        }
        if self.debug.has_lines {
            self.ir.set_attr(self.module, carried::LINES, Attr::unit());
        }
    }
}
