//! The types that kernels compute with, and their corner values.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub bits: u32,
    /// The bits of a float's fraction. An integer has none.
    pub fraction: u32,
}

const fn scalar(name: &'static str, bits: u32, fraction: u32) -> Scalar {
    Scalar {
        name,
        bits,
        fraction,
    }
}

pub const I1: Scalar = scalar("i1", 1, 0);
pub const I16: Scalar = scalar("i16", 16, 0);
pub const I32: Scalar = scalar("i32", 32, 0);
pub const F32: Scalar = scalar("f32", 32, 23);
pub const F64: Scalar = scalar("f64", 64, 52);
/// Its width is the device's, so only small values have this type, and none is stored.
pub const INDEX: Scalar = scalar("index", 16, 0);
pub const SCALARS: [Scalar; 14] = [
    I1,
    scalar("i4", 4, 0),
    scalar("i8", 8, 0),
    I16,
    scalar("i24", 24, 0),
    I32,
    scalar("i41", 41, 0),
    scalar("i64", 64, 0),
    scalar("f8E5M2", 8, 2),
    scalar("f8E4M3", 8, 3),
    scalar("f16", 16, 10),
    scalar("bf16", 16, 7),
    F32,
    F64,
];

/// The floats without an infinity, and their widths. Kernels make them of an integer's bits, and widen their results.
pub const FINITE_FLOATS: [(&str, u32); 7] = [
    ("f8E4M3FN", 8),
    ("f8E4M3FNUZ", 8),
    ("f8E5M2FNUZ", 8),
    ("f8E4M3B11FNUZ", 8),
    ("f6E2M3FN", 6),
    ("f6E3M2FN", 6),
    ("f4E2M1FN", 4),
];

pub const ROUNDING_MODES: [&str; 5] = [
    "to_nearest_even",
    "downward",
    "upward",
    "toward_zero",
    "to_nearest_away",
];

impl Scalar {
    pub fn is_float(self) -> bool {
        self.fraction > 0
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8).next_power_of_two() as usize
    }

    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    /// The integer of the same width.
    pub fn integer(self) -> Scalar {
        SCALARS
            .into_iter()
            .find(|other| other.bits == self.bits)
            .unwrap()
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction
    }

    pub fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub fn nan(self) -> u64 {
        self.infinity() | (self.least_normal() / 2)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.is_float() && bits & !self.sign() > self.infinity()
    }

    pub fn power_of_two(self, exponent: u32) -> u64 {
        let bias = self.infinity() >> self.fraction >> 1;
        ((bias + u64::from(exponent)) << self.fraction).min(self.infinity())
    }

    pub fn corners(self) -> Vec<u64> {
        let sign = self.sign();
        let ones = self.ones();
        let bits = u64::from(self.bits);
        let mut corners = if self.is_float() {
            let one = self.power_of_two(0);
            let half = self.least_normal() / 2;
            let below_half = one - self.least_normal() - 1;
            let two_and_a_half = self.power_of_two(1) + half / 2;
            let magnitudes = [
                1,
                self.least_normal(),
                below_half,
                two_and_a_half,
                self.infinity() - 1,
                self.nan(),
            ];
            [
                &magnitudes[..],
                &[
                    0,
                    sign,
                    one,
                    sign | one,
                    sign | one | half,
                    self.infinity(),
                    sign | self.infinity(),
                ],
            ]
            .concat()
        } else {
            [
                0,
                1,
                2,
                7,
                bits - 1,
                1 << (bits / 2),
                sign - 1,
                sign,
                sign + 1,
                ones - 1,
                ones,
            ]
            .map(|n| n & ones)
            .into()
        };
        corners.sort_unstable();
        corners.dedup();
        corners
    }

    /// Any value but a subnormal, which a device may flush, and a NaN with a payload.
    pub fn random(self, rng: &mut Rng) -> u64 {
        let bits = match rng.u8(..4) {
            0 | 1 => rng.choice(self.corners()).unwrap(),
            2 if self.is_float() => {
                self.power_of_two(rng.u32(..34)) | rng.u64(..) & !self.infinity()
            }
            2 => rng.u64(..) >> rng.u32(..64),
            _ => rng.u64(..),
        } & self.ones();
        match self.is_float() {
            true if self.is_nan(bits) => self.nan(),
            true if bits & self.infinity() == 0 => bits & self.sign(),
            _ => bits,
        }
    }

    pub fn literal(self, bits: u64) -> String {
        match self {
            I1 => (bits == 1).to_string(),
            _ if self.is_float() => format!("0x{bits:X}"),
            _ => ((bits << (64 - self.bits)) as i64 >> (64 - self.bits)).to_string(),
        }
    }

    pub fn lanes(self, lanes: usize) -> Type {
        Type {
            scalar: self,
            lanes,
        }
    }
}

/// A scalar if it has no lanes, and otherwise a vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Type {
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            0 => f.write_str(self.scalar.name),
            lanes => write!(f, "vector<{lanes}x{}>", self.scalar.name),
        }
    }
}
