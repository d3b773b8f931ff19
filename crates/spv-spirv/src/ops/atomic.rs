//! Atomic read-modify-write ops.

use spv_grammar::{MemorySemantics, Version};
use spv_ir::{OpDef, Prop};

use super::shared::*;
use crate::{enum_prop, pointee};

pub(super) const fn result_is_pointee(def: OpDef) -> OpDef {
    def.derive_type("result", "pointer", pointee, "`result` type matches pointee type of `pointer`")
}

pub(super) const fn value_is_pointee(def: OpDef) -> OpDef {
    def.derive_type("value", "pointer", pointee, "`value` type matches pointee type of `pointer`")
}

/// Adds a scope and memory semantics.
pub(super) const fn atomic(def: OpDef) -> OpDef {
    const PROPS: &[Prop] = &[MEMORY_SCOPE, enum_prop::<MemorySemantics>("semantics")];
    def.props(PROPS)
        .verify(|op| check_semantics(op, "semantics"))
        .format(" {memory_scope} {semantics} {operands}{attrs} : {type pointer}")
}

pub(super) const FLOAT_UPDATE: OpDef =
    atomic(value_is_pointee(result_is_pointee(op!(pointer: POINTER, value: FLOAT => FLOAT))));
const UPDATE: OpDef = atomic(value_is_pointee(result_is_pointee(op!(pointer: POINTER, value: INTEGER => INTEGER))));
const STEP: OpDef = atomic(result_is_pointee(op!(pointer: POINTER => INTEGER)));
const COMPARE_EXCHANGE: OpDef =
    value_is_pointee(result_is_pointee(op!(pointer: POINTER, value: INTEGER, comparator: INTEGER => INTEGER)))
        .derive_type("comparator", "pointer", pointee, "`comparator` type matches pointee type of `pointer`")
        .props(&[
            MEMORY_SCOPE,
            enum_prop::<MemorySemantics>("equal_semantics"),
            enum_prop::<MemorySemantics>("unequal_semantics"),
        ])
        .format(" {memory_scope} {equal_semantics} {unequal_semantics} {operands}{attrs} : {type pointer}");

instructions! {
    AtomicAnd = UPDATE;
    AtomicOr = UPDATE;
    AtomicXor = UPDATE;
    AtomicIAdd = UPDATE;
    AtomicISub = UPDATE;
    AtomicSMax = UPDATE;
    AtomicSMin = UPDATE;
    AtomicUMax = UPDATE;
    AtomicUMin = UPDATE;
    AtomicIIncrement = STEP;
    AtomicIDecrement = STEP;
    AtomicExchange = atomic(result_is_pointee(value_is_pointee(op!(pointer: POINTER, value: NUMERICAL => NUMERICAL))));
    AtomicCompareExchange = COMPARE_EXCHANGE;
    AtomicCompareExchangeWeak [until(Version::V1_3)] = COMPARE_EXCHANGE;
    ExtAtomicFAdd "EXT.AtomicFAdd" as AtomicFAddEXT = FLOAT_UPDATE;
}
