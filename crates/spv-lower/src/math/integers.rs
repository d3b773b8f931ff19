//! Counting bits, and powers with integer exponents.

use spv_ir::{Type, truncate};
use spv_spirv::{BitCount, GlFindUMsb, UConvert, ULessThanEqual};

use crate::scalar::Val;

/// Vulkan counts only in 32 bits.
pub fn count_ones(n: Val) -> Val {
    let mut count = n.convert(UConvert, Type::I32).unary(BitCount);
    if n.element() == Type::I64 {
        count = count + (n >> 32).cast(UConvert, Type::I32).unary(BitCount);
    }
    count.convert(UConvert, n.element())
}

pub fn leading_zeros(n: Val) -> Val {
    let bits = i64::from(n.bits());
    if bits == 32 && !n.builder.is_kernel() {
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
        zeros.low_bits(n.bits())
    })
}

/// `base` to the power of the low `bits` bits of `exponent`, by squaring. `known` is their value, if it is constant.
fn multiply_out<'a>(
    base: Val<'a>,
    one: Val<'a>,
    exponent: Val<'a>,
    bits: u32,
    known: Option<u64>,
) -> Val<'a> {
    let mut product = one;
    let mut square = base;
    for bit in 0..known.map_or(bits, |known| u64::BITS - known.leading_zeros()) {
        if bit > 0 {
            square = square * square;
        }
        product = match known {
            Some(known) if known >> bit & 1 == 0 => product,
            Some(_) if product.value == one.value => square,
            Some(_) => product * square,
            None => product.unless((exponent & (1 << bit)).differs(0), product * square),
        };
    }
    product
}

pub fn float_power<'a>(x: Val<'a>, n: Val<'a>) -> Val<'a> {
    let bits = n.bits();
    let n = n.signed();
    super::functions::widened([x], |[x]| match n.known_int() {
        Some(known) => {
            let product = multiply_out(x, x.float(1.0), n, bits, Some(known.unsigned_abs()));
            if known < 0 { product.recip() } else { product }
        }
        None => {
            let product = multiply_out(x, x.float(1.0), n.abs(), bits, None);
            product.unless(n.below(0), product.recip())
        }
    })
}

/// A negative exponent divides, so it gives 0 unless the base is 1 or -1, for which only its parity counts.
pub fn power<'a>(base: Val<'a>, n: Val<'a>) -> Val<'a> {
    let bits = n.bits();
    let base = base.signed();
    let n = n.signed();
    let product = multiply_out(
        base,
        base.int(1),
        n,
        bits,
        n.known_int().map(|known| truncate(known as u64, bits)),
    );
    if n.known_int() >= Some(0) {
        product
    } else {
        product.unless(n.below(0) & base.abs().differs(1), 0)
    }
}
