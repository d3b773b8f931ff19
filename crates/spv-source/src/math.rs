//! The `math` dialect: functions beyond basic arithmetic.

mod newer;

pub use newer::{NEWER_OPS, RoundedFma};
use spv_ir::constraint::one;
use spv_ir::{Dialect, Fold, OP, OpDef, OpRef, Traits, Type, ops, verify};

use crate::arith::constants::{Number, evaluate, fold_floats, fold_ints};
use crate::arith::types::{BOOL_LIKE, FLOAT_LIKE, INT_LIKE, bools_like};
use crate::arith::{self, FASTMATH_PROP, FLOAT_BINARY, FLOAT_UNARY};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS, newer::OPS],
    materialize: arith::materialize,
    ..Dialect::named("math")
};

const INT_UNARY: OpDef = OP
    .operands(&[one("operand", INT_LIKE)])
    .results(&[one("result", INT_LIKE)])
    .pure()
    .same_types()
    .elementwise()
    .format(" {operand}{attrs} : {type result}");
const MIXED: OpDef = OP
    .operands(&[one("operand", FLOAT_LIKE)])
    .props(&[FASTMATH_PROP])
    .pure()
    .verify(verify::same_shapes)
    .elementwise()
    .format(" {operand}{? fastmath{fastmath}}{attrs} : {type operand}");
const CLASSIFY: OpDef = MIXED.results(&[one("result", BOOL_LIKE)]).derive_type(
    "result",
    "operand",
    bools_like,
    "result type has i1 element type and same shape as operands",
);

ops! { "math" in DIALECT;
    AbsF "absf" = FLOAT_UNARY.fold(|op| exact(op, |[x]| x.abs()));
    CopySign "copysign" = FLOAT_BINARY.fold(|op| exact(op, |[x, sign]| x.copysign(sign)));
    Ceil "ceil" = FLOAT_UNARY.fold(|op| exact(op, |[x]| x.ceil()));
    Floor "floor" = FLOAT_UNARY.fold(|op| exact(op, |[x]| x.floor()));
    Round "round" = FLOAT_UNARY.fold(|op| exact(op, |[x]| x.round()));
    RoundEven "roundeven" = FLOAT_UNARY.fold(|op| exact(op, |[x]| x.round_ties_even()));
    Trunc "trunc" = FLOAT_UNARY.fold(|op| exact(op, |[x]| x.trunc()));
    Sqrt "sqrt" = FLOAT_UNARY.fold(|op| from(op, 0.0, f64::sqrt));
    Rsqrt "rsqrt" = FLOAT_UNARY;
    Cbrt "cbrt" = FLOAT_UNARY;
    Exp "exp" = FLOAT_UNARY.fold(|op| unary(op, f64::exp));
    Exp2 "exp2" = FLOAT_UNARY.fold(|op| unary(op, f64::exp2));
    ExpM1 "expm1" = FLOAT_UNARY.fold(|op| unary(op, f64::exp_m1));
    Log "log" = FLOAT_UNARY.fold(|op| from(op, 0.0, f64::ln));
    Log2 "log2" = FLOAT_UNARY.fold(|op| from(op, 0.0, f64::log2));
    Log10 "log10" = FLOAT_UNARY.fold(|op| from(op, 0.0, f64::log10));
    Log1p "log1p" = FLOAT_UNARY.fold(|op| from(op, -1.0, f64::ln_1p));
    Sin "sin" = FLOAT_UNARY.fold(|op| unary(op, f64::sin));
    Cos "cos" = FLOAT_UNARY.fold(|op| unary(op, f64::cos));
    Tan "tan" = FLOAT_UNARY.fold(|op| unary(op, f64::tan));
    Asin "asin" = FLOAT_UNARY.fold(|op| unary(op, f64::asin));
    Acos "acos" = FLOAT_UNARY.fold(|op| unary(op, f64::acos));
    Atan "atan" = FLOAT_UNARY.fold(|op| unary(op, f64::atan));
    Sinh "sinh" = FLOAT_UNARY.fold(|op| unary(op, f64::sinh));
    Cosh "cosh" = FLOAT_UNARY.fold(|op| unary(op, f64::cosh));
    Tanh "tanh" = FLOAT_UNARY.fold(|op| unary(op, f64::tanh));
    Asinh "asinh" = FLOAT_UNARY.fold(|op| unary(op, libm::asinh));
    Acosh "acosh" = FLOAT_UNARY.fold(|op| unary(op, libm::acosh));
    Atanh "atanh" = FLOAT_UNARY.fold(|op| unary(op, libm::atanh));
    Erf "erf" = FLOAT_UNARY.fold(|op| unary(op, libm::erf));
    Erfc "erfc" = FLOAT_UNARY.fold(|op| unary(op, libm::erfc));
    Atan2 "atan2" = FLOAT_BINARY.fold(|op| approximate(op, |[y, x]| Some(y.atan2(x))));
    PowF "powf" = FLOAT_BINARY.fold(|op| approximate(op, |[x, y]| Some(x.powf(y))));
    Fma "fma" = FLOAT_UNARY
        .operands(&[one("a", FLOAT_LIKE), one("b", FLOAT_LIKE), one("c", FLOAT_LIKE)])
        .format(" {a}, {b}, {c}{? fastmath{fastmath}}{attrs} : {type result}");
    ClampF "clampf" = FLOAT_UNARY
        .operands(&[one("value", FLOAT_LIKE), one("min", FLOAT_LIKE), one("max", FLOAT_LIKE)])
        .format(" {value} to [{min}, {max}]{? fastmath{fastmath}}{attrs} : {type result}");
    Sincos "sincos" = MIXED
        .results(&[one("sin", FLOAT_LIKE), one("cos", FLOAT_LIKE)])
        .traits(Traits::NAMED_RESULTS)
        .match_types(&["operand", "sin", "cos"]);
    FPowI "fpowi" = MIXED
        .operands(&[one("lhs", FLOAT_LIKE), one("rhs", INT_LIKE)])
        .results(&[one("result", FLOAT_LIKE)])
        .match_types(&["lhs", "result"])
        .format(" {lhs}, {rhs}{? fastmath{fastmath}}{attrs} : {type lhs}, {type rhs}");

    IsFinite "isfinite" = CLASSIFY.fold(|op| classify(op, |x| x.float().is_finite()));
    IsInf "isinf" = CLASSIFY.fold(|op| classify(op, |x| x.float().is_infinite()));
    IsNaN "isnan" = CLASSIFY.fold(|op| classify(op, |x| x.float().is_nan()));
    IsNormal "isnormal" = CLASSIFY.fold(|op| classify(op, is_normal));

    AbsI "absi" = INT_UNARY.fold(|op| fold_ints(op, |[n]| Some(n.signed().abs())));
    CountLeadingZeros "ctlz" = INT_UNARY.fold(|op| count(op, |n| n.bits.leading_zeros() + n.width() - 64));
    CountTrailingZeros "cttz" = INT_UNARY.fold(|op| count(op, |n| n.bits.trailing_zeros().min(n.width())));
    CtPop "ctpop" = INT_UNARY.fold(|op| count(op, |n| n.bits.count_ones()));
    IPowI "ipowi" = INT_UNARY.operands(&[one("lhs", INT_LIKE), one("rhs", INT_LIKE)]).format(" {lhs}, {rhs}{attrs} : {type result}").fold(|op| fold_ints(op, power));
}

/// Folds a function that needs no rounding, in any format.
fn exact<const N: usize>(op: OpRef, function: fn([f64; N]) -> f64) -> Option<Fold> {
    let compute = |numbers: [Number; N]| {
        Some(
            numbers[0]
                .ty
                .float_kind()?
                .encode(function(numbers.map(Number::float))),
        )
    };
    evaluate(op, op.result_type(0), compute).map(Fold::from)
}

/// Folds a function of `f32` or `f64`, the formats in which mlir-opt folds them.
fn approximate<const N: usize>(
    op: OpRef,
    function: impl Fn([f64; N]) -> Option<f64>,
) -> Option<Fold> {
    if ![Type::F32, Type::F64].contains(&op.result_type(0).element_or_self()) {
        return None;
    }
    fold_floats(op, function)
}

fn unary(op: OpRef, function: fn(f64) -> f64) -> Option<Fold> {
    approximate(op, |[x]| Some(function(x)))
}

/// Folds a function whose domain starts at `start`.
fn from(op: OpRef, start: f64, function: fn(f64) -> f64) -> Option<Fold> {
    approximate(op, |[x]| x.total_cmp(&start).is_ge().then(|| function(x)))
}

fn classify(op: OpRef, test: fn(Number) -> bool) -> Option<Fold> {
    fold_ints(op, |[x]| Some(test(x).into()))
}

fn is_normal(x: Number) -> bool {
    let smallest =
        x.ty.float_kind()
            .map_or(0.0, |kind| kind.decode(1 << (kind.precision() - 1)));
    x.float().is_finite() && x.float().abs() >= smallest
}

fn count(op: OpRef, bits: fn(Number) -> u32) -> Option<Fold> {
    fold_ints(op, |[n]| Some(bits(n).into()))
}

/// A negative exponent divides, so it leaves only 1 and -1 standing, and is undefined for 0.
fn power([base, exponent]: [Number; 2]) -> Option<i128> {
    match (base.signed(), exponent.signed() < 0) {
        (0, true) => None,
        (..=-2 | 2.., true) => Some(0),
        (base, _) => Some((0..64).rev().fold(1i128, |result, bit| {
            result
                .wrapping_mul(result)
                .wrapping_mul(if exponent.bits >> bit & 1 == 1 {
                    base
                } else {
                    1
                })
        })),
    }
}
