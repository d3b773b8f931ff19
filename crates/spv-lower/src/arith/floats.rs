//! Float comparisons, maxima and minima.

use spv_ir::expr::Val;
use spv_ir::{OpKind, Type};
use spv_source::arith::{CmpFPredicate, FastMath};
use spv_spirv::*;

use crate::scalar::Site;

fn may_be_nan(site: &Site, a: Val) -> bool {
    !site.inspect(a, |op| FastMath::NoNan.is_set(op))
}

fn is_nan(x: Val) -> Val {
    x.cast(IsNan, Type::I1)
}

/// `result`, with the first of `for_nan` in its place where `a` is NaN, and the second where `b` is.
fn guarded<'a>(
    site: &Site,
    result: Val<'a>,
    [a, b]: [Val<'a>; 2],
    for_nan: [Val<'a>; 2],
) -> Val<'a> {
    if !may_be_nan(site, a) {
        return result;
    }
    let a_is_nan = is_nan(a);
    let b_is_nan = is_nan(b);
    result
        .unless(a_is_nan, for_nan[0])
        .unless(b_is_nan, for_nan[1])
}

pub fn keeping_nan<'a>(site: &Site, a: Val<'a>, b: Val<'a>, gl: OpKind, cl: OpKind) -> Val<'a> {
    site.exact(guarded(
        site,
        a.binary(site.pick(gl, cl), b),
        [a, b],
        [a, b],
    ))
}

/// OpenCL's instructions ignore a NaN by themselves.
pub fn ignoring_nan<'a>(site: &Site, a: Val<'a>, b: Val<'a>, gl: OpKind, cl: OpKind) -> Val<'a> {
    if site.is_kernel() {
        return site.exact(a.binary(cl, b));
    }
    site.exact(guarded(site, a.binary(gl, b), [a, b], [b, a]))
}

pub fn compare<'a>(site: &Site, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    use CmpFPredicate as P;
    let kind = match site.inspect(a, P::of) {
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
        P::Ord if site.is_kernel() => Ordered,
        P::Uno if site.is_kernel() => Unordered,
        P::Ord if may_be_nan(site, a) => return !(is_nan(a) | is_nan(b)),
        P::Uno if may_be_nan(site, a) => return is_nan(a) | is_nan(b),
        P::True | P::Ord => return a.builder.int(site.result, 1),
        P::False | P::Uno => return a.builder.int(site.result, 0),
    };
    a.compare(kind, b)
}
