//! Atomic read-modify-write ops.

use spv_grammar::{Capability, MemorySemantics, Requirement, Version};
use spv_ir::{OpDef, OpRef, Prop};

use super::shared::*;
use crate::{enum_prop, pointee};

pub(super) const fn result_is_pointee(def: OpDef) -> OpDef {
    def.derive_type(
        "result",
        "pointer",
        pointee,
        "`result` type matches pointee type of `pointer`",
    )
}

pub(super) const fn value_is_pointee(def: OpDef) -> OpDef {
    def.derive_type(
        "value",
        "pointer",
        pointee,
        "`value` type matches pointee type of `pointer`",
    )
}

/// Adds a scope and memory semantics.
pub(super) const fn atomic(def: OpDef) -> OpDef {
    const PROPS: &[Prop] = &[MEMORY_SCOPE, enum_prop::<MemorySemantics>("semantics")];
    def.props(PROPS)
        .verify_signature(|op| check_semantics(op, "semantics"))
        .format(" {memory_scope} {semantics} {operands}{attrs} : {type pointer}")
}

pub(super) const FLOAT_UPDATE: OpDef = atomic(value_is_pointee(result_is_pointee(
    op!(pointer: POINTER, value: FLOAT => FLOAT),
)));
const UPDATE: OpDef = atomic(result_is_pointee(value_is_pointee(
    op!(pointer: POINTER, value: INTEGER => INTEGER),
)));
const STEP: OpDef = atomic(result_is_pointee(op!(pointer: POINTER => INTEGER)));
const COMPARE_EXCHANGE: OpDef = value_is_pointee(result_is_pointee(
    op!(pointer: POINTER, value: INTEGER, comparator: INTEGER => INTEGER),
))
.derive_type(
    "comparator",
    "pointer",
    pointee,
    "`comparator` type matches pointee type of `pointer`",
)
.props(&[
    MEMORY_SCOPE,
    enum_prop::<MemorySemantics>("equal_semantics"),
    enum_prop::<MemorySemantics>("unequal_semantics"),
])
.format(" {memory_scope} {equal_semantics} {unequal_semantics} {operands}{attrs} : {type pointer}");

instructions! {
    AtomicAnd [also(wide_requirement)] = UPDATE;
    AtomicOr [also(wide_requirement)] = UPDATE;
    AtomicXor [also(wide_requirement)] = UPDATE;
    AtomicIAdd [also(wide_requirement)] = UPDATE;
    AtomicISub [also(wide_requirement)] = UPDATE;
    AtomicSMax [also(wide_requirement)] = UPDATE;
    AtomicSMin [also(wide_requirement)] = UPDATE;
    AtomicUMax [also(wide_requirement)] = UPDATE;
    AtomicUMin [also(wide_requirement)] = UPDATE;
    AtomicIIncrement [also(wide_requirement)] = STEP;
    AtomicIDecrement [also(wide_requirement)] = STEP;
    AtomicExchange [also(wide_requirement)] =
        atomic(result_is_pointee(value_is_pointee(op!(pointer: POINTER, value: NUMERICAL => NUMERICAL))));
    AtomicCompareExchange [also(wide_requirement)] = COMPARE_EXCHANGE;
    AtomicCompareExchangeWeak [until(Version::V1_3).also(wide_requirement)] = COMPARE_EXCHANGE;
    ExtAtomicFAdd "EXT.AtomicFAdd" as AtomicFAddEXT [capabilities(&[]).also(float_add_requirement)] = FLOAT_UPDATE;
}

pub(super) fn wide_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    if pointee(op.operand_type(0)).is_some_and(|ty| ty.is_int() && ty.bits() == Some(64)) {
        visit(Requirement::NONE.any_capability(&[Capability::Int64Atomics]));
    }
}

/// The capability for the op's width, among those for 16, 32 and 64 bits.
fn capability_by_width(op: OpRef, capabilities: &'static [Capability; 3]) -> Requirement {
    let index = [16, 32]
        .iter()
        .position(|&bits| op.result_type(0).bits() == Some(bits))
        .unwrap_or(2);
    Requirement::NONE.any_capability(&capabilities[index..=index])
}

fn float_add_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    use Capability::*;
    visit(capability_by_width(
        op,
        &[
            AtomicFloat16AddEXT,
            AtomicFloat32AddEXT,
            AtomicFloat64AddEXT,
        ],
    ));
}

pub(super) fn float_min_max_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    use Capability::*;
    visit(capability_by_width(
        op,
        &[
            AtomicFloat16MinMaxEXT,
            AtomicFloat32MinMaxEXT,
            AtomicFloat64MinMaxEXT,
        ],
    ));
}
