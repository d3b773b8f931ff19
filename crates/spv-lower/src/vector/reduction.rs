//! `vector.reduction`.

use spv_ir::{Op, Type, Value, Values};
use spv_pass::conversion::Converted;
use spv_source::arith;
use spv_source::vector::{CombiningKind, lane_count};
use spv_spirv as spirv;

use super::lane;
use crate::Cx;

pub fn lower(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let (old, ty) = (cx.ir.op(op), cx.ir.ty(operands[0]));
    let (kind, element, fastmath) = (CombiningKind::of(old), old.result_type(0), old.required("fastmath"));
    if kind == CombiningKind::Add && element.is_float() && ty.element_or_self() == element {
        return sum_of_floats(cx, op, operands, element);
    }
    // The `arith` ops know about NaN and about emulated types.
    let lanes = Values::from_iter((0..lane_count(ty)).map(|index| lane(cx.ir, operands[0], index)));
    let flags = element.is_float().then_some(("fastmath", fastmath));
    let mut result = cx.unconverted(lanes[0], element);
    for &next in lanes[1..].iter().chain(operands.get(1)) {
        let next = cx.unconverted(next, element);
        result = cx.ir.create_with(kind.arith_op(element), &[result, next], element, flags.as_slice());
    }
    cx.replace(op, &[result])
}

/// sum(a * b) = dot(a, b), and sum(v) = dot(v, 1)
fn sum_of_floats(cx: &mut Cx, op: Op, operands: &[Value], element: Type) -> Converted {
    let (mut sum, ty) = (operands[0], cx.ir.ty(operands[0]));
    if ty.is_vector() {
        let product = cx.ir.def_of_kind(sum, arith::MulF).map(|product| [product.operand(0), product.operand(1)]);
        let factors = product.unwrap_or_else(|| [sum, spirv::one(cx.ir, ty)]);
        sum = cx.ir.create(spirv::Dot, &factors, element);
    }
    if let Some(&accumulator) = operands.get(1) {
        sum = cx.ir.create(spirv::FAdd, &[accumulator, sum], element);
    }
    cx.replace(op, &[sum])
}
