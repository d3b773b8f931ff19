//! `--convert-index-to-spirv`.

use spv_ir::{Op, Value};
use spv_pass::PassDef;
use spv_pass::conversion::{Converted, Pattern};
use spv_source::index;
use spv_spirv::*;

use crate::arith::integers::{self, extremum};
use crate::arith::{casts, constants};
use crate::options::WIDE_INDEX;
use crate::scalar::rule;
use crate::{Cx, Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-index-to-spirv",
    "Lower the index dialect to SPIR-V",
    |pass, root| {
        let mut lowering = Lowering::for_pass(pass, root).forbidding(&index::DIALECT);
        // As in mlir-opt, a target that is neither a Shader nor a Kernel gets GLSL's instructions.
        lowering.legal_ops.extend([GlSMax, GlSMin, GlUMax, GlUMin]);
        lowering.run_partial(pass, root, &[PATTERNS])
    },
)
.function_by_function()
.options(&[WIDE_INDEX]);

pub static PATTERNS: Patterns = &[
    Pattern::new(index::Constant, constants::lower),
    Pattern::new(index::BoolConstant, constants::lower),
    Pattern::new(index::SizeOf, lower_size),
    rule!(index::Add, |a, b| a + b),
    rule!(index::Sub, |a, b| a - b),
    rule!(index::Mul, |a, b| a * b),
    rule!(index::DivS, |a, b| a / b),
    rule!(index::DivU, |a, b| a.binary(UDiv, b)),
    rule!(index::RemS, |a, b| integers::remainder(a, b)),
    rule!(index::RemU, |a, b| a.binary(UMod, b)),
    rule!(index::CeilDivS, |a, b| integers::ceil_div(a, b)),
    rule!(index::CeilDivU, |a, b| integers::ceil_div_unsigned(a, b)),
    rule!(index::FloorDivS, |a, b| integers::floor_div(a, b)),
    rule!(index::MaxS, |a, b| extremum(a, b, GlSMax, ClSMax)),
    rule!(index::MinS, |a, b| extremum(a, b, GlSMin, ClSMin)),
    rule!(index::MaxU, |a, b| extremum(a, b, GlUMax, ClUMax)),
    rule!(index::MinU, |a, b| extremum(a, b, GlUMin, ClUMin)),
    rule!(index::Shl, |a, b| a << b),
    rule!(index::ShrU, |a, b| a >> b),
    rule!(index::ShrS, |a, b| a.binary(ShiftRightArithmetic, b)),
    rule!(index::And, |a, b| a & b),
    rule!(index::Or, |a, b| a | b),
    rule!(index::XOr, |a, b| a ^ b),
    rule!(index::Cmp, |a, b| integers::compare(a, b)),
    rule!(index::CastS, |a| casts::resize(a, true)),
    rule!(index::CastU, |a| casts::resize(a, false)),
];

fn lower_size(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ty = cx.target.index_type();
    let size = constant_int(cx.ir, ty, ty.constant_bits().into());
    cx.replace(op, &[size])
}
