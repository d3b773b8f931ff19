//! An instruction by its name and its types, whichever op or symbol stands for it.

use smallvec::SmallVec;
use spv_grammar::{Encoding, GLSL_STD_450, OperandKind, glsl_instruction};
use spv_ir::{Attr, OpRef, Type, Value};
use spv_spirv::{self as spirv, Argument, GeneralOp, Instruction, Opcode};

use super::Validator;
use crate::serialize::is_zero;

pub struct Operation {
    /// Without `Op`. No core instruction has the name of one of GLSL's.
    pub name: &'static str,
    /// `none` if there is no result.
    pub result: Type,
    /// The types of the values that it takes, other than scopes and memory semantics.
    pub operands: SmallVec<[Type; 8]>,
    /// For each of those: the integer that it is, if it is a constant. A vector of zeros is zero.
    pub constants: SmallVec<[Option<u64>; 8]>,
    /// The types that it takes themselves.
    pub types: SmallVec<[Type; 1]>,
    pub literals: SmallVec<[u32; 4]>,
}

impl Operation {
    fn new(name: &'static str, result: Option<Type>) -> Self {
        Self {
            name,
            result: result.unwrap_or(Type::NONE),
            operands: SmallVec::new(),
            constants: SmallVec::new(),
            types: SmallVec::new(),
            literals: SmallVec::new(),
        }
    }

    /// The type of an operand, or `none` if there is no such.
    pub fn operand(&self, index: usize) -> Type {
        self.operands.get(index).copied().unwrap_or(Type::NONE)
    }

    fn push(&mut self, ty: Type, constant: Option<Attr>) {
        self.operands.push(ty);
        let integer = |value: Attr| value.as_u64().or(is_zero(value).then_some(0));
        self.constants.push(constant.and_then(integer));
    }

    fn push_value(&mut self, op: OpRef, value: Value) {
        self.push(op.ir.ty(value), op.ir.constant(value));
    }

    /// For an op that is one instruction of the core or of GLSL.
    pub fn of_own(op: OpRef) -> Option<Self> {
        let name = match Instruction::of(op.kind())?.opcode {
            Opcode::Core(opcode) => Encoding::from(opcode).name,
            Opcode::Glsl(opcode) => glsl_instruction(opcode as u32)?.opname,
            _ => return None,
        };
        let mut operation = Self::new(name, op.result_types().next());
        for &operand in op.operands() {
            operation.push_value(op, operand);
        }
        let numbers = op
            .props()
            .iter()
            .flatten()
            .filter_map(|prop| prop.as_enum());
        operation.literals.extend(numbers);
        Some(operation)
    }
}

/// The kinds of the operands of an instruction that follow its result.
pub fn operand_kinds(encoding: Encoding) -> impl Iterator<Item = OperandKind> {
    let kinds = encoding.operands.iter().map(|operand| operand.kind);
    kinds.filter(|kind| !matches!(kind, OperandKind::IdResultType | OperandKind::IdResult))
}

impl Validator<'_> {
    /// An instruction of an extended set other than GLSL's is named `ExtInst`.
    pub(super) fn general_operation(&self, op: GeneralOp, encoding: Encoding) -> Operation {
        let is_glsl = op.set().and_then(Attr::as_str) == Some(GLSL_STD_450);
        let name = match op.extended_number().and_then(glsl_instruction) {
            Some(grammar) if is_glsl => grammar.opname,
            _ => encoding.name,
        };
        let result = spirv::spec_constant_type(*op).or(op.result_types().next());
        let mut operation = Operation::new(name, result);
        let implied = vec![Attr::unit(); op.operands().len()];
        let mut kinds = operand_kinds(encoding);
        let mut values = op.operands().iter();
        for &argument in op.arguments().unwrap_or(&implied) {
            let is_value = !matches!(
                kinds.next(),
                Some(OperandKind::IdScope | OperandKind::IdMemorySemantics)
            );
            if !argument.is_unit() {
                self.push_argument(&mut operation, argument);
            } else if let Some(&value) = values.next()
                && is_value
            {
                operation.push_value(*op, value);
            }
        }
        operation
    }

    /// For a `spirv.SpecConstantExpression`.
    pub(super) fn expression_operation(&self, op: OpRef, encoding: Encoding) -> Operation {
        let mut operation = Operation::new(encoding.name, spirv::spec_constant_type(op));
        let items = |name| op.attr(name).and_then(Attr::as_array).unwrap_or_default();
        for &argument in items("arguments") {
            match argument.ty() {
                Some(ty) => operation.push(ty, Some(argument)),
                None => self.push_argument(&mut operation, argument),
            }
        }
        let literals = items("literals").iter();
        let literals = literals.filter_map(|literal| Some(literal.as_i64()? as u32));
        operation.literals.extend(literals);
        operation
    }

    fn push_argument(&self, operation: &mut Operation, argument: Attr) {
        match Argument::from_attr(argument) {
            Some(Argument::Constant(value, ty)) => operation.push(ty, Some(value)),
            Some(Argument::Undef(ty)) => operation.push(ty, None),
            Some(Argument::Type(ty)) => operation.types.push(ty),
            Some(Argument::Literal(words)) => {
                let words = words.element_bits().map(|word| word as u32);
                operation.literals.extend(words);
            }
            Some(Argument::Symbol(reference)) => {
                let ty = self.symbol(reference).and_then(|symbol| {
                    if symbol.is(spirv::GlobalVariable) {
                        Some(spirv::global_type(symbol))
                    } else {
                        spirv::spec_constant_type(symbol)
                    }
                });
                operation.push(ty.unwrap_or(Type::NONE), None);
            }
            _ => {}
        }
    }
}
