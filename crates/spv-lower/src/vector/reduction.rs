//! `vector.reduction`.

use spv_ir::{Op, Type, Value, Values};
use spv_pass::conversion::Converted;
use spv_source::arith::{self, FastMath};
use spv_source::vector::ReductionOp;
use spv_source::vector::{CombiningKind, lane_count};
use spv_spirv as spirv;

use super::lane;
use crate::Cx;

pub fn lower(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let old = ReductionOp::new(cx.ir.op(op)).with_operands(operands);
    let source = old.source();
    let accumulator = old.acc();
    let ty = cx.ir.ty(source);
    let kind = old.combining_kind();
    let element = old.result_type(0);
    let fastmath = old.required("fastmath");
    if kind == CombiningKind::Add && element.is_float() && ty.element_or_self() == element {
        return sum_of_floats(cx, op, source, accumulator);
    }
    let mut lanes = Values::from_iter((0..lane_count(ty)).map(|index| lane(cx.ir, source, index)));
    lanes.extend(accumulator);
    if matches!(kind, CombiningKind::MinimumF | CombiningKind::MaximumF)
        && [Type::F16, Type::F32, Type::F64].contains(&ty.element_or_self())
    {
        return extremum_keeping_nan(cx, op, kind, &lanes);
    }
    // The `arith` ops know about NaN and about emulated types.
    let flags = element.is_float().then_some(("fastmath", fastmath));
    let mut result = cx.unconverted(lanes[0], element);
    for &next in &lanes[1..] {
        let next = cx.unconverted(next, element);
        result = cx.ir.create_with(
            kind.arith_op(element),
            &[result, next],
            element,
            flags.as_slice(),
        );
    }
    cx.replace(op, &[result])
}

/// Looking for a NaN once, at the end, takes half the ops of doing so at each step.
fn extremum_keeping_nan(cx: &mut Cx, op: Op, kind: CombiningKind, values: &[Value]) -> Converted {
    let instruction = match (kind, cx.target.has_op(spirv::GlFMax)) {
        (CombiningKind::MaximumF, true) => spirv::GlFMax,
        (CombiningKind::MaximumF, false) => spirv::ClFmax,
        (_, true) => spirv::GlFMin,
        (_, false) => spirv::ClFmin,
    };
    let ty = cx.ir.ty(values[0]);
    let mut result = values[1..].iter().fold(values[0], |result, &next| {
        cx.ir.create(instruction, &[result, next], ty)
    });
    if values.len() > 1 && !FastMath::NoNan.is_set(cx.ir.op(op)) {
        for &value in values {
            let is_nan = cx.ir.create(spirv::IsNan, &[value], Type::I1);
            result = cx.ir.create(spirv::Select, &[is_nan, value, result], ty);
        }
    }
    cx.replace(op, &[result])
}

/// sum(a * b) = dot(a, b), and sum(v) = dot(v, 1)
fn sum_of_floats(cx: &mut Cx, op: Op, source: Value, accumulator: Option<Value>) -> Converted {
    let mut sum = source;
    let ty = cx.ir.ty(source);
    let element = ty.element_or_self();
    if ty.is_vector() {
        let product = cx
            .ir
            .def_of_kind(sum, arith::MulF)
            .map(arith::BinaryOp::new)
            .map(|product| [product.lhs(), product.rhs()]);
        let factors = product.unwrap_or_else(|| [sum, spirv::one(cx.ir, ty)]);
        sum = cx.ir.create(spirv::Dot, &factors, element);
    }
    if let Some(accumulator) = accumulator {
        sum = cx.ir.create(spirv::FAdd, &[accumulator, sum], element);
    }
    cx.replace(op, &[sum])
}
