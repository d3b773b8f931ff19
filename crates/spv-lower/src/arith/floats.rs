//! Float comparisons, maxima and minima.

use spv_ir::OpKind;
use spv_source::arith::{CmpFPredicate, FastMath};
use spv_spirv::*;

use crate::scalar::Val;

fn may_be_nan(a: Val) -> bool {
    !a.builder.inspect(|op| FastMath::NoNan.is_set(op))
}

/// The maximum or the minimum, with `for_nan` in its place where `a`, or `b`, is NaN.
fn extremum<'a>(a: Val<'a>, b: Val<'a>, kind: OpKind, for_nan: Option<[Val<'a>; 2]>) -> Val<'a> {
    let result = a.binary(kind, b);
    let Some([for_a, for_b]) = for_nan.filter(|_| may_be_nan(a)) else {
        return result.exact();
    };
    let a_is_nan = a.is_nan();
    let b_is_nan = b.is_nan();
    result
        .unless(a_is_nan, for_a)
        .unless(b_is_nan, for_b)
        .exact()
}

pub fn keeping_nan<'a>(a: Val<'a>, b: Val<'a>, gl: OpKind, cl: OpKind) -> Val<'a> {
    extremum(a, b, a.builder.pick(gl, cl), Some([a, b]))
}

/// OpenCL's instructions ignore a NaN by themselves.
pub fn ignoring_nan<'a>(a: Val<'a>, b: Val<'a>, gl: OpKind, cl: OpKind) -> Val<'a> {
    extremum(
        a,
        b,
        a.builder.pick(gl, cl),
        (!a.builder.is_kernel()).then_some([b, a]),
    )
}

pub fn compare<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    use CmpFPredicate as P;
    let builder = a.builder;
    let kind = match builder.inspect(P::of) {
        P::Oeq => FOrdEqual,
        P::One => FOrdNotEqual,
        P::Ogt => FOrdGreaterThan,
        P::Oge => FOrdGreaterThanEqual,
        P::Olt => FOrdLessThan,
        P::Ole => FOrdLessThanEqual,
        P::Ueq => FUnordEqual,
        P::Une => FUnordNotEqual,
        P::Ugt => FUnordGreaterThan,
        P::Uge => FUnordGreaterThanEqual,
        P::Ult => FUnordLessThan,
        P::Ule => FUnordLessThanEqual,
        P::Ord if builder.is_kernel() => Ordered,
        P::Uno if builder.is_kernel() => Unordered,
        P::Ord if may_be_nan(a) => return !(a.is_nan() | b.is_nan()),
        P::Uno if may_be_nan(a) => return a.is_nan() | b.is_nan(),
        P::True | P::Ord => return builder.int(builder.result, 1),
        P::False | P::Uno => return builder.int(builder.result, 0),
    };
    a.compare(kind, b)
}
