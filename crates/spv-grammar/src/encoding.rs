//! Every core instruction by its number and its name, with those that are newer than [`Op`].

use crate::{
    Enumerant, LogicalOperand, Op, OperandKind, OperandQuantifier, instruction, opcode_named,
};

/// How a core instruction is written.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// Its opcode.
    pub number: u32,
    /// Its name, without `Op`.
    pub name: &'static str,
    /// Its operands, the result type and the result id among them.
    pub operands: &'static [LogicalOperand],
    /// For one that is newer than [`Op`]: the numbers of the capabilities of which it needs one.
    pub recent_capabilities: &'static [u32],
}

const fn operand(kind: OperandKind, quantifier: OperandQuantifier) -> LogicalOperand {
    LogicalOperand { kind, quantifier }
}

const TYPE: LogicalOperand = operand(OperandKind::IdResultType, OperandQuantifier::One);
const RESULT: LogicalOperand = operand(OperandKind::IdResult, OperandQuantifier::One);
const ID: LogicalOperand = operand(OperandKind::IdRef, OperandQuantifier::One);
const OPTIONAL_ID: LogicalOperand = operand(OperandKind::IdRef, OperandQuantifier::ZeroOrOne);
const NUMBERS: LogicalOperand = operand(OperandKind::LiteralInteger, OperandQuantifier::ZeroOrMore);
const ACCESS: LogicalOperand = operand(OperandKind::MemoryAccess, OperandQuantifier::ZeroOrOne);
const IMAGE: LogicalOperand = operand(OperandKind::ImageOperands, OperandQuantifier::ZeroOrOne);

macro_rules! encodings {
    ($($number:literal $name:ident($($operand:ident),*) needs $($capability:literal)|+;)*) => {
        &[$(Encoding {
            number: $number,
            name: stringify!($name),
            operands: &[$($operand),*],
            recent_capabilities: &[$($capability),+],
        }),*]
    };
}

/// A row can go once the `spirv` crate has its instruction.
const RECENT: &[Encoding] = encodings! {
    4195 BitcastExtractEXT(TYPE, RESULT, ID, ID) needs 4232;
    4545 ImageGatherQCOM(TYPE, RESULT, ID, ID, ID, ID, IMAGE) needs 4543 | 4544;
    5121 AbortKHR(ID, ID) needs 5120;
    5147 ConstantDataKHR(TYPE, RESULT, NUMBERS) needs 5146;
    5148 SpecConstantDataKHR(TYPE, RESULT, NUMBERS) needs 5146;
    5158 PoisonKHR(TYPE, RESULT) needs 5156;
    5159 FreezeKHR(TYPE, RESULT, ID) needs 5156;
    5363 CooperativeMatrixGetCoordinateEXT(TYPE, RESULT, ID, ID) needs 5438;
    6258 PredicatedLoadINTEL(TYPE, RESULT, ID, ID, ID, ACCESS) needs 6257;
    6259 PredicatedStoreINTEL(ID, ID, ID, ACCESS) needs 6257;
    6916 FDot2MixAcc32VALVE(TYPE, RESULT, ID, ID, ID) needs 6912 | 6914;
    6917 FDot2MixAcc16VALVE(TYPE, RESULT, ID, ID, ID) needs 6913 | 6914;
    6918 FDot4MixAcc32VALVE(TYPE, RESULT, ID, ID, ID) needs 6915;
};

impl From<Op> for Encoding {
    fn from(opcode: Op) -> Self {
        let grammar = instruction(opcode);
        Self {
            number: opcode.word(),
            name: grammar.opname,
            operands: match opcode {
                // A later revision of its extension added the kind of the hit.
                Op::HitObjectRecordFromQueryEXT => &[ID, ID, ID, ID, OPTIONAL_ID],
                _ => grammar.operands,
            },
            recent_capabilities: &[],
        }
    }
}

impl Encoding {
    /// The instruction with this opcode.
    pub fn numbered(number: u32) -> Option<Self> {
        let recent = || RECENT.iter().find(|row| row.number == number).copied();
        Op::from_word(number).map(Self::from).or_else(recent)
    }

    /// The instruction with this name, which lacks the `Op`.
    pub fn named(name: &str) -> Option<Self> {
        let recent = || RECENT.iter().find(|row| row.name == name).copied();
        opcode_named(name).map(Self::from).or_else(recent)
    }

    /// `None` for an instruction that is newer than [`Op`].
    pub fn opcode(self) -> Option<Op> {
        Op::from_word(self.number)
    }

    /// Whether it starts with a result type and a result id.
    pub fn has_result(self) -> bool {
        self.operands.first() == Some(&TYPE)
    }

    /// Whether it defines an id, with a type or without.
    pub fn has_id(self) -> bool {
        self.operands.contains(&RESULT)
    }

    /// Whether it ends a block by ending the invocation, or a part of a ray's traversal.
    pub fn ends_invocation(self) -> bool {
        matches!(
            self.name,
            "Kill"
                | "TerminateInvocation"
                | "IgnoreIntersectionKHR"
                | "TerminateRayKHR"
                | "EmitMeshTasksEXT"
                | "AbortKHR"
        )
    }
}
