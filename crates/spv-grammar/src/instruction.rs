//! The grammar of core and extended instructions, by opcode.

use std::collections::HashMap;
use std::sync::LazyLock;

use rspirv::grammar::{
    GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE,
};

use crate::memo::Memo;
use crate::{
    Enumerant, ExtendedInstruction, GlslStd450Op, Instruction, Op, OpenclStd100Op, Requirement,
    Version,
};

/// The name under which a module imports the [`GlslStd450Op`] instructions.
pub const GLSL_STD_450: &str = "GLSL.std.450";
/// The name under which a module imports the [`OpenclStd100Op`] instructions.
pub const OPENCL_STD: &str = "OpenCL.std";

/// A core instruction's name (without `Op`) and operands, the result type and result id among them.
pub fn instruction(op: Op) -> &'static Instruction<'static> {
    static FOUND: Memo<&Instruction> = Memo::new();
    FOUND.get(op as u32, || INSTRUCTION_TABLE.get(op))
}

/// The core instruction with this name, which lacks the `Op`.
pub fn opcode_named(name: &str) -> Option<Op> {
    static BY_NAME: LazyLock<HashMap<&str, Op>> = LazyLock::new(|| {
        INSTRUCTION_TABLE
            .iter()
            .map(|found| (found.opname, found.opcode))
            .collect()
    });
    BY_NAME.get(name).copied()
}

/// The name, capabilities and operands of a `GLSL.std.450` instruction, if `opcode` is one.
pub fn glsl_instruction(opcode: u32) -> Option<&'static ExtendedInstruction<'static>> {
    static FOUND: Memo<Option<&ExtendedInstruction>> = Memo::new();
    GlslStd450Op::from_u32(opcode)?;
    *FOUND.get(opcode, || {
        GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(opcode)
    })
}

/// The name and operands of an `OpenCL.std` instruction, if `opcode` is one.
pub fn opencl_instruction(opcode: u32) -> Option<&'static ExtendedInstruction<'static>> {
    static FOUND: Memo<Option<&ExtendedInstruction>> = Memo::new();
    OpenclStd100Op::from_u32(opcode)?;
    *FOUND.get(opcode, || {
        OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(opcode)
    })
}

/// The instructions of the extended set that is imported as `set`, with their numbers. An unknown set has none.
pub fn extended_instructions(
    set: &str,
) -> impl Iterator<Item = (u32, &'static ExtendedInstruction<'static>)> + use<> {
    // Each version of this set only adds to the one before.
    let set = match set.strip_prefix("NonSemantic.Shader.DebugInfo.") {
        Some(_) => "NonSemantic.Shader.DebugInfo.100",
        None => set,
    };
    let table = rspirv::grammar::ext_inst_table(set);
    table
        .into_iter()
        .flat_map(|table| table.iter())
        .map(|found| (found.opcode.into(), found))
}

/// Names start with `Op`. Requirements are the specification's.
impl Enumerant for Op {
    const KIND: &'static str = "Opcode";
    const MNEMONIC: &'static str = "opcode";

    fn from_word(word: u32) -> Option<Self> {
        Self::from_u32(word)
    }

    fn word(self) -> u32 {
        self as u32
    }

    fn from_spelling(name: &str) -> Option<Self> {
        opcode_named(name.strip_prefix("Op")?)
    }

    fn name(self) -> Option<&'static str> {
        static NAMES: Memo<String> = Memo::new();
        Some(NAMES.get(self.word(), || format!("Op{}", instruction(self).opname)))
    }

    fn requirement(self) -> Requirement {
        static REQUIREMENTS: Memo<Requirement> = Memo::new();
        *REQUIREMENTS.get(self.word(), || {
            let Instruction {
                capabilities,
                extensions,
                ..
            } = instruction(self);
            match core_version(self) {
                Some(version) => Requirement::from_grammar(capabilities, &[]).since(version),
                None => Requirement::from_grammar(capabilities, extensions),
            }
        })
    }
}

/// The version that added `op`, unless it is in 1.0 or came from an extension.
fn core_version(op: Op) -> Option<Version> {
    let blocks = [
        (Op::SizeOf..=Op::ModuleProcessed, Version::V1_1),
        (Op::ExecutionModeId..=Op::DecorateId, Version::V1_2),
        (
            Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap,
            Version::V1_3,
        ),
        (Op::CopyLogical..=Op::PtrDiff, Version::V1_4),
    ];
    blocks
        .into_iter()
        .find(|(block, _)| block.contains(&op))
        .map(|(_, version)| version)
}
