//! Writes a `spirv.module` as words.
//!
//! One walk fills the sections of the binary side by side. Types, constants and global symbols are declared when they
//! are first needed, which puts each after what it refers to. Ids are handed out in the order that MLIR uses.

mod constants;
mod decorations;
mod exits;
mod function;
mod general;
mod graph;
mod ops;
mod symbols;
mod types;

pub(crate) use constants::is_zero;
pub(crate) use function::is_one_block;

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{
    Capabilities, Capability, Decoration, Encoding, Enumerant, Extension, MAGIC_NUMBER, Op, Version,
};
use spv_ir::{Attr, Error, IdMap, Ir, Loc, LocKind, OpRef, Result, SignatureCache, Type, Value};
use spv_spirv::{self as spirv, TargetEnv, Vce};

use crate::carried;
use crate::decoration::Shape;
use crate::validate::validate;
use crate::words::{MAX_ID_BOUND, MAX_INSTRUCTION_WORDS, Words, string_words};

/// The header word of MLIR 22's serializer, so that the two write the same bytes for the same module.
const GENERATOR: u32 = 22 << 16 | 22;

/// A few more words than an op usually takes.
const WORDS_PER_OP: usize = 5;

/// How a binary is written.
#[derive(Clone, Copy, Default)]
pub struct SerializeOptions {
    /// Write each op's location as an `OpLine`.
    pub debug_info: bool,
    /// Write a module that is known to be invalid, instead of failing.
    pub allow_invalid: bool,
}

/// The parts of a binary, in order; then those of the function that is being written.
#[derive(Clone, Copy)]
enum Section {
    Requirements,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Source,
    Names,
    Processes,
    Decorations,
    Globals,
    Functions,
    GraphEntryPoints,
    Graphs,
    Variables,
    Body,
}

struct Serializer<'a> {
    ir: &'a Ir,
    options: SerializeOptions,
    version: Version,
    /// Whether it has the capability Kernel, and not Shader.
    is_kernel: bool,
    /// Where an error is reported: at the op that is being written.
    loc: Loc,
    sections: [Vec<u32>; Section::Body as usize + 1],
    bound: u32,
    /// Zero until the value is written.
    values: IdMap<Value, u32>,
    types: FxHashMap<Type, u32>,
    recursion: types::Recursion,
    constants: FxHashMap<(Type, Attr), u32>,
    undefs: FxHashMap<Type, u32>,
    /// Types and constants by their opcode and operands, since different ones of the IR may be equal in a binary.
    declared: FxHashMap<Words, u32>,
    symbols: symbols::Symbols<'a>,
    /// The structs that were given a `Block` decoration which their type lacks.
    blocks: FxHashSet<u32>,

    /// The ids of `false` and `true`; zero until they are declared.
    booleans: [u32; 2],
    /// The ids of the extended sets and of the `OpString`s, by their text.
    imports: FxHashMap<&'a [u8], u32>,
    strings: FxHashMap<&'a [u8], u32>,
    /// The module's [`carried::STRUCT_NAMES`].
    struct_names: Option<Attr>,
    /// Whether the module has [`carried::LINES`], and the location that holds for the next instruction.
    keeps_lines: bool,
    current_line: Loc,
    decorations: FxHashMap<&'static str, Option<(Decoration, Shape)>>,
    plain_signatures: SignatureCache<Option<ops::Plain>>,
    function: function::State,
}

/// The binary of `module`, which must be verified.
pub fn serialize(module: OpRef, options: &SerializeOptions) -> Result<Vec<u32>> {
    if !module.is(spirv::Module) {
        return Err(module.plain_error(format!(
            "expected a 'spirv.module' op, got '{}'",
            module.kind()
        )));
    }
    let Some(vce) = module.attr("vce_triple").and_then(Attr::get::<Vce>) else {
        let error =
            module.plain_error("module must have 'vce_triple' attribute to be serializeable");
        return Err(error.help("run --spirv-update-vce, or write 'requires #spirv.vce<...>'"));
    };
    let capabilities = Capabilities::from_iter(vce.capabilities.iter().copied()).with_implied();
    let mut serializer = Serializer {
        ir: module.ir,
        options: *options,
        version: vce.version,
        is_kernel: capabilities.contains(Capability::Kernel)
            && !capabilities.contains(Capability::Shader),
        loc: module.loc(),
        sections: Default::default(),
        bound: 1,
        values: IdMap::default(),
        types: FxHashMap::default(),
        recursion: Default::default(),
        constants: FxHashMap::default(),
        undefs: FxHashMap::default(),
        declared: FxHashMap::default(),
        symbols: Default::default(),
        blocks: FxHashSet::default(),

        booleans: [0; 2],
        imports: FxHashMap::default(),
        strings: FxHashMap::default(),
        struct_names: module.attr(carried::STRUCT_NAMES),
        keeps_lines: module.attr(carried::LINES).is_some(),
        current_line: Loc::UNKNOWN,
        decorations: FxHashMap::default(),
        plain_signatures: SignatureCache::default(),
        function: Default::default(),
    };
    if module.prev().is_none() && module.next().is_none() {
        // Most of the IR's ops are likely to be its own.
        serializer.sections[Section::Functions as usize]
            .reserve(WORDS_PER_OP * module.ir.op_count());
    }
    serializer.requirements(module, vce)?;
    serializer.describe_source(module)?;
    serializer.module_body(module)?;
    if serializer.bound > MAX_ID_BOUND {
        return Err(module.error(format_args!(
            "needs {} ids, but a binary may have {MAX_ID_BOUND}",
            serializer.bound
        )));
    }
    if !options.allow_invalid {
        validate(module)
            .map_err(|error| error.help("--spirv-allow-invalid writes the binary all the same"))?;
    }
    let header = [
        MAGIC_NUMBER,
        vce.version.header_word(),
        GENERATOR,
        serializer.bound,
        0,
    ];
    // The functions are nearly all of a large binary, so the rest is put around them where they are.
    let mut words = std::mem::take(&mut serializer.sections[Section::Functions as usize]);
    let (before, after) =
        serializer.sections[..=Section::Graphs as usize].split_at(Section::Functions as usize);
    words.splice(..0, [&header[..], &before.concat()].concat());
    words.extend(after.iter().flatten());
    Ok(words)
}

impl<'a> Serializer<'a> {
    #[cold]
    fn error(&self, message: impl Display) -> Error {
        Error::new(self.loc, message.to_string())
    }

    fn fresh_id(&mut self) -> u32 {
        let id = self.bound;
        self.bound = id.saturating_add(1);
        id
    }

    #[inline]
    fn check_length(&self, opcode: impl Into<Encoding>, length: usize) -> Result {
        if length > MAX_INSTRUCTION_WORDS {
            return Err(self.error(format_args!(
                "Op{} would take {length} words, but an instruction may have {MAX_INSTRUCTION_WORDS}",
                opcode.into().name
            )));
        }
        Ok(())
    }

    /// Writes an instruction whose operands are `parts`, one after another.
    #[inline(always)]
    fn emit(&mut self, section: Section, opcode: Op, parts: &[&[u32]]) -> Result {
        let length = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.check_length(opcode, length)?;
        self.append(section, (length as u32) << 16 | opcode as u32, parts);
        Ok(())
    }

    /// As [`Self::emit`], for an instruction that may be newer than [`Op`].
    fn emit_encoded(&mut self, section: Section, encoding: Encoding, parts: &[&[u32]]) -> Result {
        let length = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.check_length(encoding, length)?;
        self.append(section, (length as u32) << 16 | encoding.number, parts);
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, section: Section, first: u32, parts: &[&[u32]]) {
        let words = &mut self.sections[section as usize];
        words.push(first);
        for part in parts {
            words.extend_from_slice(part);
        }
    }

    /// The id of a type, or of a constant whose type is the first of `operands`. It is written once.
    fn declare(&mut self, opcode: Op, operands: &[u32]) -> Result<u32> {
        self.declare_as(None, opcode, operands, 0)
    }

    /// As [`Self::declare`], but once for each `variant`. If it is new, it takes the id `reserved`, if there is one.
    fn declare_as(
        &mut self,
        reserved: Option<u32>,
        opcode: Op,
        operands: &[u32],
        variant: u32,
    ) -> Result<u32> {
        let key: Words = [opcode as u32, variant]
            .into_iter()
            .chain(operands.iter().copied())
            .collect();
        if let Some(&id) = self.declared.get(&key) {
            return Ok(id);
        }
        let id = reserved.unwrap_or_else(|| self.fresh_id());
        self.declared.insert(key, id);
        let (ty, rest) = operands.split_at(Encoding::from(opcode).has_result().into());
        self.emit(Section::Globals, opcode, &[ty, &[id], rest])?;
        Ok(id)
    }

    fn string(&self, text: &[u8]) -> Result<Words> {
        string_words(text)
            .ok_or_else(|| self.error("a string in a SPIR-V binary cannot hold a zero byte"))
    }

    fn name(&mut self, id: u32, name: &[u8]) -> Result {
        self.emit(Section::Names, Op::Name, &[&[id], &self.string(name)?])
    }

    fn name_unless_invented(&mut self, id: u32, name: &[u8]) -> Result {
        if str::from_utf8(name).is_ok_and(carried::is_invented) {
            return Ok(());
        }
        self.name(id, name)
    }

    fn requirements(&mut self, module: OpRef, vce: &Vce) -> Result {
        for &capability in &vce.capabilities {
            self.emit(
                Section::Requirements,
                Op::Capability,
                &[&[capability.word()]],
            )?;
        }
        for number in module
            .attr(carried::CAPABILITIES)
            .into_iter()
            .flat_map(Attr::element_bits)
        {
            self.emit(Section::Requirements, Op::Capability, &[&[number as u32]])?;
        }
        for name in module
            .attr(carried::EXTENSIONS)
            .and_then(Attr::as_array)
            .unwrap_or_default()
        {
            self.emit(
                Section::Requirements,
                Op::Extension,
                &[&self.string(name.as_bytes().unwrap_or_default())?],
            )?;
        }
        let for_debugging = Extension::SPV_KHR_non_semantic_info;
        if self.options.debug_info && !TargetEnv::lookup(module).allows_extension(for_debugging) {
            return Err(self.error("SPV_KHR_non_semantic_info extension not available"));
        }
        let added = (self.options.debug_info && !vce.extensions.contains(&for_debugging))
            .then_some(&for_debugging);
        for extension in vce.extensions.iter().chain(added) {
            let name = self.string(extension.name().unwrap_or_default().as_bytes())?;
            self.emit(Section::Requirements, Op::Extension, &[&name])?;
        }
        let models = ["addressing_model", "memory_model"].map(|name| enum_word(module, name));
        self.emit(Section::MemoryModel, Op::MemoryModel, &[&models])
    }

    /// The id of an `OpString`.
    fn string_id(&mut self, text: &'a [u8]) -> Result<u32> {
        if let Some(&id) = self.strings.get(text) {
            return Ok(id);
        }
        let id = self.fresh_id();
        self.strings.insert(text, id);
        self.emit(Section::Strings, Op::String, &[&[id], &self.string(text)?])?;
        Ok(id)
    }

    /// The id of the extended set `name`.
    fn import(&mut self, name: &'a [u8]) -> Result<u32> {
        if let Some(&id) = self.imports.get(name) {
            return Ok(id);
        }
        let id = self.fresh_id();
        self.imports.insert(name, id);
        self.emit(
            Section::Imports,
            Op::ExtInstImport,
            &[&[id], &self.string(name)?],
        )?;
        Ok(id)
    }

    fn writes_lines(&self) -> bool {
        self.options.debug_info || self.keeps_lines
    }

    /// Gives the instructions that follow the location `loc`, if lines are wanted.
    #[inline]
    fn line(&mut self, section: Section, mut loc: Loc) -> Result {
        if !self.writes_lines() {
            return Ok(());
        }
        if !self.options.debug_info {
            // Only the lines of the module's own source count, and not those of its text.
            if matches!(loc.kind(), LocKind::Offset(_)) {
                loc = Loc::UNKNOWN;
            }
            if matches!(section, Section::Body)
                && std::mem::replace(&mut self.current_line, loc) == loc
            {
                return Ok(());
            }
        }
        match loc.position(self.ir.source()) {
            Some((file, line, column)) => {
                let file = self.string_id(file.as_bytes())?;
                self.emit(section, Op::Line, &[&[file, line, column]])
            }
            None if !self.options.debug_info && matches!(section, Section::Body) => {
                self.emit(section, Op::NoLine, &[])
            }
            None => Ok(()),
        }
    }
}

/// The word of a required enum property.
fn enum_word(op: OpRef, name: &str) -> u32 {
    op.required(name).as_enum().unwrap_or_default()
}

/// The words of an array of integers, which may be absent.
fn array_words(array: Option<Attr>) -> Words {
    let items = array.and_then(Attr::as_array).unwrap_or_default();
    items
        .iter()
        .map(|item| item.as_i64().unwrap_or_default() as u32)
        .collect()
}
