//! Replaces each float op whose instruction promises too little by a formula.

use smallvec::{SmallVec, smallvec};
use spv_ir::expr::Val;
use spv_ir::{Ir, Op, OpKind, OpRef, Traits, Type, Values};
use spv_source::arith::{self, CmpFPredicate, FastMath, RoundingMode, rounding_mode};
use spv_source::math;

use super::bits::{self, Format, two_to};
use super::exact::{self, ignoring_nan, keeping_nan, whole};
use super::functions::{is_math_function, math_function};
use super::narrow::{Narrow, odd_single, odd_single_of_int, round_to_single, scale_factor};
use super::{fma, sin_cos};
use crate::Code;
use crate::types::expose_atomic_steps;

/// What a target's instructions promise beyond the least that Vulkan asks of them.
#[derive(Default)]
pub struct FloatPromises {
    /// Its functions, remainders and roundings to whole numbers are C's, as in OpenCL.
    pub c_library: bool,
    /// The types in which it respects NaN, infinities and the sign of zero.
    pub special_values: Vec<Type>,
    /// The types that it has an `fma` of that rounds once.
    pub fused: Vec<Type>,
    /// It has `f16`, but may round a conversion to that either way.
    pub loose_halves: bool,
}

type Vals<'a> = SmallVec<[Val<'a>; 3]>;

/// Why an op needs a formula.
#[derive(Clone, Copy)]
enum Need {
    /// A function that an instruction gets wrong in a part of its range.
    Function,
    /// It must tell NaN, infinities or signed zeros, which a driver may assume away.
    SpecialValues,
    /// No instruction orders the two zeros.
    Extremum,
    Whole,
    Remainder,
    Fused,
    /// A narrow quotient or square root must be rounded as if it were exact.
    NarrowExact,
    Conversion,
    /// No instruction scales as it converts.
    Scaling,
}

const SPECIAL_VALUES: [OpKind; 6] = [
    arith::CmpF,
    arith::NegF,
    math::IsNaN,
    math::IsInf,
    math::IsFinite,
    math::IsNormal,
];
const EXTREMA: [OpKind; 5] = [
    arith::MaximumF,
    arith::MinimumF,
    arith::MaxNumF,
    arith::MinNumF,
    math::ClampF,
];
const WHOLE: [OpKind; 5] = [
    math::Floor,
    math::Ceil,
    math::Trunc,
    math::Round,
    math::RoundEven,
];
const CONVERSIONS: [OpKind; 3] = [arith::TruncF, arith::SIToFP, arith::UIToFP];

impl FloatPromises {
    /// Why `op` needs a formula on this target, unless its flags waive that.
    fn need(&self, op: OpRef) -> Option<Need> {
        let kind = op.kind();
        if !kind.has(Traits::ELEMENTWISE) || op.result_type(0).is_tensor() {
            return None;
        }
        if kind == arith::ScalingExtF || kind == arith::ScalingTruncF {
            return Some(Need::Scaling);
        }
        if CONVERSIONS.contains(&kind) {
            return self.converts_loosely(op).then_some(Need::Conversion);
        }
        let ty = op.operand_type(0).element_or_self();
        let is_narrow = Narrow::of(ty).is_some();
        if !is_narrow && ty != Type::F32 && ty != Type::F64 {
            return None;
        }
        let has = |flag: FastMath| flag.is_set(op);
        let is_approximate = has(FastMath::Approximate);
        let is_in_library = self.c_library && !is_narrow;
        let has_no_specials = has(FastMath::NoNan) && has(FastMath::NoSignedZero);
        let computed_in = if is_narrow && ty != Type::F16 {
            Type::F32
        } else {
            ty
        };

        let (need, is_waived) = if is_narrow && (kind == arith::DivF || kind == math::Sqrt) {
            (
                Need::NarrowExact,
                is_approximate || has(FastMath::Reciprocal),
            )
        } else if kind == math::FPowI {
            (Need::Function, false)
        } else if is_math_function(kind) || kind == math::Sincos {
            (Need::Function, is_approximate || is_in_library)
        } else if SPECIAL_VALUES.contains(&kind) {
            let is_told = self.special_values.contains(&computed_in);
            let is_moot = if kind == arith::NegF {
                is_narrow || has(FastMath::NoSignedZero)
            } else {
                has(FastMath::NoNan) && (kind == arith::CmpF || has(FastMath::NoInf))
            };
            (Need::SpecialValues, is_told || is_moot)
        } else if EXTREMA.contains(&kind) {
            (Need::Extremum, has_no_specials)
        } else if WHOLE.contains(&kind) {
            (Need::Whole, self.c_library || has_no_specials)
        } else if kind == arith::RemF {
            (Need::Remainder, is_approximate || is_in_library)
        } else if kind == math::Fma {
            let is_loose = is_approximate || has(FastMath::Contract) || has(FastMath::Reassoc);
            (Need::Fused, is_loose || self.fused.contains(&ty))
        } else {
            return None;
        };
        (!is_waived).then_some(need)
    }

    /// Whether a device may round the conversion `op` otherwise than it says. Emulation sees to the other formats.
    fn converts_loosely(&self, op: OpRef) -> bool {
        let from = op.operand_type(0).element_or_self();
        let to = op.result_type(0).element_or_self();
        if rounding_mode(op) != RoundingMode::ToNearestEven {
            return to == Type::F16 || to == Type::F32;
        }
        // From any other type than `f32`, a driver may round twice.
        to == Type::F16
            && (self.loose_halves || from != Type::F32)
            && !FastMath::Approximate.is_set(op)
    }

    /// The `f32` or `f64` `x` as a `to`, rounded by `mode`.
    fn convert<'a>(&self, x: Val<'a>, to: Type, mode: RoundingMode) -> Val<'a> {
        let Some(format) = Narrow::of(to) else {
            return if x.element() == to {
                x
            } else {
                round_to_single(x, mode)
            };
        };
        // The emulation of a format that the target lacks rounds to nearest by itself.
        let is_loose = to == Type::F16 && self.loose_halves;
        if is_loose || mode != RoundingMode::ToNearestEven {
            format.round(x, mode).reformat(to)
        } else {
            odd_single(x).reformat(to)
        }
    }

    /// The results of one lane of `op`.
    fn formula<'a>(&self, c: &'a Code<'a>, op: Op, need: Need, operands: &[Val<'a>]) -> Vals<'a> {
        let kind = c.ir().op(op).kind();
        let result = c.result_type(op).element_or_self();
        let narrow = Narrow::of(operands[0].ty);
        let widen = |x: &Val<'a>| Narrow::of(x.ty).map_or(*x, |_| x.reformat(Type::F32));
        let x = Vals::from_iter(operands.iter().map(widen));
        let nearest = |x| self.convert(x, result, RoundingMode::ToNearestEven);
        let value = match (need, narrow) {
            (Need::Function, _) if kind == math::Sincos => {
                return sin_cos(x[0]).into_iter().map(nearest).collect();
            }
            (Need::Function, _) if self.c_library && kind != math::FPowI => {
                nearest(c.op_on(kind, &x, Type::F32))
            }
            (Need::Function, _) => {
                // A constant exponent must still be seen as one.
                let known = operands.get(1).and_then(|y| y.known()?.as_f64());
                let x = known.map_or(x.clone(), |y| smallvec![x[0], x[0].float(y)]);
                nearest(math_function(kind, &x))
            }
            (Need::SpecialValues, _) if kind == arith::CmpF => {
                let predicate = CmpFPredicate::of(c.ir().op(op));
                exact::compare(x[0], x[1], predicate)
            }
            (Need::SpecialValues, _) => classify(kind, x[0], narrow),
            (Need::Extremum, _) => extremum(kind, &x).reformat(result),
            (Need::Whole, _) => round(kind, x[0]).reformat(result),
            (Need::Remainder, _) => exact::remainder(c, x[0], x[1]).reformat(result),
            (Need::Fused, None) => fma::fused(x[0], x[1], x[2]),
            (Need::Fused, Some(_)) => nearest(fma::narrow_fused(x[0], x[1], x[2])),
            (Need::NarrowExact, Some(format)) if kind == arith::DivF => {
                nearest(exact::narrow_quotient(x[0], x[1], format))
            }
            (Need::NarrowExact, Some(format)) => nearest(exact::narrow_root(x[0], format)),
            (Need::Scaling, _) => {
                let wide = if result == Type::F64 {
                    result
                } else {
                    x[0].element()
                };
                let factor = scale_factor(x[1], kind == arith::ScalingTruncF);
                let mode = rounding_mode(c.ir().op(op));
                self.convert(x[0].reformat(wide) * factor.reformat(wide), result, mode)
            }
            _ if kind == arith::TruncF => {
                let mode = rounding_mode(c.ir().op(op));
                self.convert(x[0], result, mode)
            }
            _ => nearest(odd_single_of_int(x[0], kind == arith::SIToFP)),
        };
        smallvec![value]
    }
}

fn classify(kind: OpKind, x: Val, narrow: Option<Narrow>) -> Val {
    match kind {
        _ if kind == arith::NegF => bits::negate(x),
        _ if kind == math::IsNaN => bits::is_nan(x),
        _ if kind == math::IsInf => bits::is_infinite(x),
        _ if kind == math::IsFinite => bits::is_finite(x),
        _ => {
            let least = narrow.map_or(two_to(1 - Format::of(x).bias), Narrow::least_normal);
            bits::is_normal(x, least)
        }
    }
}

fn extremum<'a>(kind: OpKind, x: &[Val<'a>]) -> Val<'a> {
    match kind {
        _ if kind == math::ClampF => keeping_nan(keeping_nan(x[0], x[2], false), x[1], true),
        _ if kind == arith::MaxNumF => ignoring_nan(x[0], x[1], true),
        _ if kind == arith::MinNumF => ignoring_nan(x[0], x[1], false),
        _ => keeping_nan(x[0], x[1], kind == arith::MaximumF),
    }
}

fn round(kind: OpKind, x: Val) -> Val {
    whole(x, |floor, rest| match kind {
        _ if kind == math::Floor => rest.above(0.0) & bits::is_negative(x),
        _ if kind == math::Ceil => rest.above(0.0) & !bits::is_negative(x),
        _ if kind == math::Round => !rest.below(0.5),
        _ if kind == math::RoundEven => rest.above(0.5) | (rest.equals(0.5) & exact::is_odd(floor)),
        _ => x.builder.int(Type::I1, 0),
    })
}

/// Makes the float ops within `root` keep the promises of `docs/numbers.md` on a target that makes `promises`.
pub fn legalize_floats(ir: &mut Ir, root: Op, promises: &FloatPromises) {
    expose_atomic_steps(ir, root, |step| EXTREMA.contains(&step));
    let mut needs = Vec::new();
    ir.op(root)
        .for_each(|op| needs.extend(promises.need(op).map(|need| (op.id, need))));
    for (op, need) in needs {
        let operands = Values::from_slice(ir.op(op).operands());
        let ty = ir.op(op).result_type(0);
        ir.build_at(op);

        let c = Code::new(ir);
        let operands =
            SmallVec::<[Values; 3]>::from_iter(operands.iter().map(|&x| c.split_lanes(x)));
        let mut results = vec![Values::new(); c.results(op).len()];
        for lane in 0..operands[0].len() {
            let scalars = Vals::from_iter(operands.iter().map(|lanes| c.val(lanes[lane])));
            for (lanes, value) in results
                .iter_mut()
                .zip(promises.formula(&c, op, need, &scalars))
            {
                lanes.push(value.value);
            }
        }
        let results = Values::from_iter(results.iter().map(|lanes| c.join_lanes(lanes, ty)));
        c.edit().replace_op(op, &results);
    }
}
