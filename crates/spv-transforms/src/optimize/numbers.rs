//! Folds of floats, conversions, minima and maxima.
//!
//! A float is folded only where every device gives the same bits: between normal numbers or zeros, when rounding is to
//! nearest, and never under `NoContraction`.

use spv_grammar::Capability;
use spv_ir::{Attr, Ir, Op, OpKind, OpRef, Type, sign_extend, truncate};
use spv_spirv as spirv;

pub struct Folder {
    rounds_to_nearest: bool,
    /// Multiplying by one flushes a subnormal number where the module asks for that.
    flushes: bool,
}

/// One component of a constant.
#[derive(Clone, Copy)]
struct Lane {
    bits: u64,
    ty: Type,
}

impl Lane {
    fn signed(self) -> i64 {
        sign_extend(self.bits, self.ty.constant_bits())
    }

    /// The value of a float that is normal or zero.
    fn real(self) -> Option<f64> {
        let value = self.ty.float_kind()?.decode(self.bits);
        let is_usual = if self.ty == Type::F32 {
            (value as f32).is_normal()
        } else {
            self.ty == Type::F64 && value.is_normal()
        };
        (is_usual || value == 0.0).then_some(value)
    }
}

/// The bits of `value` as a float of type `ty`. Rounding twice is harmless for one operation on `f32`s.
fn real(ty: Type, value: f64) -> Option<u64> {
    let bits = ty.float_kind()?.encode(value);
    let rounded = Lane { bits, ty }.real()?;
    (rounded != 0.0 || value == 0.0).then_some(bits)
}

type Compute = fn(Lane, Lane, Type) -> Option<u64>;

/// For each op: what it makes of its first and last operands, for a result of the given element type.
const FOLDS: &[(OpKind, Compute)] = &[
    (spirv::FAdd, |a, b, ty| real(ty, a.real()? + b.real()?)),
    (spirv::FSub, |a, b, ty| real(ty, a.real()? - b.real()?)),
    (spirv::FMul, |a, b, ty| real(ty, a.real()? * b.real()?)),
    (spirv::VectorTimesScalar, |a, b, ty| {
        real(ty, a.real()? * b.real()?)
    }),
    (spirv::FDiv, |a, b, ty| real(ty, a.real()? / b.real()?)),
    (spirv::FNegate, |a, _, ty| real(ty, -a.real()?)),
    (spirv::GlFAbs, |a, _, ty| real(ty, a.real()?.abs())),
    (spirv::GlFloor, |a, _, ty| real(ty, a.real()?.floor())),
    (spirv::FConvert, |a, _, ty| real(ty, a.real()?)),
    (spirv::ConvertSToF, |a, _, ty| {
        real(ty, i32::try_from(a.signed()).ok()?.into())
    }),
    (spirv::ConvertUToF, |a, _, ty| {
        real(ty, u32::try_from(a.bits).ok()?.into())
    }),
    (spirv::ConvertFToS, |a, _, _| {
        a.real()
            .filter(|value| value.abs() < 2f64.powi(31))
            .map(|value| value as i64 as u64)
    }),
    (spirv::ConvertFToU, |a, _, _| {
        a.real()
            .filter(|value| (0.0..2f64.powi(32)).contains(value))
            .map(|value| value as u64)
    }),
    (spirv::FOrdEqual, |a, b, _| {
        Some((a.real()? == b.real()?).into())
    }),
    (spirv::FOrdNotEqual, |a, b, _| {
        Some((a.real()? != b.real()?).into())
    }),
    (spirv::FUnordNotEqual, |a, b, _| {
        Some((a.real()? != b.real()?).into())
    }),
    (spirv::FOrdLessThan, |a, b, _| {
        Some((a.real()? < b.real()?).into())
    }),
    (spirv::FOrdLessThanEqual, |a, b, _| {
        Some((a.real()? <= b.real()?).into())
    }),
    (spirv::FOrdGreaterThan, |a, b, _| {
        Some((a.real()? > b.real()?).into())
    }),
    (spirv::FOrdGreaterThanEqual, |a, b, _| {
        Some((a.real()? >= b.real()?).into())
    }),
    (spirv::SConvert, |a, _, _| Some(a.signed() as u64)),
    (spirv::UConvert, |a, _, _| Some(a.bits)),
    (spirv::Bitcast, |a, _, ty| {
        (a.ty.bits() == ty.bits()).then_some(a.bits)
    }),
    (spirv::GlSMin, |a, b, _| {
        Some(a.signed().min(b.signed()) as u64)
    }),
    (spirv::GlSMax, |a, b, _| {
        Some(a.signed().max(b.signed()) as u64)
    }),
    (spirv::GlUMin, |a, b, _| Some(a.bits.min(b.bits))),
    (spirv::GlUMax, |a, b, _| Some(a.bits.max(b.bits))),
];

/// Component `index` of a constant; a scalar has its value in each.
fn lane(value: Attr, index: usize) -> Option<Lane> {
    let scalar = if value.is_dense() {
        value.element(index)?
    } else {
        value
    };
    Some(Lane {
        bits: scalar.as_bits()?,
        ty: scalar.ty()?,
    })
}

impl Folder {
    /// For a module that asks for nothing unusual.
    pub const EXACT: Self = Self {
        rounds_to_nearest: true,
        flushes: false,
    };

    pub fn new(module: OpRef) -> Self {
        let env = module.children().next().and_then(spirv::allowed_around);
        let allows = |capability| env.is_some_and(|env| env.allows(capability));
        Self {
            rounds_to_nearest: !allows(Capability::RoundingModeRTZ)
                && !allows(Capability::RoundToInfinityINTEL),
            flushes: allows(Capability::DenormFlushToZero),
        }
    }

    pub fn fold(&self, ir: &mut Ir, id: Op) -> Option<()> {
        let op = ir.op(id);
        let last = op.constant(op.operands().len().checked_sub(1)?)?;
        let &(_, compute) = FOLDS.iter().find(|fold| op.is(fold.0))?;
        let ty = op.result_type(0);
        let element = ty.element_or_self();
        let is_plain = op.attr(spirv::NO_CONTRACTION).is_none()
            && op
                .discardable_attrs()
                .iter()
                .all(|attr| attr.0 == "relaxed_precision");
        if !is_plain
            || !spirv::is_scalar_or_vector_of(ty, spirv::is_scalar)
            || element.is_float() && !self.rounds_to_nearest
        {
            return None;
        }
        let Some(first) = op.constant(0) else {
            return self.skip_identity(ir, id, last);
        };
        // A module that can only store narrow numbers cannot have such constants.
        if matches!(element.bits(), Some(8 | 16)) {
            return None;
        }
        let lanes = (0..ty.element_count().unwrap_or(1) as usize).map(|index| {
            Some(truncate(
                compute(lane(first, index)?, lane(last, index)?, element)?,
                element.constant_bits(),
            ))
        });
        let lanes: Vec<u64> = lanes.collect::<Option<_>>()?;
        let value = if ty.is_vector() {
            Attr::dense_from_bits(ty, lanes)
        } else {
            Attr::from_bits(ty, lanes[0])
        };
        let constant = spirv::constant(ir, value, ty);
        ir.replace_op(id, &[constant]);
        Some(())
    }

    /// x * 1 = x, x / 1 = x, x - 0 = x
    fn skip_identity(&self, ir: &mut Ir, id: Op, last: Attr) -> Option<()> {
        let op = ir.op(id);
        let identity: f64 = match op.kind() {
            kind if kind == spirv::FSub => 0.0,
            kind if [spirv::FMul, spirv::FDiv, spirv::VectorTimesScalar].contains(&kind) => 1.0,
            _ => return None,
        };
        if self.flushes || last.splat_value()?.as_f64()?.to_bits() != identity.to_bits() {
            return None;
        }
        ir.replace_op(id, &[op.operand(0)]);
        Some(())
    }
}
