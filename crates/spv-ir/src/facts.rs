//! What is known of an integer at compile time: the range of its signed value, and its lowest bits.

use crate::{sign_extend, truncate};

/// What holds for every value that an integer of at most 64 bits takes. Its arithmetic wraps, as the ops' does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct IntFacts {
    width: u32,
    min: i64,
    max: i64,
    /// How many of the lowest bits are known, and those bits.
    known_count: u32,
    known_bits: u64,
}

impl IntFacts {
    /// Any integer of `width` bits, from 1 to 64.
    pub fn unknown(width: u32) -> Self {
        let min = i64::MIN >> (64 - width);
        Self {
            width,
            min,
            max: !min,
            known_count: 0,
            known_bits: 0,
        }
    }

    /// The integer of `width` bits that `value` wraps to.
    pub fn constant(width: u32, value: i64) -> Self {
        let value = sign_extend(value as u64, width).into();
        Self::between(width, value, value)
    }

    /// An integer from `min` to `max`, both included. If that range is empty or wraps, nothing is known.
    pub fn between(width: u32, min: i128, max: i128) -> Self {
        let any = Self::unknown(width);
        if min > max || min < any.min.into() || max > any.max.into() {
            return any;
        }
        let range = Self {
            min: min as i64,
            max: max as i64,
            ..any
        };
        if min == max {
            range.with_low_bits(width, min as u64)
        } else {
            range
        }
    }

    /// These facts, and that the lowest `count` bits are those of `bits`.
    pub fn with_low_bits(self, count: u32, bits: u64) -> Self {
        let known_count = count.min(self.width);
        if known_count <= self.known_count {
            return self;
        }
        let known = Self {
            known_count,
            known_bits: truncate(bits, known_count),
            ..self
        };
        if known_count < self.width {
            return known;
        }
        let value = sign_extend(bits, self.width);
        Self {
            min: value,
            max: value,
            ..known
        }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The least and the greatest value, read as signed.
    pub fn signed(self) -> (i128, i128) {
        (self.min.into(), self.max.into())
    }

    /// The least and the greatest value, read as unsigned.
    pub fn unsigned(self) -> (i128, i128) {
        let read = |value: i64| i128::from(truncate(value as u64, self.width));
        if self.min < 0 && self.max >= 0 {
            (0, read(-1))
        } else {
            (read(self.min), read(self.max))
        }
    }

    /// How many of the lowest bits are known, and those bits.
    pub fn low_bits(self) -> (u32, u64) {
        (self.known_count, self.known_bits)
    }

    /// How many of the lowest bits are certainly zero, so that it is a multiple of two to that power.
    pub fn trailing_zeros(self) -> u32 {
        self.known_bits.trailing_zeros().min(self.known_count)
    }

    /// Its signed value, if it has only one.
    pub fn as_constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// What holds for a value that is either this or `other`.
    pub fn join(self, other: Self) -> Self {
        let alike = (self.known_bits ^ other.known_bits).trailing_zeros();
        Self::between(
            self.width,
            self.min.min(other.min).into(),
            self.max.max(other.max).into(),
        )
        .with_low_bits(
            alike.min(self.known_count).min(other.known_count),
            self.known_bits,
        )
    }

    /// The result of `apply`, which is extreme at the ends of both ranges, and whose low bits follow from low bits.
    fn combine(self, other: Self, apply: fn(i128, i128) -> i128) -> Self {
        let (a, b) = self.signed();
        let (c, d) = other.signed();
        let mut corners = [apply(a, c), apply(a, d), apply(b, c), apply(b, d)];
        corners.sort_unstable();
        let bits = apply(
            (self.known_bits as i64).into(),
            (other.known_bits as i64).into(),
        );
        Self::between(self.width, corners[0], corners[3])
            .with_low_bits(self.known_count.min(other.known_count), bits as u64)
    }
}

impl std::ops::Add for IntFacts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, i128::wrapping_add)
    }
}

impl std::ops::Sub for IntFacts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, i128::wrapping_sub)
    }
}

impl std::ops::Mul for IntFacts {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let zeros = self.trailing_zeros().saturating_add(other.trailing_zeros());
        self.combine(other, i128::wrapping_mul)
            .with_low_bits(zeros, 0)
    }
}
