//! Unsigned integers of any size, as far as reading and writing decimal text needs them.

use smallvec::SmallVec;

/// Little-endian limbs, without leading zeros.
#[derive(Default)]
pub struct Natural(SmallVec<[u32; 12]>);

impl Natural {
    pub fn from_le_bytes(bytes: &[u8]) -> Self {
        let limb = |bytes: &[u8]| {
            bytes
                .iter()
                .rev()
                .fold(0, |limb, &byte| limb << 8 | u32::from(byte))
        };
        Self(bytes.chunks(4).map(limb).collect()).trimmed()
    }

    /// The value of an integer literal: decimal digits, or `0x` and hexadecimal ones.
    pub fn from_literal(literal: &str) -> Self {
        let value = |digits: &[u8], radix| {
            digits.iter().fold(0, |value, &digit| {
                value * radix + char::from(digit).to_digit(radix).unwrap_or(0)
            })
        };
        if let Some(hex) = literal.strip_prefix("0x") {
            return Self(
                hex.as_bytes()
                    .rchunks(8)
                    .map(|digits| value(digits, 16))
                    .collect(),
            )
            .trimmed();
        }
        let mut number = Self::default();
        for digits in literal.as_bytes().chunks(9) {
            number.multiply_add(10u32.pow(digits.len() as u32), value(digits, 10));
        }
        number
    }

    fn trimmed(mut self) -> Self {
        self.trim();
        self
    }

    fn trim(&mut self) {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    /// The number of bits up to the highest one.
    pub fn bits(&self) -> usize {
        self.0
            .last()
            .map_or(0, |top| 32 * self.0.len() - top.leading_zeros() as usize)
    }

    /// The little-endian bytes, followed by endless zeros.
    pub fn le_bytes(&self) -> impl Iterator<Item = u8> {
        self.0
            .iter()
            .flat_map(|limb| limb.to_le_bytes())
            .chain(std::iter::repeat(0))
    }

    fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = u64::from(addend);
        for limb in &mut self.0 {
            carry += u64::from(*limb) * u64::from(factor);
            *limb = carry as u32;
            carry >>= 32;
        }
        if carry != 0 {
            self.0.push(carry as u32);
        }
    }

    /// Multiplies by `base^exponent`, where `base` is at most 5.
    pub(crate) fn scale(&mut self, base: u32, exponent: u32) {
        const STEP: u32 = 13;
        (0..exponent / STEP).for_each(|_| self.multiply_add(base.pow(STEP), 0));
        self.multiply_add(base.pow(exponent % STEP), 0);
    }

    /// The decimal digits in ASCII, most significant first. Zero has one.
    pub(crate) fn into_digits(mut self) -> SmallVec<[u8; 128]> {
        const BILLION: u64 = 1_000_000_000;
        let mut digits = SmallVec::new();
        loop {
            let mut rest = 0;
            for limb in self.0.iter_mut().rev() {
                rest = rest << 32 | u64::from(*limb);
                (*limb, rest) = ((rest / BILLION) as u32, rest % BILLION);
            }
            self.trim();
            for _ in 0..9 {
                digits.push(b'0' + (rest % 10) as u8);
                rest /= 10;
                if rest == 0 && self.0.is_empty() {
                    digits.reverse();
                    return digits;
                }
            }
        }
    }
}

/// Negates a little-endian two's-complement number of `bits` bits.
pub fn negate_bytes(bytes: &mut [u8], bits: u32) {
    let mut carry = true;
    for byte in bytes.iter_mut() {
        (*byte, carry) = (!*byte).overflowing_add(carry.into());
    }
    if let Some(top) = bytes.last_mut() {
        *top &= 0xFF >> (bits.wrapping_neg() % 8);
    }
}
