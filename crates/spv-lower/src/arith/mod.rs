//! `--convert-arith-to-spirv`.

pub(crate) mod casts;
pub(crate) mod constants;
mod floats;
pub(crate) mod integers;

use spv_grammar::Version;
use spv_ir::{Op, Value};
use spv_pass::PassDef;
use spv_pass::conversion::{Converted, Pattern};
use spv_source::arith;
use spv_spirv::*;

use crate::options::{EMULATE_FLOATS, EMULATE_NARROW};
use crate::scalar::{Emulated, expand, rule};
use crate::{Cx, Lowering, Patterns};
use integers::wrapping;

pub static PASS: PassDef = PassDef::new(
    "convert-arith-to-spirv",
    "Lower the arith dialect to SPIR-V",
    |pass, root| {
        Lowering::for_pass(pass, root)
            .forbidding(&arith::DIALECT)
            .run_partial(pass, root, &[PATTERNS])
    },
)
.function_by_function()
.options(&[EMULATE_NARROW, EMULATE_FLOATS]);

#[rustfmt::skip]
pub static PATTERNS: Patterns = &[
    Pattern::new(arith::Constant, constants::lower),
    Pattern::new(arith::Select, lower_select),
    rule!(arith::AddI, site, |a, b| wrapping(site, a, b, IAdd, LogicalNotEqual)),
    rule!(arith::SubI, site, |a, b| wrapping(site, a, b, ISub, LogicalNotEqual)),
    rule!(arith::MulI, site, |a, b| wrapping(site, a, b, IMul, LogicalAnd)),
    rule!(arith::DivSI, |a, b| a.signed() / b.signed()),
    rule!(arith::DivUI, |a, b| a.unsigned().binary(UDiv, b.unsigned())),
    rule!(arith::RemSI, site, |a, b| integers::remainder(site, a, b)),
    rule!(arith::RemUI, |a, b| a.unsigned().binary(UMod, b.unsigned())),
    rule!(arith::CeilDivSI, |a, b| integers::ceil_div(a.signed(), b.signed())),
    rule!(arith::CeilDivUI, |a, b| integers::ceil_div_unsigned(a.unsigned(), b.unsigned())),
    rule!(arith::FloorDivSI, |a, b| integers::floor_div(a.signed(), b.signed())),
    rule!(arith::AndI, |a, b| a & b),
    rule!(arith::OrI, |a, b| a | b),
    rule!(arith::XOrI, |a, b| a ^ b),
    rule!(arith::ShLI, site, |a, b| integers::with_promises(site, a.numeric() << b.unsigned())),
    rule!(arith::ShRUI, |a, b| a.unsigned() >> b.unsigned()),
    rule!(arith::ShRSI, |a, b| a.signed().sar(b.unsigned())),
    rule!(arith::MaxSI, site, |a, b| a.signed().binary(site.pick(GlSMax, ClSMax), b.signed())),
    rule!(arith::MinSI, site, |a, b| a.signed().binary(site.pick(GlSMin, ClSMin), b.signed())),
    rule!(arith::MaxUI, site, |a, b| a.unsigned().binary(site.pick(GlUMax, ClUMax), b.unsigned())),
    rule!(arith::MinUI, site, |a, b| a.unsigned().binary(site.pick(GlUMin, ClUMin), b.unsigned())),
    rule!(arith::CmpI, site, |a, b| integers::compare(site, a, b)),
    Pattern::new(arith::AddUIExtended, |cx, op, operands| {
        expand(cx, op, operands, integers::add_extended)
    }),
    Pattern::new(arith::MulSIExtended, |cx, op, operands| {
        expand(cx, op, operands, integers::mul_extended)
    }),
    Pattern::new(arith::MulUIExtended, |cx, op, operands| {
        expand(cx, op, operands, integers::mul_extended)
    }),
    rule!(arith::NegF, site, |a| site.exact(-a)),
    rule!(arith::AddF, |a, b| a + b),
    rule!(arith::SubF, |a, b| a - b),
    rule!(arith::MulF, |a, b| a * b),
    rule!(arith::DivF, |a, b| a / b),
    rule!(arith::RemF, |a, b| a.binary(FRem, b)),
    rule!(arith::MaximumF, site, |a, b| floats::keeping_nan(site, a, b, GlFMax, ClFmax)),
    rule!(arith::MinimumF, site, |a, b| floats::keeping_nan(site, a, b, GlFMin, ClFmin)),
    rule!(arith::MaxNumF, site, |a, b| floats::ignoring_nan(site, a, b, GlFMax, ClFmax)),
    rule!(arith::MinNumF, site, |a, b| floats::ignoring_nan(site, a, b, GlFMin, ClFmin)),
    rule!(arith::CmpF, site, |a, b| floats::compare(site, a, b)),
    rule!(arith::ExtSI, site, |a| casts::resize(site, a, true)),
    rule!(arith::ExtUI, site, |a| casts::resize(site, a, false)),
    rule!(arith::IndexCast, site, |a| casts::index_cast(site, a)),
    rule!(arith::IndexCastUI, site, |a| casts::resize(site, a, false)),
    rule!(arith::TruncI, site, |a| casts::truncate(site, a)),
    rule!(arith::SIToFP, site, |a| casts::int_to_float(site, a, true)),
    rule!(arith::UIToFP, site, |a| casts::int_to_float(site, a, false)),
    rule!(arith::FPToSI, site, |a| casts::float_to_int(site, a, ConvertFToS)),
    rule!(arith::FPToUI, site, |a| casts::float_to_int(site, a, ConvertFToU)),
    rule!(arith::ExtF, site, |a| a.reformat(site.result.element_or_self())),
    rule!(arith::TruncF, site, |a| casts::truncate_float(site, a)?),
    rule!(arith::Bitcast, site, |a| casts::bitcast(site, a)),
];

fn lower_select(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let mut condition = operands[0];
    let ty = cx.result_type(op)?;
    let is_single = cx.ir.ty(condition).is_scalar();
    spv_pass::require!(
        is_single || ty.is_vector(),
        "SPIR-V selects elementwise only within vectors; bufferize the tensors, and loop over their elements"
    );
    // Only from version 1.4 may one boolean choose between two vectors.
    if is_single
        && cx.target.env.version() < Version::V1_4
        && let Some(count) = ty.element_count()
    {
        let bools = ty.with_element(cx.ir.ty(condition));
        condition = cx
            .ir
            .create(CompositeConstruct, &vec![condition; count as usize], bools);
    }
    cx.replace_with_new(op, Select, &[condition, operands[1], operands[2]], &[])
}
