//! Counting bits, and powers of integers.

use spv_ir::expr::Val;
use spv_ir::{Attr, Type, truncate};
use spv_spirv::{BitCount, GlFindUMsb, UConvert, ULessThanEqual};

use crate::scalar::{Emulated, Site};

/// Vulkan counts only in 32 bits.
pub fn count_ones(n: Val) -> Val {
    let mut count = n.resize(Type::I32, false).unary(BitCount);
    if n.element() == Type::I64 {
        count = count + (n >> 32).cast(UConvert, Type::I32).unary(BitCount);
    }
    count.resize(n.element(), false)
}

pub fn leading_zeros<'a>(site: &Site, n: Val<'a>) -> Val<'a> {
    let bits = i64::from(n.width());
    if bits == 32 && !site.is_kernel() {
        // Some drivers get `FindUMsb` of 0 wrong, so mlir-opt keeps 0 and 1 away from it.
        let one = n.int(1);
        let top = n.int(31);
        let width = n.int(32);
        let usual = top - n.unary(GlFindUMsb);
        let small = width - n;
        return n.compare(ULessThanEqual, one).select(small, usual);
    }
    // Set every bit below the highest one.
    let filled = (0..bits.ilog2()).fold(n.unsigned(), |n, step| n | (n >> (1 << step)));
    filled.int(bits) - count_ones(filled)
}

pub fn trailing_zeros(n: Val) -> Val {
    let word = n.numeric();
    let zeros = !word & (word - 1);
    count_ones(if n.source == word.element() {
        zeros
    } else {
        zeros.low_bits(n.width())
    })
}

/// A power by squaring. A negative exponent divides, so it gives 0 unless the base is 1 or -1, for which only its
/// parity counts.
pub fn power<'a>(base: Val<'a>, n: Val<'a>) -> Val<'a> {
    let width = n.width();
    let base = base.signed();
    let n = n.signed();
    let known = n.known().and_then(Attr::as_i64);
    let known_bits = known.map(|known| truncate(known as u64, width));

    let one = base.int(1);
    let mut product = one;
    let mut square = base;
    for bit in 0..known_bits.map_or(width, |bits| u64::BITS - bits.leading_zeros()) {
        if bit > 0 {
            square = square * square;
        }
        product = match known_bits {
            Some(bits) if bits >> bit & 1 == 0 => product,
            Some(_) if product.value == one.value => square,
            Some(_) => product * square,
            None => product.unless((n & (1 << bit)).differs(0), product * square),
        };
    }
    if known >= Some(0) {
        product
    } else {
        product.unless(n.below(0) & base.abs().differs(1), 0)
    }
}
