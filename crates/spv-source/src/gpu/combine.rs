//! What a reduction does with two values, for passes that emulate it.

use spv_ir::{CloneMap, Ir, Op, Value};

use super::{Yield, reduction};
use crate::vector;

/// Builds one step of the reduction `op` on `pair`: its named operation, or a copy of its region's first block.
pub fn combine(ir: &mut Ir, op: Op, pair: [Value; 2]) -> Value {
    let ty = ir.ty(pair[0]);
    let mut map = CloneMap::default();
    let mut result = pair[0];
    let named = reduction(ir.op(op))
        .and_then(|reduction| (vector::COMBINING_KIND.from_name)(reduction.name()));
    if let Some(kind) = named.and_then(vector::CombiningKind::from_value) {
        return ir.create(kind.arith_op(ty.element_or_self()), &pair, ty);
    }
    let Some(body) = ir.op(op).entry(0) else {
        return result;
    };
    for (&arg, value) in ir.args(body).iter().zip(pair) {
        map.set(arg, value);
    }
    for step in ir.op_ids(body) {
        if ir.op(step).is(Yield) {
            result = map.get(ir.op(step).operand(0));
        } else {
            ir.clone_op(step, &mut map);
        }
    }
    result
}
