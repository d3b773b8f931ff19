//! Builds a `spirv.module` from words, trusting none of them.
//!
//! One pass records what each id stands for. Constants and the addresses of globals are ops in the dialect, so they
//! are made again at each use. The result is then verified like any other input.

mod annotations;
mod branch;
mod constants;
mod defs;
mod function;
mod graph;
mod ops;
mod structure;
mod symbols;
mod types;

use rustc_hash::FxHashSet;
use spv_grammar::{
    AddressingModel, Capability, Enumerant, Extension, GLSL_STD_450, MemoryModel, OPENCL_STD, Op,
};
use spv_ir::verify::verify;
use spv_ir::{Attr, Error, Ir, Loc, LocKind, Position, Result};
use spv_spirv::{self as spirv, EnumAttr, Vce};

use self::defs::{Def, Defs, Set};
use crate::words::{Binary, HEADER_WORDS, Instruction, error_at};

/// A little fewer words than an op usually takes.
const WORDS_PER_OP: usize = 3;

#[derive(Clone, Copy)]
pub struct DeserializeOptions {
    /// Turn merge instructions into `spirv.mlir.selection` and `spirv.mlir.loop`, rather than dropping them.
    pub structurize: bool,
}

impl Default for DeserializeOptions {
    fn default() -> Self {
        Self { structurize: true }
    }
}

struct Deserializer<'a> {
    ir: &'a mut Ir,
    binary: &'a Binary<'a>,
    options: DeserializeOptions,
    /// Give each op the offset of its instruction as its location, to tell where an invalid one came from.
    locate_by_offset: bool,
    module: spv_ir::Op,
    /// The end of the module's body.
    top: Position,
    vce: Vce,
    defs: Defs,
    /// The ids defined since the current function or graph began.
    defined: Vec<u32>,
    annotations: annotations::Annotations<'a>,
    types: types::State,
    symbols: symbols::State<'a>,
    kinds: ops::Kinds,
}

/// Builds the module that `bytes` hold at the insertion point of `ir`, and verifies it.
/// Either byte order will do. Errors name the offset of the word at fault.
pub fn deserialize(ir: &mut Ir, bytes: &[u8], options: &DeserializeOptions) -> Result<spv_ir::Op> {
    let binary = Binary::new(bytes)?;
    ir.reserve(binary.words.len() / WORDS_PER_OP);
    let module = read(ir, &binary, *options, false)?;
    let Err(error) = verify(ir.op(module)) else {
        return Ok(module);
    };
    ir.erase(module);
    Err(locate(ir, &binary, *options).unwrap_or(error))
}

/// Reads an invalid module again, to find which instruction the verifier objects to.
#[cold]
fn locate(ir: &mut Ir, binary: &Binary, options: DeserializeOptions) -> Option<Error> {
    let module = read(ir, binary, options, true).ok()?;
    let error = verify(ir.op(module)).err();
    ir.erase(module);
    let error = error?;
    let LocKind::Offset(offset) = error.first().loc.kind() else {
        return None;
    };
    Some(
        binary
            .instruction(offset)
            .ok()??
            .error(&error.first().message),
    )
}

fn read(
    ir: &mut Ir,
    binary: &Binary,
    options: DeserializeOptions,
    locate_by_offset: bool,
) -> Result<spv_ir::Op> {
    ir.at(ir.position(), |ir| {
        ir.set_current_loc(Loc::UNKNOWN);
        let module = ir.create_op(spirv::Module, &[], &[], &[]);
        let top = Position::End(ir.add_block_to(module, 0, &[]));
        ir.set_position(top);
        let mut deserializer = Deserializer {
            ir,
            binary,
            options,
            locate_by_offset,
            module,
            top,
            vce: Vce {
                version: binary.version,
                capabilities: Vec::new(),
                extensions: Vec::new(),
            },
            defs: Defs::new(binary.words.len().min(binary.bound as usize)),
            defined: Vec::new(),
            annotations: Default::default(),
            types: Default::default(),
            symbols: Default::default(),
            kinds: ops::Kinds::new(),
        };
        let outcome = deserializer.module_body();
        outcome
            .map(|()| module)
            .inspect_err(|_| deserializer.ir.erase(module))
    })
}

impl<'a> Deserializer<'a> {
    fn module_body(&mut self) -> Result {
        let mut offset = HEADER_WORDS;
        while let Some(instruction) = self.binary.instruction(offset)? {
            self.visit(instruction);
            offset = match instruction.opcode {
                Op::Function => self.function(instruction)?,
                Op::GraphARM => self.graph(instruction)?,
                _ => self.global(instruction).map(|()| instruction.end)?,
            };
            self.ir.set_position(self.top);
        }
        if self.ir.op(self.module).attr("memory_model").is_none() {
            return Err(error_at(offset, "the module ends without an OpMemoryModel"));
        }
        self.ir
            .set_attr(self.module, "vce_triple", Attr::of(self.vce.clone()));
        self.ir.set_current_loc(Loc::UNKNOWN);
        self.check_forward_pointers()?;
        self.entry_points()
    }

    #[inline]
    fn visit(&mut self, instruction: Instruction) {
        if self.locate_by_offset {
            self.ir.set_current_loc(Loc::at(instruction.offset));
        }
    }

    /// The instruction at `offset`, which the function or graph that `opener` starts still needs.
    #[inline(always)]
    fn continuation(&self, opener: Instruction, offset: usize) -> Result<Instruction<'a>> {
        self.binary
            .instruction(offset)?
            .ok_or_else(|| opener.error("the module ends before this does"))
    }

    /// Reads an instruction that stands outside functions.
    fn global(&mut self, mut instruction: Instruction<'a>) -> Result {
        use Op::*;
        let operands = &mut instruction;
        match operands.opcode {
            Capability => add_once(&mut self.vce.capabilities, operands.enumerant()?),
            Extension => self.extension(operands)?,
            ExtInstImport => self.import(operands)?,
            MemoryModel => self.memory_model(operands)?,
            String => {
                let id = operands.word()?;
                let text = Attr::string(&operands.string()?);
                self.define(*operands, id, Def::String(text))?;
            }
            EntryPoint | ExecutionMode | ExecutionModeId => return self.defer(instruction),
            GraphEntryPointARM => self.graph_entry_point(operands)?,
            Name | Decorate | DecorateId | DecorateString | MemberDecorate
            | MemberDecorateString | DecorationGroup | GroupDecorate => {
                return self.annotations.record(instruction);
            }
            Variable => self.global_variable(operands)?,
            TypeForwardPointer => self.forward_pointer(operands)?,
            _ if self.debug_info(*operands)? => return Ok(()),
            _ => {
                if !self.ty_definition(operands)? && !self.constant_definition(operands)? {
                    return Err(unhandled(instruction));
                }
            }
        }
        instruction.finish()
    }

    fn extension(&mut self, operands: &mut Instruction) -> Result {
        let name = operands.string()?;
        let extension = Extension::from_spelling(&name)
            .ok_or_else(|| operands.error(format_args!("unknown extension: {name}")))?;
        add_once(&mut self.vce.extensions, extension);
        Ok(())
    }

    fn import(&mut self, operands: &mut Instruction) -> Result {
        let id = operands.word()?;
        let name = operands.string()?;
        let set = match name.as_str() {
            GLSL_STD_450 => Set::Glsl,
            OPENCL_STD => Set::OpenCl,
            "NonSemantic.Shader.DebugInfo.100" => Set::ShaderDebugInfo,
            "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => Set::Ignored,
            _ if name.starts_with("NonSemantic.") => Set::Ignored,
            _ => return Err(operands.error(format_args!("unhandled instruction set '{name}'"))),
        };
        self.define(*operands, id, Def::Set(set))
    }

    fn memory_model(&mut self, operands: &mut Instruction) -> Result {
        self.ir.set_attr(
            self.module,
            "addressing_model",
            operands.enumerant::<AddressingModel>()?.attr(),
        );
        self.ir.set_attr(
            self.module,
            "memory_model",
            operands.enumerant::<MemoryModel>()?.attr(),
        );
        Ok(())
    }

    /// Whether control flow must be structured.
    fn is_shader(&self) -> bool {
        !self.vce.capabilities.contains(&Capability::Kernel)
    }

    /// Reads an instruction that only describes the source. Returns false for any other.
    #[inline(always)]
    fn debug_info(&mut self, mut operands: Instruction) -> Result<bool> {
        use Op::*;
        match operands.opcode {
            Nop | Source | SourceContinued | SourceExtension | MemberName | ModuleProcessed => {}
            Line => {
                let [file, line, column] = operands.words()?;
                self.set_line(file, Some(line), Some(column));
            }
            NoLine => self.clear_line(),
            ExtInst | ExtInstWithForwardRefsKHR => {
                let [_, id, set, number] = operands.words()?;
                match self.defs.get(set) {
                    Def::Set(Set::ShaderDebugInfo) => {
                        self.shader_debug_info(operands, id, number)?
                    }
                    Def::Set(Set::Ignored) => {}
                    _ => return Ok(false),
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn shader_debug_info(&mut self, instruction: Instruction, id: u32, number: u32) -> Result {
        const SOURCE: u32 = 35;
        const LINE: u32 = 103;
        const NO_LINE: u32 = 104;
        match (number, instruction.rest) {
            (SOURCE, &[file, ..]) if matches!(self.defs.get(file), Def::String(_)) => {
                self.define(instruction, id, self.defs.get(file))?;
            }
            (LINE, &[source, line, _, column, _]) => {
                let [line, column] =
                    [line, column].map(|id| self.word_constant(instruction, id).ok());
                self.set_line(source, line, column);
            }
            (NO_LINE, _) => self.clear_line(),
            _ => {}
        }
        Ok(())
    }

    fn set_line(&mut self, file: u32, line: Option<u32>, column: Option<u32>) {
        if let (Def::String(name), Some(line), Some(column)) = (self.defs.get(file), line, column) {
            self.ir.set_current_loc(Loc::new(LocKind::File {
                name,
                line,
                column,
                end: None,
            }));
        }
    }

    fn clear_line(&mut self) {
        self.ir.set_current_loc(Loc::UNKNOWN);
    }

    /// Makes the ids of the current function or graph stand for `def`, so that no other can use its values.
    #[inline(always)]
    fn forget_locals(&mut self, def: Def) {
        self.defined.drain(..).for_each(|id| self.defs.set(id, def));
    }

    /// Records the result of `instruction`.
    #[inline(always)]
    fn define(&mut self, instruction: Instruction, id: u32, def: Def) -> Result {
        if id == 0 || id >= self.binary.bound {
            return Err(instruction.error(format_args!(
                "<id> {id} is outside the module's bound of {}",
                self.binary.bound
            )));
        }
        if self.defs.is_defined(id) {
            return Err(
                instruction.error(format_args!("duplicate definition for result <id> {id}"))
            );
        }
        self.defs.set(id, def);
        self.defined.push(id);
        Ok(())
    }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

#[cold]
fn unhandled(instruction: Instruction) -> Error {
    instruction.error("this instruction is not supported, or not allowed here")
}

/// The error for an id that does not stand for what `instruction` needs.
#[cold]
fn expected(instruction: Instruction, id: u32, what: &str) -> Error {
    instruction.error(format_args!(
        "<id> {id} is not {what} that is defined before it"
    ))
}

fn i32_array(words: &[u32]) -> Attr {
    Attr::array(
        &words
            .iter()
            .map(|&word| Attr::i32(word as i32))
            .collect::<smallvec::SmallVec<[Attr; 8]>>(),
    )
}

/// Hands out names that differ from each other.
#[derive(Default)]
struct Namespace {
    taken: FxHashSet<String>,
    suffix: usize,
}

impl Namespace {
    fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            self.suffix += 1;
            name = format!("{wanted}_{}", self.suffix);
        }
        name
    }
}
