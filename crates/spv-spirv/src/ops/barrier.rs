//! Barriers.

use spv_grammar::MemorySemantics;
use spv_ir::{OP, OpDef, Prop};

use super::shared::*;
use crate::enum_prop;

const SEMANTICS: Prop = enum_prop::<MemorySemantics>("memory_semantics");
const BARRIER: OpDef = OP.verify_signature(|op| check_semantics(op, "memory_semantics"));
pub(super) const CONTROL_BARRIER: OpDef =
    BARRIER.props(&[EXECUTION_SCOPE, MEMORY_SCOPE, SEMANTICS]);

instructions! {
    ControlBarrier = CONTROL_BARRIER.format(" {execution_scope}, {memory_scope}, {memory_semantics}{attrs}");
    MemoryBarrier = BARRIER.props(&[MEMORY_SCOPE, SEMANTICS]).format(" {memory_scope}, {memory_semantics}{attrs}");
}
