//! Decimal and hexadecimal digits, for the numbers and the data that make up most of a large text.

use crate::{Bytes, Writer};

/// The digits of `number`, padded with zero bytes, and how many they are. `None` if they are more than eight.
/// It has no loop, whose end the processor would often guess wrong.
#[inline(always)]
pub fn decimal_digits(number: u32) -> Option<([u8; 8], usize)> {
    if number >= 100_000_000 {
        return None;
    }
    // Each step halves the groups: two of four digits, four of two, then eight of one. The products divide each group
    // by 100 and by 10.
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | (pairs - 10 * tens) << 8;
    let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros);
    Some((text.to_le_bytes(), 8 - leading_zeros as usize))
}

/// Appends two digits for each byte of `data`. With arithmetic in place of a table, the loop is vectorized.
pub(super) fn append_hex(text: &mut Vec<u8>, data: &[u8]) {
    let start = text.len();
    text.resize(start + 2 * data.len(), 0);
    for (pair, &byte) in text[start..].as_chunks_mut().0.iter_mut().zip(data) {
        let nibbles = (u16::from(byte) >> 4 | u16::from(byte) << 8) & 0x0F0F;
        let letters = (nibbles + 0x0606) >> 4 & 0x0101;
        *pair = (nibbles + 0x3030 + letters * u16::from(b'A' - b'9' - 1)).to_le_bytes();
    }
}

impl Writer {
    /// As [`Self::int`], and quicker.
    #[inline]
    pub(super) fn decimal(&mut self, number: u32) -> &mut Self {
        match decimal_digits(number) {
            Some((digits, count)) => self.padded(&digits, count),
            None => self.int(number),
        }
    }

    /// Writes `"0x..."`.
    pub(super) fn hex_string(&mut self, data: Bytes) -> &mut Self {
        self.str("\"0x");
        if self.is_collecting_aliases() {
            self.depends_on_context = true;
        } else if self.is_drained && self.old_text.is_none() {
            // An older release's spellings edit the text that they have written, which would move the place.
            self.depends_on_context = true;
            self.postponed.push((self.bytes.len(), data));
        } else {
            append_hex(&mut self.bytes, &data);
        }
        self.str("\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_those_of_the_standard_library() {
        let powers = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]);
        for number in (0..10_000).map(|group| group * 10_001).chain(powers) {
            assert_eq!(Writer::text(|w| w.decimal(number)), number.to_string());
        }
        for byte in 0..=u8::MAX {
            let mut text = Vec::new();
            append_hex(&mut text, &[byte]);
            assert_eq!(text, format!("{byte:02X}").as_bytes());
        }
    }
}
