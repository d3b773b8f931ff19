//! What a reduction does with two values, for passes that emulate it.

use spv_ir::{CloneMap, Ir, Op, Value};

use super::{Yield, reduction};
use crate::vector;

impl super::Reduction {
    /// The op that combines two scalars of type `element` in this way.
    pub fn arith_op(self, element: spv_ir::Type) -> spv_ir::OpKind {
        let kind = (vector::COMBINING_KIND.from_name)(self.name())
            .and_then(vector::CombiningKind::from_value);
        kind.expect("vector has each of gpu's reductions")
            .arith_op(element)
    }
}

/// Builds one step of the reduction `op` on `pair`: its named operation, or a copy of its region's first block.
pub fn combine(ir: &mut Ir, op: Op, pair: [Value; 2]) -> Value {
    let ty = ir.ty(pair[0]);
    let mut map = CloneMap::default();
    let mut result = pair[0];
    if let Some(kind) = reduction(ir.op(op)) {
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
