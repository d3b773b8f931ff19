//! `affine.linearize_index` and `affine.delinearize_index` as `arith` ops, in the form that upstream prints.

use spv_ir::{Op, OpKind, Type, Value, Values};
use spv_source::affine::{self, DelinearizeOp, LinearizeOp};
use spv_source::arith::{self, Overflow};
use spv_source::mixed::Mixed;

use crate::Code;

const NSW: u32 = Overflow::NoSignedWrap as u32;
const NUW: u32 = Overflow::NoUnsignedWrap as u32;

fn without_wrapping(c: &Code, kind: OpKind, operands: [Value; 2], flags: u32) -> Value {
    let flags = [("overflowFlags", arith::OVERFLOW.attr(flags))];
    c.edit().create_with(kind, &operands, Type::INDEX, &flags)
}

/// What each of the `digits` of `op` but the last is worth, the first one first.
fn place_values(c: &Code, op: Op, digits: usize, flags: u32) -> Values {
    let basis = affine::basis(c.ir().op(op));
    let mut constant_factor = 1i64;
    let mut dynamic_factor = None;
    let mut places = Values::new();
    for &radix in basis.iter().rev().take(digits.saturating_sub(1)) {
        match (radix, dynamic_factor) {
            (Mixed::Static(radix), _) => constant_factor = constant_factor.wrapping_mul(radix),
            (Mixed::Dynamic(radix), None) => dynamic_factor = Some(radix),
            (Mixed::Dynamic(radix), Some(inner)) => {
                dynamic_factor = Some(without_wrapping(c, arith::MulI, [inner, radix], flags));
            }
        }
        places.push(match dynamic_factor {
            None => c.index(constant_factor),
            Some(factor) if constant_factor == 1 => factor,
            Some(factor) => {
                without_wrapping(c, arith::MulI, [factor, c.index(constant_factor)], flags)
            }
        });
    }
    places.reverse();
    places
}

/// Σ digit * place
pub fn linearize(c: &Code, op: Op) -> Value {
    let digits = Values::from_slice(LinearizeOp::new(c.ir().op(op)).digits());
    let is_disjoint = LinearizeOp::new(c.ir().op(op)).is_disjoint();
    let places = place_values(
        c,
        op,
        digits.len(),
        if is_disjoint { NSW | NUW } else { NSW },
    );
    let mut terms = digits;
    for (term, place) in terms.iter_mut().zip(places) {
        *term = without_wrapping(c, arith::MulI, [*term, place], NSW);
    }
    let sum = terms
        .into_iter()
        .reduce(|sum, term| without_wrapping(c, arith::AddI, [sum, term], NSW));
    sum.unwrap_or_else(|| c.index(0))
}

/// digit = (index mod the place before) / place
pub fn delinearize(c: &Code, op: Op) -> Values {
    let index = DelinearizeOp::new(c.ir().op(op)).index();
    let count = c.results(op).len();
    let places = place_values(c, op, count, NSW | NUW);
    let Some(&first) = places.first() else {
        return Values::from_elem(index, count);
    };
    let zero = c.index(0);
    let mut digits = Values::from_elem(c.binary(arith::FloorDivSI, index, first), 1);
    for (at, &place) in places.iter().enumerate() {
        let remainder = c.binary(arith::RemSI, index, place);
        let is_negative = c.less(remainder, zero);
        let corrected = without_wrapping(c, arith::AddI, [remainder, place], NSW);
        let rest = c.select(is_negative, corrected, remainder);
        digits.push(
            places
                .get(at + 1)
                .map_or(rest, |&next| c.binary(arith::DivSI, rest, next)),
        );
    }
    digits
}
