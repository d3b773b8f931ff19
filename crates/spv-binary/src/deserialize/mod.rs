//! Builds a `spirv.module` from words, trusting none of them.
//!
//! One pass records what each id stands for. Constants and the addresses of globals are ops in the dialect, so they
//! are made again at each use. The result is then verified like any other input.

mod annotations;
mod branch;
mod constants;
mod debug;
mod defs;
mod function;
mod general;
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
use spv_ir::{Attr, AttrKind, Error, Ir, Loc, LocKind, Position, Result, Type};
use spv_spirv::{self as spirv, EnumAttr, Vce};

use self::defs::{Def, Defs, Set};
use crate::carried;
use crate::words::{Binary, HEADER_WORDS, Instruction, error_at};

/// A little fewer words than an op usually takes.
const WORDS_PER_OP: usize = 3;

/// How a binary is read.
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
    /// Check each op as it is made, and let a general one stand in where the dialect is stricter than SPIR-V.
    is_careful: bool,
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
    debug: debug::State,
    kinds: ops::Kinds,
    /// The capabilities and extensions that are newer than the grammar.
    unknown_capabilities: Vec<i64>,
    unknown_extensions: Vec<Attr>,
}

/// How a binary is read. Each way is slower than the one before, and is tried if that gave an invalid module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Attempt {
    Quick,
    Careful,
    Locating,
}

/// Builds the module that `bytes` hold at the insertion point of `ir`, and verifies it.
/// Either byte order will do. Errors name the offset of the word at fault.
pub fn deserialize(ir: &mut Ir, bytes: &[u8], options: &DeserializeOptions) -> Result<spv_ir::Op> {
    let binary = Binary::new(bytes)?;
    ir.reserve(binary.words.len() / WORDS_PER_OP);
    let mut attempt = |attempt| -> Result<Result<spv_ir::Op>> {
        let module = read(ir, &binary, *options, attempt)?;
        Ok(verify(ir.op(module))
            .map(|()| module)
            .inspect_err(|_| ir.erase(module)))
    };
    if let Ok(module) = attempt(Attempt::Quick)? {
        return Ok(module);
    }
    attempt(Attempt::Careful)?.map_err(|error| match attempt(Attempt::Locating) {
        Ok(Err(located)) => at_instruction(&binary, &located).unwrap_or(error),
        _ => error,
    })
}

/// `error`, whose location is the offset of an instruction, as an error of that instruction.
#[cold]
fn at_instruction(binary: &Binary, error: &Error) -> Option<Error> {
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
    attempt: Attempt,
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
            is_careful: attempt >= Attempt::Careful,
            locate_by_offset: attempt == Attempt::Locating,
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
            debug: Default::default(),
            kinds: ops::Kinds::new(),
            unknown_capabilities: Vec::new(),
            unknown_extensions: Vec::new(),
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
        if !self.unknown_capabilities.is_empty() {
            let numbers = Attr::dense_array(Type::I32, self.unknown_capabilities.iter().copied());
            self.ir
                .set_attr(self.module, carried::CAPABILITIES, numbers);
        }
        if !self.unknown_extensions.is_empty() {
            self.ir.set_attr(
                self.module,
                carried::EXTENSIONS,
                Attr::array(&self.unknown_extensions),
            );
        }
        self.attach_debug_info();
        self.attach_struct_names();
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
            Capability => self.capability(operands.word()?),
            Extension => self.extension(operands)?,
            ExtInstImport => self.import(operands)?,
            MemoryModel => self.memory_model(operands)?,
            String => {
                let id = operands.word()?;
                let text = Attr::new(AttrKind::String(&operands.bytes()?, None));
                self.define(*operands, id, Def::String(text))?;
            }
            EntryPoint | ExecutionMode | ExecutionModeId => return self.defer(instruction),
            GraphEntryPointARM => self.graph_entry_point(operands)?,
            Name | Decorate | DecorateId | DecorateString | MemberDecorate
            | MemberDecorateString | MemberDecorateIdEXT | MemberName | DecorationGroup
            | GroupDecorate | GroupMemberDecorate => {
                return self.annotations.record(instruction);
            }
            Source | SourceContinued | SourceExtension | ModuleProcessed => {
                self.source(operands)?
            }
            Variable | UntypedVariableKHR => self.global_variable(operands)?,
            TypeForwardPointer => self.forward_pointer(operands)?,
            _ if self.location(*operands)? => return Ok(()),
            _ => {
                if !self.ty_definition(operands)? && !self.constant_definition(operands)? {
                    self.general_global(operands)?;
                }
            }
        }
        instruction.finish()
    }

    fn capability(&mut self, word: u32) {
        match Capability::from_word(word) {
            Some(capability) => add_once(&mut self.vce.capabilities, capability),
            None => self.unknown_capabilities.push(word.into()),
        }
    }

    fn extension(&mut self, operands: &mut Instruction) -> Result {
        let name = operands.string()?;
        match Extension::from_spelling(&name) {
            Some(extension) => add_once(&mut self.vce.extensions, extension),
            None => self.unknown_extensions.push(Attr::string(&name)),
        }
        Ok(())
    }

    fn import(&mut self, operands: &mut Instruction) -> Result {
        let id = operands.word()?;
        let name = operands.string()?;
        let set = match name.as_str() {
            GLSL_STD_450 => Some(Set::Glsl),
            OPENCL_STD => Some(Set::OpenCl),
            _ => None,
        };
        self.define(*operands, id, Def::Set(set, Attr::string(&name)))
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

    /// Makes the ids of the current function or graph stand for `def`, so that no other can use its values.
    #[inline(always)]
    fn forget_locals(&mut self, def: Def) {
        for id in self.defined.drain(..) {
            self.defs.set(id, def);
        }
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
