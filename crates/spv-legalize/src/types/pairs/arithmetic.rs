//! 64-bit arithmetic on pairs of 32-bit words.

use spv_ir::{OpKind, Type, Value};
use spv_source::arith::{self, CmpFPredicate, CmpIPredicate};
use spv_source::math;

use crate::Code;

/// The low word, then the high one.
pub(super) type Pair = [Value; 2];

const WORD: Type = Type::I32;
const TWO_TO_32: f64 = (1u64 << 32) as f64;

pub(super) fn constant(c: &Code, value: i64) -> Pair {
    [c.int(WORD, value), c.int(WORD, value >> 32)]
}

/// An integer of at most 32 bits, or an index, extended.
pub(super) fn extend(c: &Code, value: Value, signed: bool) -> Pair {
    if !signed {
        return [c.resize(value, WORD), c.int(WORD, 0)];
    }
    let low = c.cast(
        if c.ty(value) == Type::INDEX {
            arith::IndexCast
        } else {
            arith::ExtSI
        },
        value,
        WORD,
    );
    [low, c.sar(low, 31)]
}

pub(super) fn bitwise(c: &Code, kind: OpKind, a: Pair, b: Pair) -> Pair {
    [0, 1].map(|word| c.binary(kind, a[word], b[word]))
}

pub(super) fn select(c: &Code, condition: Value, a: Pair, b: Pair) -> Pair {
    [0, 1].map(|word| c.select(condition, a[word], b[word]))
}

pub(super) fn add(c: &Code, a: Pair, b: Pair) -> Pair {
    let low = c.add(a[0], b[0]);
    [
        low,
        c.add(c.add(a[1], b[1]), c.resize(c.below(low, a[0]), WORD)),
    ]
}

pub(super) fn sub(c: &Code, a: Pair, b: Pair) -> Pair {
    [
        c.sub(a[0], b[0]),
        c.sub(c.sub(a[1], b[1]), c.resize(c.below(a[0], b[0]), WORD)),
    ]
}

fn word_product(c: &Code, a: Value, b: Value) -> Pair {
    let op = c
        .edit()
        .create_op(arith::MulUIExtended, &[a, b], &[WORD, WORD], &[]);
    [c.results(op)[0], c.results(op)[1]]
}

pub(super) fn mul(c: &Code, a: Pair, b: Pair) -> Pair {
    let [low, carry] = word_product(c, a[0], b[0]);
    [
        low,
        c.add(carry, c.add(c.mul(a[0], b[1]), c.mul(a[1], b[0]))),
    ]
}

/// The high 64 bits of the product.
pub(super) fn mul_high(c: &Code, a: Pair, b: Pair, signed: bool) -> Pair {
    let word = |value| extend(c, value, false);
    let first = add(
        c,
        word_product(c, a[1], b[0]),
        word(word_product(c, a[0], b[0])[1]),
    );
    let second = add(c, word_product(c, a[0], b[1]), word(first[0]));
    let high = add(
        c,
        add(c, word_product(c, a[1], b[1]), word(first[1])),
        word(second[1]),
    );
    let correction = |x: Pair, other| select(c, is_negative(c, x), other, constant(c, 0));
    if signed {
        sub(c, sub(c, high, correction(a, b)), correction(b, a))
    } else {
        high
    }
}

pub(super) fn is_negative(c: &Code, a: Pair) -> Value {
    c.less(a[1], 0)
}

pub(super) fn negate_if(c: &Code, condition: Value, a: Pair) -> Pair {
    select(c, condition, sub(c, constant(c, 0), a), a)
}

pub(super) fn abs(c: &Code, a: Pair) -> Pair {
    negate_if(c, is_negative(c, a), a)
}

pub(super) fn compare(c: &Code, predicate: CmpIPredicate, a: Pair, b: Pair) -> Value {
    use CmpIPredicate::*;
    let unsigned = match predicate {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        other => other,
    };
    c.select(
        c.eq(a[1], b[1]),
        c.compare(unsigned, a[0], b[0]),
        c.compare(predicate, a[1], b[1]),
    )
}

/// No word is ever shifted by 32 or more, which is undefined.
pub(super) fn shift(c: &Code, kind: OpKind, a: Pair, count: Value) -> Pair {
    let within = c.and(count, 31);
    let is_far = c.ne(c.and(count, 32), 0);
    let rest = c.xor(within, 31);
    let zero = c.int(WORD, 0);
    if kind == arith::ShLI {
        let low = c.shl(a[0], within);
        return select(
            c,
            is_far,
            [zero, low],
            [low, c.or(c.shl(a[1], within), c.shr(c.shr(a[0], 1), rest))],
        );
    }
    let high = c.binary(kind, a[1], within);
    let fill = if kind == arith::ShRSI {
        c.sar(a[1], 31)
    } else {
        zero
    };
    select(
        c,
        is_far,
        [high, fill],
        [c.or(c.shr(a[0], within), c.shl(c.shl(a[1], 1), rest)), high],
    )
}

/// Long division, a bit at a time: the quotient, towards zero, and the remainder.
pub(super) fn divide(c: &Code, a: Pair, b: Pair, signed: bool) -> (Pair, Pair) {
    if signed {
        let (quotient, remainder) = divide(c, abs(c, a), abs(c, b), false);
        return (
            negate_if(c, c.less(c.xor(a[1], b[1]), 0), quotient),
            negate_if(c, is_negative(c, a), remainder),
        );
    }
    let shift_in = |pair: &[Value], bit| {
        [
            c.or(c.shl(pair[0], 1), bit),
            c.or(c.shl(pair[1], 1), c.shr(pair[0], 31)),
        ]
    };
    let state = c.repeat(
        c.int(WORD, 64),
        &[a, constant(c, 0)].concat(),
        |_, state| {
            let (dividend, remainder) = state.split_at(2);
            let longer = shift_in(remainder, c.shr(dividend[1], 31));
            let fits = c.or(
                c.less(remainder[1], 0),
                compare(c, CmpIPredicate::Uge, longer, b),
            );
            [
                shift_in(dividend, c.resize(fits, WORD)),
                select(c, fits, sub(c, longer, b), longer),
            ]
            .concat()
            .into()
        },
    );
    ([state[0], state[1]], [state[2], state[3]])
}

/// The quotient, rounded up or down.
pub(super) fn divide_rounding(c: &Code, a: Pair, b: Pair, signed: bool, up: bool) -> Pair {
    let (quotient, remainder) = divide(c, a, b, signed);
    let is_below_zero = if signed {
        c.less(c.xor(a[1], b[1]), 0)
    } else {
        c.int(Type::I1, 0)
    };
    let moves = c.and(
        c.ne(c.or(remainder[0], remainder[1]), 0),
        c.xor(is_below_zero, i64::from(up)),
    );
    select(
        c,
        moves,
        add(c, quotient, constant(c, if up { 1 } else { -1 })),
        quotient,
    )
}

/// Counts zeros with `kind`, which sees word `first` first.
pub(super) fn count_zeros(c: &Code, kind: OpKind, a: Pair, first: usize) -> Pair {
    let both = c.add(c.unary(kind, a[1 - first]), 32);
    extend(
        c,
        c.select(c.eq(a[first], 0), both, c.unary(kind, a[first])),
        false,
    )
}

pub(super) fn to_float(c: &Code, a: Pair, ty: Type, signed: bool) -> Value {
    if signed {
        let magnitude = to_float(c, abs(c, a), ty, false);
        return c.select(
            is_negative(c, a),
            c.unary(arith::NegF, magnitude),
            magnitude,
        );
    }
    if ty == Type::F64 {
        let [low, high] = a.map(|word| c.cast(arith::UIToFP, word, ty));
        return c.binary(arith::AddF, c.binary(arith::MulF, high, TWO_TO_32), low);
    }
    // The top 32 bits, with the lowest set if any below them is, round as the whole number does.
    let dropped = c.sub(c.int(WORD, 32), c.unary(math::CountLeadingZeros, a[1]));
    let top = shift(c, arith::ShRUI, a, dropped);
    let is_inexact = c.ne(shift(c, arith::ShLI, top, dropped)[0], a[0]);
    let scale = c.bitcast(c.shl(c.add(dropped, 127), 23), Type::F32);
    let float = c.binary(
        arith::MulF,
        c.cast(
            arith::UIToFP,
            c.or(top[0], c.resize(is_inexact, WORD)),
            Type::F32,
        ),
        scale,
    );
    c.cast(arith::TruncF, float, ty)
}

/// A float, signed or not, rounded towards zero.
pub(super) fn from_float(c: &Code, value: Value) -> Pair {
    let value = if c.ty(value) == Type::F64 {
        value
    } else {
        c.cast(arith::ExtF, value, Type::F32)
    };
    let magnitude = c.unary(math::AbsF, value);
    let high = c.unary(
        math::Floor,
        c.binary(arith::MulF, magnitude, 1.0 / TWO_TO_32),
    );
    let low = c.binary(
        arith::SubF,
        magnitude,
        c.binary(arith::MulF, high, TWO_TO_32),
    );
    negate_if(
        c,
        c.compare_floats(CmpFPredicate::Olt, value, 0.0),
        [low, high].map(|word| c.cast(arith::FPToUI, word, WORD)),
    )
}

/// `base` to the power `exponent`, by squaring. A negative exponent gives 0 unless the base is 1 or -1.
pub(super) fn power(c: &Code, base: Pair, exponent: Pair) -> Pair {
    let state = c.repeat(
        c.int(WORD, 64),
        &[constant(c, 1), base].concat(),
        |bit, state| {
            let product = [state[0], state[1]];
            let square = [state[2], state[3]];
            let is_set = c.ne(c.and(shift(c, arith::ShRUI, exponent, bit)[0], 1), 0);
            [
                select(c, is_set, mul(c, product, square), product),
                mul(c, square, square),
            ]
            .concat()
            .into()
        },
    );
    let vanishes = c.and(
        is_negative(c, exponent),
        compare(c, CmpIPredicate::Ne, abs(c, base), constant(c, 1)),
    );
    select(c, vanishes, constant(c, 0), [state[0], state[1]])
}
