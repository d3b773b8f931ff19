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
use crate::scalar::{expand, rule};
use crate::{Cx, Lowering, Patterns};
use integers::{extremum, wrapping};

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

pub static PATTERNS: Patterns = &[
    Pattern::new(arith::Constant, constants::lower),
    Pattern::new(arith::Select, lower_select),
    rule!(arith::AddI, |a, b| wrapping(a, b, IAdd, LogicalNotEqual)),
    rule!(arith::SubI, |a, b| wrapping(a, b, ISub, LogicalNotEqual)),
    rule!(arith::MulI, |a, b| wrapping(a, b, IMul, LogicalAnd)),
    rule!(arith::DivSI, |a, b| a.signed() / b.signed()),
    rule!(arith::DivUI, |a, b| a.unsigned().binary(UDiv, b.unsigned())),
    rule!(arith::RemSI, |a, b| integers::remainder(a, b)),
    rule!(arith::RemUI, |a, b| a.unsigned().binary(UMod, b.unsigned())),
    rule!(arith::CeilDivSI, |a, b| integers::ceil_div(
        a.signed(),
        b.signed()
    )),
    rule!(arith::CeilDivUI, |a, b| integers::ceil_div_unsigned(
        a.unsigned(),
        b.unsigned()
    )),
    rule!(arith::FloorDivSI, |a, b| integers::floor_div(
        a.signed(),
        b.signed()
    )),
    rule!(arith::AndI, |a, b| a & b),
    rule!(arith::OrI, |a, b| a | b),
    rule!(arith::XOrI, |a, b| a ^ b),
    rule!(arith::ShLI, |a, b| integers::with_promises(
        a.numeric() << b.unsigned()
    )),
    rule!(arith::ShRUI, |a, b| a.unsigned() >> b.unsigned()),
    rule!(arith::ShRSI, |a, b| a
        .signed()
        .binary(ShiftRightArithmetic, b.unsigned())),
    rule!(arith::MaxSI, |a, b| extremum(
        a.signed(),
        b.signed(),
        GlSMax,
        ClSMax
    )),
    rule!(arith::MinSI, |a, b| extremum(
        a.signed(),
        b.signed(),
        GlSMin,
        ClSMin
    )),
    rule!(arith::MaxUI, |a, b| extremum(
        a.unsigned(),
        b.unsigned(),
        GlUMax,
        ClUMax
    )),
    rule!(arith::MinUI, |a, b| extremum(
        a.unsigned(),
        b.unsigned(),
        GlUMin,
        ClUMin
    )),
    rule!(arith::CmpI, |a, b| integers::compare(a, b)),
    Pattern::new(arith::AddUIExtended, |cx, op, operands| {
        expand(cx, op, operands, integers::add_extended)
    }),
    Pattern::new(arith::MulSIExtended, |cx, op, operands| {
        expand(cx, op, operands, integers::mul_extended)
    }),
    Pattern::new(arith::MulUIExtended, |cx, op, operands| {
        expand(cx, op, operands, integers::mul_extended)
    }),
    rule!(arith::NegF, |a| (-a).exact()),
    rule!(arith::AddF, |a, b| a + b),
    rule!(arith::SubF, |a, b| a - b),
    rule!(arith::MulF, |a, b| a * b),
    rule!(arith::DivF, |a, b| a / b),
    rule!(arith::RemF, |a, b| a.binary(FRem, b)),
    rule!(arith::MaximumF, |a, b| floats::keeping_nan(
        a, b, GlFMax, ClFmax
    )),
    rule!(arith::MinimumF, |a, b| floats::keeping_nan(
        a, b, GlFMin, ClFmin
    )),
    rule!(arith::MaxNumF, |a, b| floats::ignoring_nan(
        a, b, GlFMax, ClFmax
    )),
    rule!(arith::MinNumF, |a, b| floats::ignoring_nan(
        a, b, GlFMin, ClFmin
    )),
    rule!(arith::CmpF, |a, b| floats::compare(a, b)),
    rule!(arith::ExtSI, |a| casts::resize(a, true)),
    rule!(arith::ExtUI, |a| casts::resize(a, false)),
    rule!(arith::IndexCast, |a| casts::index_cast(a)),
    rule!(arith::IndexCastUI, |a| casts::resize(a, false)),
    rule!(arith::TruncI, |a| casts::truncate(a)),
    rule!(arith::SIToFP, |a| casts::int_to_float(a, true)),
    rule!(arith::UIToFP, |a| casts::int_to_float(a, false)),
    rule!(arith::FPToSI, |a| casts::float_to_int(a, ConvertFToS)),
    rule!(arith::FPToUI, |a| casts::float_to_int(a, ConvertFToU)),
    rule!(arith::ExtF, |a| a
        .convert(FConvert, a.builder.result.element_or_self())),
    rule!(arith::TruncF, |a| casts::truncate_float(a)?),
    rule!(arith::Bitcast, |a| casts::bitcast(a)),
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
    if let Some(count) = ty
        .element_count()
        .filter(|_| is_single && cx.target.env.version() < Version::V1_4)
    {
        let bools = ty.with_element(cx.ir.ty(condition));
        condition = cx
            .ir
            .create(CompositeConstruct, &vec![condition; count as usize], bools);
    }
    cx.replace_with_new(op, Select, &[condition, operands[1], operands[2]], &[])
}
