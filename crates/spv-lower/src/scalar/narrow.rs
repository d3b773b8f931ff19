//! Scalars that the target lacks, held in 32 bits.
//!
//! - An integer lies in the low bits, and **the high bits are unspecified**. So sums, products and bitwise ops cost
//!   nothing extra, and whatever reads the high bits extends its operands first.
//! - An `f16` or a `bf16` is held as the `f32` of **the same value**, so a result is rounded to the narrow format.
//!   An op with the `contract` flag may keep the extra precision.

use spv_ir::expr::Val;
use spv_ir::{Type, sign_extend, truncate};
use spv_legalize::floats::Narrow;
use spv_source::arith::{FastMath, RoundingMode};

use super::Site;

/// What a value that may stand for a narrower type can do.
pub trait Emulated: Copy {
    fn is_emulated(self) -> bool;

    /// This integer with all its bits specified. A boolean becomes an `i32`.
    fn extended(self, signed: bool) -> Self;

    #[inline]
    fn signed(self) -> Self {
        self.extended(true)
    }

    #[inline]
    fn unsigned(self) -> Self {
        self.extended(false)
    }

    /// This integer in a type that has arithmetic, where the high bits do not matter.
    fn numeric(self) -> Self;

    /// This boolean as an integer of type `ty`.
    fn bool_as(self, ty: Type, signed: bool) -> Self;

    /// The `f32` with the nearest value that the narrow `format` has.
    fn rounded_to(self, format: Type) -> Self;

    /// The bits of this narrow float, in the low part of an `i32`.
    fn narrow_float_bits(self) -> Self;

    /// The `f32` with the value of the float of `format` that lies in the low part of this `i32`.
    fn narrow_float_from_bits(self, format: Type) -> Self;
}

fn narrow(format: Type) -> Narrow {
    Narrow::of(format).expect("only a narrow float is emulated")
}

impl Emulated for Val<'_> {
    #[inline]
    fn is_emulated(self) -> bool {
        self.source != self.element()
    }

    #[inline]
    fn extended(self, signed: bool) -> Self {
        if self.source == Type::I1 {
            self.bool_as(self.ty.with_element(Type::I32), signed)
        } else if self.is_emulated() {
            fill_high_bits(self, signed)
        } else {
            self
        }
    }

    #[inline]
    fn numeric(self) -> Self {
        if self.source == Type::I1 {
            self.unsigned()
        } else {
            self
        }
    }

    fn bool_as(self, ty: Type, signed: bool) -> Self {
        if signed {
            return self.select(self.builder.int(ty, -1), 0);
        }
        let zero = self.builder.int(ty, 0);
        self.select(zero.int(1), zero)
    }

    fn rounded_to(self, format: Type) -> Self {
        let rounded = narrow(format).round(self, RoundingMode::ToNearestEven);
        rounded.standing_for(format)
    }

    fn narrow_float_bits(self) -> Self {
        narrow(self.source).encode(self, RoundingMode::ToNearestEven)
    }

    fn narrow_float_from_bits(self, format: Type) -> Self {
        narrow(format).decode(self)
    }
}

fn fill_high_bits(n: Val, signed: bool) -> Val {
    let width = n.width();
    if let Some(known) = n.known().and_then(|known| known.as_i64()) {
        let filled = if signed {
            sign_extend(known as u64, width)
        } else {
            truncate(known as u64, width) as i64
        };
        return if filled == known {
            n.standing_for(n.element())
        } else {
            n.int(filled)
        };
    }
    if !signed {
        return n.low_bits(width);
    }
    let spare = n.int((n.element().constant_bits() - width).into());
    (n << spare).sar(spare)
}

impl Site {
    /// Marks a float result as needing no rounding.
    #[inline]
    pub fn exact<'a>(&self, result: Val<'a>) -> Val<'a> {
        result.standing_for(self.result_source)
    }

    /// The `result` of a rule, made to keep the invariants of the op's result type.
    #[inline]
    pub(super) fn fit<'a>(&self, result: Val<'a>) -> Val<'a> {
        let wanted = self.result_source;
        if result.source == wanted {
            result
        } else if wanted == Type::I1 {
            result.is_odd()
        } else if result.source.is_float()
            && !self.inspect(result, |op| FastMath::Contract.is_set(op))
        {
            result.rounded_to(wanted)
        } else {
            result
        }
    }
}
