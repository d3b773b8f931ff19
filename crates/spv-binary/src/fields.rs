//! How the operands of an instruction correspond to the operands and properties of its op.
//!
//! An op declares its operands in the order of its instruction, and its properties too, so a list of fields
//! determines the whole mapping.

use smallvec::SmallVec;
use spv_grammar::{
    LogicalOperand, MemoryAccess, Op, OperandKind, OperandQuantifier, glsl_instruction,
    instruction, opencl_instruction,
};
use spv_ir::{OpKind, Type};
use spv_spirv::{self as spirv, CoopMatrixType, Opcode, TensorArmType};

#[derive(Clone, Copy)]
pub enum Field {
    /// The next operand.
    Value,
    /// The next operand, if there is one.
    OptionalValue,
    /// All remaining operands.
    Values,
    /// The next property, an enum, as the id of a constant.
    Constant,
    /// The next property, an enum or a number, if it is set.
    Literal,
    /// The next property, an array of numbers.
    Literals,
    /// The next property, a type.
    Type,
    /// The next two properties: a memory access mask and its alignment.
    Access,
    /// The storage class of the result.
    ResultStorage,
}

/// The bits of a memory access that a scope follows, in order, and the attribute that holds each scope.
pub const ACCESS_SCOPES: [(MemoryAccess, &str); 2] = [
    (MemoryAccess::MAKE_POINTER_AVAILABLE, "available_scope"),
    (MemoryAccess::MAKE_POINTER_VISIBLE, "visible_scope"),
];

/// The bits of a memory access whose operands the dialect cannot hold.
pub const ALIAS_SCOPES: MemoryAccess =
    MemoryAccess::ALIAS_SCOPE_INTEL_MASK.union(MemoryAccess::NO_ALIAS_INTEL_MASK);

pub type Fields = SmallVec<[Field; 16]>;

/// The fields after the result type and the result id.
pub fn fields(opcode: Opcode) -> Fields {
    use Field::{Access, Constant, Literal, Literals, OptionalValue, ResultStorage, Value, Values};
    let operands = match opcode {
        Opcode::Core(Op::CooperativeMatrixLoadKHR) => {
            return [Value, Constant, Value, Access][..].into();
        }
        Opcode::Core(Op::CooperativeMatrixStoreKHR) => {
            return [Value, Value, Constant, Value, Access][..].into();
        }
        Opcode::Core(Op::CooperativeMatrixLengthKHR) => return [Field::Type][..].into(),
        Opcode::Core(op) => Some(instruction(op).operands),
        Opcode::Glsl(op) => glsl_instruction(op as u32).map(|found| found.operands),
        Opcode::OpenCl(op) => opencl_instruction(op as u32).map(|found| found.operands),
        Opcode::None => None,
    };
    let mut fields = Fields::new();
    for &LogicalOperand { kind, quantifier } in operands.unwrap_or_default() {
        match (kind, quantifier) {
            (OperandKind::IdResultType | OperandKind::IdResult, _) => {}
            (OperandKind::IdRef, OperandQuantifier::One) => fields.push(Value),
            (OperandKind::IdRef, OperandQuantifier::ZeroOrOne) => fields.push(OptionalValue),
            (OperandKind::IdRef, OperandQuantifier::ZeroOrMore) => fields.push(Values),
            (OperandKind::IdScope | OperandKind::IdMemorySemantics, _) => fields.push(Constant),
            (OperandKind::ImageOperands, _) => fields.extend([Literal, Values]),
            (OperandKind::MemoryAccess, _) => fields.push(Access),
            (OperandKind::StorageClass, _) => fields.push(ResultStorage),
            (_, OperandQuantifier::ZeroOrMore) => fields.push(Literals),
            _ => fields.push(Literal),
        }
    }
    fields
}

/// Whether the fields of a `kind` are its operands and nothing else, as long as it has no memory access.
#[inline]
pub fn takes_only_ids(kind: OpKind) -> bool {
    kind == spirv::Load
        || kind == spirv::Store
        || kind.props.iter().all(|prop| prop.looks_discardable)
            && kind != spirv::GenericCastToPtrExplicit
}

/// The type of constituent `index` of a constant of type `ty`, and how many constituents that has.
pub fn constituent(ty: Type, index: usize) -> Option<(Type, usize)> {
    if let Some(tensor) = ty.get::<TensorArmType>() {
        return Some((
            tensor_slice(tensor),
            (*tensor.shape.first()?).try_into().ok()?,
        ));
    }
    let count = if ty.is::<CoopMatrixType>() {
        1
    } else {
        spirv::member_count(ty)?
    };
    Some((spirv::member_type(ty, index)?, count as usize))
}

/// The type of each constituent of a tensor constant.
fn tensor_slice(tensor: &TensorArmType) -> Type {
    match &tensor.shape[..] {
        [] | [_] => tensor.element,
        [_, shape @ ..] => Type::of(TensorArmType {
            shape: shape.to_vec(),
            element: tensor.element,
        }),
    }
}
