//! What a dialect must say for the builder to speak it.

use super::Val;
use crate::{Attr, Ir, Type, Value};

/// An elementwise operation that every dialect has. The type of its first operand says whether it is on integers,
/// booleans or floats.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "most are named after Rust's operators")]
pub enum Word {
    Add,
    Sub,
    Mul,
    /// Signed, on integers.
    Div,
    Neg,
    And,
    Or,
    Xor,
    Not,
    Shl,
    /// Shifts zeros in.
    Shr,
    /// Shifts the sign in.
    Sar,
    Abs,
    Floor,
    /// The device's own square root, which may be undefined below zero.
    Sqrt,
    /// The device's own exponential of an `f32`, which may be wrong where the result is not a normal number.
    Exp,
    Compare(Comparison),
    Select,
    Bitcast,
    /// To another width: an integer that is signed or not, or a float.
    Resize {
        signed: bool,
    },
    ToFloat {
        signed: bool,
    },
    /// To a signed integer, towards zero.
    ToInt,
}

/// A relation between signed integers, or between floats. None holds of a NaN.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    Greater,
    UnsignedLess,
}

/// The ops of one dialect. The provided methods are right for any, and a dialect overrides those that it can do better.
pub trait Vocabulary {
    /// Builds the constant `value`, which has type `ty`.
    fn constant(&self, ir: &mut Ir, value: Attr, ty: Type) -> Value;

    /// Builds `word` of `operands`, with a result of type `ty`.
    fn spell<'a>(&self, word: Word, operands: &[Val<'a>], ty: Type) -> Val<'a>;

    /// The high half of the product of two integers.
    fn mul_high<'a>(&self, a: Val<'a>, b: Val<'a>, signed: bool) -> Val<'a> {
        let [wide_a, wide_b] = [a, b].map(|n| n.resize(Type::int(2 * a.width()), signed));
        ((wide_a * wide_b) >> i64::from(a.width())).resize(a.element(), false)
    }

    /// The low and the high 32 bits of an `f64`.
    fn split_double<'a>(&self, x: Val<'a>) -> [Val<'a>; 2] {
        let bits = x.bitcast(Type::I64);
        [bits, bits >> 32].map(|word| word.resize(Type::I32, false))
    }

    /// The inverse of [`Self::split_double`].
    fn join_double<'a>(&self, words: [Val<'a>; 2]) -> Val<'a> {
        let [low, high] = words.map(|word| word.resize(Type::I64, false));
        (low | (high << 32)).bitcast(Type::F64)
    }

    /// Replaces `usual` by what `rare` makes of it where `condition` holds. With branches, that costs nothing elsewhere.
    fn branch<'a>(&self, condition: Val<'a>, usual: &mut [Val<'a>], rare: &dyn Fn(&mut [Val<'a>])) {
        let mut others = usual.to_vec();
        rare(&mut others);
        for (value, other) in usual.iter_mut().zip(others) {
            *value = condition.select(other, *value);
        }
    }
}
