//! `--convert-index-to-spirv`.

use spv_ir::{Op, Value};
use spv_pass::PassDef;
use spv_pass::conversion::{Converted, Pattern};
use spv_source::index;
use spv_spirv::*;

use crate::arith::{casts, constants, integers};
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

#[rustfmt::skip]
pub static PATTERNS: Patterns = &[
    Pattern::new(index::Constant, constants::lower),
    Pattern::new(index::BoolConstant, constants::lower),
    Pattern::new(index::SizeOf, lower_size),
    rule!(index::Add, |a, b| a + b),
    rule!(index::Sub, |a, b| a - b),
    rule!(index::Mul, |a, b| a * b),
    rule!(index::DivS, |a, b| a / b),
    rule!(index::DivU, |a, b| a.binary(UDiv, b)),
    rule!(index::RemS, site, |a, b| integers::remainder(site, a, b)),
    rule!(index::RemU, |a, b| a.binary(UMod, b)),
    rule!(index::CeilDivS, |a, b| integers::ceil_div(a, b)),
    rule!(index::CeilDivU, |a, b| integers::ceil_div_unsigned(a, b)),
    rule!(index::FloorDivS, |a, b| integers::floor_div(a, b)),
    rule!(index::MaxS, site, |a, b| a.binary(site.pick(GlSMax, ClSMax), b)),
    rule!(index::MinS, site, |a, b| a.binary(site.pick(GlSMin, ClSMin), b)),
    rule!(index::MaxU, site, |a, b| a.binary(site.pick(GlUMax, ClUMax), b)),
    rule!(index::MinU, site, |a, b| a.binary(site.pick(GlUMin, ClUMin), b)),
    rule!(index::Shl, |a, b| a << b),
    rule!(index::ShrU, |a, b| a >> b),
    rule!(index::ShrS, |a, b| a.sar(b)),
    rule!(index::And, |a, b| a & b),
    rule!(index::Or, |a, b| a | b),
    rule!(index::XOr, |a, b| a ^ b),
    rule!(index::Cmp, site, |a, b| integers::compare(site, a, b)),
    rule!(index::CastS, site, |a| casts::resize(site, a, true)),
    rule!(index::CastU, site, |a| casts::resize(site, a, false)),
];

fn lower_size(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ty = cx.target.index_type();
    let size = constant_int(cx.ir, ty, ty.constant_bits().into());
    cx.replace(op, &[size])
}
