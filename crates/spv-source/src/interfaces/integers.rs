//! What is known of the results of integer ops, and which divisions are safe to run.

use spv_ir::{Attr, IntFacts, OpRef, Value};

use crate::arith::{self, CmpIPredicate};

type Facts<'a> = &'a dyn Fn(Value) -> IntFacts;

fn divisor(op: OpRef) -> Option<i64> {
    op.constant(1).and_then(Attr::splat_value)?.as_i64()
}

pub fn divides_unsigned_safely(op: OpRef) -> bool {
    divisor(op).is_some_and(|divisor| divisor != 0)
}

/// The least number overflows when it is divided by -1.
pub fn divides_signed_safely(op: OpRef) -> bool {
    divisor(op).is_some_and(|divisor| divisor != 0 && divisor != -1)
}

/// The facts of an `arith` op with two operands of its result's type.
pub fn binary(op: OpRef, facts: Facts) -> Option<IntFacts> {
    let a = facts(op.operand(0));
    let b = facts(op.operand(1));
    let width = a.width();
    let between = |min, max| IntFacts::between(width, min, max);
    let (a_min, a_max) = a.unsigned();
    let (b_min, b_max) = b.unsigned();
    // For these, the signed ops are the unsigned ones.
    let are_natural = a.signed().0 >= 0 && b.signed().0 >= 0;
    let is = |unsigned, signed| op.is(unsigned) || op.is(signed) && are_natural;
    let shift = b
        .as_constant()
        .filter(|shift| (0..width.into()).contains(shift));
    Some(match op.kind() {
        kind if kind == arith::AddI => a + b,
        kind if kind == arith::SubI => a - b,
        kind if kind == arith::MulI => a * b,
        kind if kind == arith::ShLI => a * IntFacts::constant(width, 1 << shift?),
        _ if is(arith::ShRUI, arith::ShRSI) => between(a_min >> shift?, a_max >> shift?),
        _ if (is(arith::DivUI, arith::DivSI) || is(arith::DivUI, arith::FloorDivSI))
            && b_min > 0 =>
        {
            between(a_min / b_max, a_max / b_min)
        }
        _ if is(arith::RemUI, arith::RemSI) && b_min > 0 => {
            let (count, bits) = a.low_bits();
            between(0, a_max.min(b_max - 1)).with_low_bits(count.min(b.trailing_zeros()), bits)
        }
        kind if kind == arith::AndI => between(0, a_max.min(b_max))
            .with_low_bits(a.trailing_zeros().max(b.trailing_zeros()), 0),
        kind if kind == arith::OrI || kind == arith::XOrI => {
            let all_ones = (a_max.max(b_max) as u128 + 1).next_power_of_two() - 1;
            between(0, all_ones as i128)
                .with_low_bits(a.trailing_zeros().min(b.trailing_zeros()), 0)
        }
        kind if kind == arith::MinUI => between(a_min.min(b_min), a_max.min(b_max)),
        kind if kind == arith::MaxUI => between(a_min.max(b_min), a_max.max(b_max)),
        kind if kind == arith::MinSI => between(
            a.signed().0.min(b.signed().0),
            a.signed().1.min(b.signed().1),
        ),
        kind if kind == arith::MaxSI => between(
            a.signed().0.max(b.signed().0),
            a.signed().1.max(b.signed().1),
        ),
        _ => return None,
    })
}

/// The facts of an extension, a truncation or a cast of an index.
pub fn resize(op: OpRef, facts: Facts) -> Option<IntFacts> {
    let from = facts(op.operand(0));
    let width = facts(op.result(0)).width();
    let extends_by_zeros =
        (op.is(arith::ExtUI) || op.is(arith::IndexCastUI)) && width > from.width();
    let (min, max) = if extends_by_zeros {
        from.unsigned()
    } else {
        from.signed()
    };
    let (count, bits) = from.low_bits();
    Some(IntFacts::between(width, min, max).with_low_bits(count, bits))
}

pub fn select(op: OpRef, facts: Facts) -> Option<IntFacts> {
    let [condition, then, otherwise] = [0, 1, 2].map(|index| facts(op.operand(index)));
    Some(match condition.as_constant() {
        None => then.join(otherwise),
        Some(0) => otherwise,
        Some(_) => then,
    })
}

/// A comparison is constant if the ranges of its operands do not overlap.
pub fn compare(op: OpRef, facts: Facts) -> Option<IntFacts> {
    use CmpIPredicate::*;
    let predicate = CmpIPredicate::from_attr(op.props()[0]?)?;
    let range = if matches!(predicate, Ult | Ule | Ugt | Uge) {
        IntFacts::unsigned
    } else {
        IntFacts::signed
    };
    let a = range(facts(op.operand(0)));
    let b = range(facts(op.operand(1)));
    let is_less = |a: (i128, i128), b: (i128, i128)| (a.1 < b.0 || a.0 >= b.1).then_some(a.1 < b.0);
    let holds = match predicate {
        Slt | Ult => is_less(a, b)?,
        Sgt | Ugt => is_less(b, a)?,
        Sge | Uge => !is_less(a, b)?,
        Sle | Ule => !is_less(b, a)?,
        Eq | Ne => (a.1 < b.0 || b.1 < a.0).then_some(predicate == Ne)?,
    };
    Some(IntFacts::constant(1, holds.into()))
}
