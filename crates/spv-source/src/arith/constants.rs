//! Reading and computing constants, scalar or dense. Numbers of more than 64 bits are not computed with.

use smallvec::SmallVec;
use spv_ir::{Attr, AttrKind, Fold, Ir, OpRef, Type, Value, sign_extend};

use crate::ub;

/// `value` as an integer of type `ty`, or in every element of `ty`.
pub fn int(ty: Type, value: i64) -> Attr {
    Attr::splat(ty, Attr::int(ty.element_or_self(), value))
}

/// Folds to `value` in every element of the first result, unless its shape is dynamic.
pub fn fold_to_int(op: OpRef, value: i64) -> Option<Fold> {
    let ty = op.result_type(0);
    (!ty.is_tensor() || ty.element_count().is_some()).then(|| int(ty, value).into())
}

/// The integer, read as signed, that a constant has in all its elements.
#[inline]
pub fn splat_int(ir: &Ir, value: Value) -> Option<i64> {
    ir.constant(value)?.splat_value()?.as_i64()
}

/// The float that a constant has in all its elements.
#[inline]
pub fn splat_float(ir: &Ir, value: Value) -> Option<f64> {
    ir.constant(value)?.splat_value()?.as_f64()
}

/// One element of a constant.
#[derive(Clone, Copy)]
pub struct Number {
    pub ty: Type,
    pub bits: u64,
}

impl Number {
    /// Operand `index` of `op`, if it is a scalar integer constant.
    #[inline]
    pub fn operand(op: OpRef, index: usize) -> Option<Self> {
        Some(Self {
            bits: op.constant(index)?.as_u64()?,
            ty: op.operand_type(index),
        })
    }
    pub fn width(self) -> u32 {
        self.ty.constant_bits()
    }

    pub fn signed(self) -> i128 {
        sign_extend(self.bits, self.width()).into()
    }

    pub fn unsigned(self) -> i128 {
        self.bits.into()
    }

    pub fn int(self, signed: bool) -> i128 {
        if signed {
            self.signed()
        } else {
            self.unsigned()
        }
    }

    pub fn float(self) -> f64 {
        self.ty
            .float_kind()
            .map_or(f64::NAN, |kind| kind.decode(self.bits))
    }
}

/// Whether an integer of `width` bits can hold `value`.
pub fn fits(value: i128, width: u32, signed: bool) -> bool {
    if signed {
        matches!((value << 1) >> width, 0 | -1)
    } else {
        value >> width == 0
    }
}

/// The constant of type `ty` whose bits `compute` gives for each element of the first `N` operands, if they are
/// constants. Poison in any of them gives poison.
#[inline]
pub fn evaluate<const N: usize>(
    op: OpRef,
    ty: Type,
    compute: impl Fn([Number; N]) -> Option<u64>,
) -> Option<Attr> {
    let operands: [_; N] = std::array::from_fn(|index| op.constant(index));
    if let Some(poison) = operands
        .into_iter()
        .flatten()
        .find(|&attr| ub::is_poison(attr))
    {
        return Some(poison);
    }
    if operands.contains(&None) {
        return None;
    }
    evaluate_elements(&operands.map(Option::unwrap), ty, &compute)
}

fn evaluate_elements<const N: usize>(
    operands: &[Attr; N],
    ty: Type,
    compute: &dyn Fn([Number; N]) -> Option<u64>,
) -> Option<Attr> {
    let is_small =
        |ty: Type| ty.element_or_self().is_scalar() && ty.element_or_self().constant_bits() <= 64;
    let is_readable = |attr: &Attr| match *attr.kind() {
        AttrKind::Int(ty, _) | AttrKind::Float(ty, _) | AttrKind::Dense(ty, _) => is_small(ty),
        _ => false,
    };
    if !is_small(ty) || !operands.iter().all(is_readable) {
        return None;
    }
    let at = |index: usize| {
        compute(operands.map(|attr| {
            Number {
                ty: attr.ty().unwrap_or(ty).element_or_self(),
                bits: attr
                    .as_bits()
                    .or_else(|| attr.element(index)?.as_bits())
                    .unwrap_or(0),
            }
        }))
    };
    if ty.is_scalar() {
        return Some(Attr::from_bits(ty, at(0)?));
    }
    let count = ty.element_count()? as usize;
    let distinct = if operands.iter().all(|attr| attr.is_splat()) {
        count.min(1)
    } else {
        count
    };
    Some(Attr::dense_from_bits(
        ty,
        (0..distinct)
            .map(at)
            .collect::<Option<SmallVec<[_; 8]>>>()?,
    ))
}

/// Folds an op with one integer result, which is wrapped to its width.
#[inline]
pub fn fold_ints<const N: usize>(
    op: OpRef,
    compute: impl Fn([Number; N]) -> Option<i128>,
) -> Option<Fold> {
    evaluate(op, op.result_type(0), |numbers| {
        Some(compute(numbers)? as u64)
    })
    .map(Fold::from)
}

/// Folds an op on floats. Computing in `f64` and rounding again is exact for the basic operations, since narrower
/// formats have less than half its precision.
#[inline]
pub fn fold_floats<const N: usize>(
    op: OpRef,
    compute: impl Fn([f64; N]) -> Option<f64>,
) -> Option<Fold> {
    let ty = op.result_type(0);
    let rounded = |numbers: [Number; N]| {
        let inputs = numbers.map(Number::float);
        let result = compute(inputs)?;
        // Which NaN the host makes is its own affair.
        let nan = || {
            inputs
                .into_iter()
                .find(|input| input.is_nan())
                .unwrap_or(f64::NAN)
        };
        Some(
            ty.element_or_self()
                .float_kind()?
                .encode(if result.is_nan() { nan() } else { result }),
        )
    };
    evaluate(op, ty, rounded).map(Fold::from)
}
