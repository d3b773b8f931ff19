//! `f16` and `bf16` as their 16 bits. Arithmetic is done in `f32` and rounded back, which gives the same result.
//!
//! The conversions use integer ops alone: a device's own may round towards zero, or flush subnormals.

use spv_ir::{Attr, Ir, Op, Result, Traits, Type, Value, Values};
use spv_source::arith::{self, CmpFPredicate, RoundingMode};
use spv_source::{gpu, math, memref};

use crate::{Code, Expander, Expansion, Types, unsupported};

/// Replaces `types`, each `f16` or `bf16`, within `root`, which has no vectors of them.
pub fn emulate_half_floats(ir: &mut Ir, root: Op, types: &[Type]) -> Result {
    let ops = ir.op(root).find_all(|_| true);
    Expander::default().run(ir, &ops, &mut Bits(types))
}

struct Bits<'a>(&'a [Type]);

impl Expansion for Bits<'_> {
    fn parts(&self, ty: Type) -> Option<Types> {
        let holds_halves =
            self.0.contains(&ty) || ty.is_memref() && self.0.contains(&ty.element_or_self());
        holds_halves.then(|| [ty.with_element(Type::I16)][..].into())
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        let operands = Values::from_iter(operands.iter().map(|parts| parts[0]));
        let results = Types::from_iter(c.ir().op(op).result_types());
        let as_bits = Types::from_iter(
            results
                .iter()
                .map(|&ty| self.parts(ty).map_or(ty, |parts| parts[0])),
        );
        let widened = |index: usize| self.widen(c, operands[index], c.operand_type(op, index));
        let rounding = c.attr(op, "roundingmode").and_then(RoundingMode::from_attr);
        let value = match kind {
            _ if kind == arith::Constant => c.constant(Attr::from_bits(
                Type::I16,
                c.attr(op, "value").and_then(Attr::as_bits).unwrap_or(0),
            )),
            _ if kind == arith::Bitcast => c.bitcast(operands[0], as_bits[0]),
            _ if kind == arith::NegF => c.xor(operands[0], 0x8000),
            _ if kind == math::AbsF => c.and(operands[0], 0x7FFF),
            _ if kind == arith::ExtF => c.cast(arith::ExtF, widened(0), results[0]),
            _ if rounding.is_some_and(|mode| mode != RoundingMode::ToNearestEven) => {
                return Err(unsupported(
                    c,
                    op,
                    "emulate a rounding mode other than to_nearest_even",
                ));
            }
            _ if kind == arith::TruncF => narrow(c, to_f32_odd(c, operands[0]), results[0]),
            _ if kind == arith::SIToFP || kind == arith::UIToFP => narrow(
                c,
                c.create(
                    kind,
                    &[exact_in_f32(c, operands[0], kind == arith::SIToFP)],
                    Type::F32,
                ),
                results[0],
            ),
            _ if kind == math::IsNormal => {
                let (least, infinity) = if c.operand_type(op, 0) == Type::F16 {
                    (0x400, 0x7C00)
                } else {
                    (0x80, 0x7F80)
                };
                c.below(c.sub(c.and(operands[0], 0x7FFF), least), infinity - least)
            }
            _ if kind == memref::AtomicRmw => atomic(c, op, &operands, results[0]),
            _ if kind.has(Traits::ELEMENTWISE)
                || [gpu::SubgroupReduce, gpu::Printf].contains(&kind) =>
            {
                let wide = Types::from_iter(
                    results
                        .iter()
                        .map(|&ty| if self.0.contains(&ty) { Type::F32 } else { ty }),
                );
                let computed = c.results(c.like(
                    op,
                    &Values::from_iter((0..operands.len()).map(widened)),
                    &wide,
                ));
                let back = |(value, &ty): (Value, &Type)| {
                    if self.0.contains(&ty) {
                        narrow(c, value, ty)
                    } else {
                        value
                    }
                };
                return Ok(computed.into_iter().zip(&results).map(back).collect());
            }
            _ if kind.belongs_to(&memref::DIALECT)
                || [gpu::Shuffle, gpu::Rotate, gpu::SubgroupBroadcast].contains(&kind) =>
            {
                return Ok(c.results(c.like(op, &operands, &as_bits)));
            }
            _ => return Err(unsupported(c, op, "emulate its 16-bit floats")),
        };
        Ok([value][..].into())
    }
}

impl Bits<'_> {
    fn widen(&self, c: &Code, value: Value, ty: Type) -> Value {
        if self.0.contains(&ty) {
            widen(c, value, ty)
        } else {
            value
        }
    }
}

/// The `f32` that equals the float of type `ty` with these bits.
fn widen(c: &Code, bits: Value, ty: Type) -> Value {
    let bits = c.resize(bits, Type::I32);
    if ty == Type::BF16 {
        return c.bitcast(c.shl(bits, 16), Type::F32);
    }
    let magnitude = c.and(bits, 0x7FFF);
    let rebias = c.select(
        c.at_least(magnitude, 0x7C00),
        0x7000_0000,
        c.int(Type::I32, 0x3800_0000),
    );
    let subnormal = c.binary(
        arith::MulF,
        c.cast(arith::UIToFP, magnitude, Type::F32),
        2f64.powi(-24),
    );
    let unsigned = c.select(
        c.below(magnitude, 0x400),
        c.bitcast(subnormal, Type::I32),
        c.add(c.shl(magnitude, 13), rebias),
    );
    c.bitcast(c.or(unsigned, c.shl(c.and(bits, 0x8000), 16)), Type::F32)
}

/// `value` shifted right, rounded to the nearest and to even on a tie.
fn shift_rounding(c: &Code, value: Value, count: Value) -> Value {
    let below_half = c.sub(c.shl(c.int(Type::I32, 1), c.sub(count, 1)), 1);
    c.shr(
        c.add(c.add(value, below_half), c.and(c.shr(value, count), 1)),
        count,
    )
}

/// The bits of the float of type `ty` that is nearest to an `f32`.
fn narrow(c: &Code, value: Value, ty: Type) -> Value {
    let bits = c.bitcast(value, Type::I32);
    let int = |value| c.int(Type::I32, value);
    let magnitude = c.and(bits, 0x7FFF_FFFF);
    let (quiet_nan, rounded) = if ty == Type::BF16 {
        (0x7FC0, shift_rounding(c, magnitude, int(16)))
    } else {
        let normal = c.min(
            shift_rounding(c, c.sub(magnitude, 0x3800_0000), int(13)),
            0x7C00,
        );
        let lost_bits = c.min(c.sub(int(126), c.min(c.shr(magnitude, 23), 112)), 31);
        let subnormal = shift_rounding(c, c.or(c.and(magnitude, 0x7F_FFFF), 0x80_0000), lost_bits);
        (
            0x7E00,
            c.select(c.below(magnitude, 0x3880_0000), subnormal, normal),
        )
    };
    let unsigned = c.select(c.at_least(magnitude, 0x7F80_0001), quiet_nan, rounded);
    c.resize(c.or(unsigned, c.and(c.shr(bits, 16), 0x8000)), Type::I16)
}

/// A float as an `f32`, rounded to odd, after which a second rounding is as good as a single one.
fn to_f32_odd(c: &Code, value: Value) -> Value {
    if c.ty(value) == Type::F32 {
        return value;
    }
    let nearest = c.cast(arith::TruncF, value, Type::F32);
    let [given, back] =
        [value, c.cast(arith::ExtF, nearest, c.ty(value))].map(|float| c.unary(math::AbsF, float));
    let flag = |predicate| c.resize(c.compare_floats(predicate, back, given), Type::I32);
    let towards_zero = c.sub(c.bitcast(nearest, Type::I32), flag(CmpFPredicate::Ogt));
    c.bitcast(c.or(towards_zero, flag(CmpFPredicate::One)), Type::F32)
}

/// An integer rounded to odd at a place that leaves it between 11 and 24 significant bits.
fn exact_in_f32(c: &Code, value: Value, signed: bool) -> Value {
    let magnitude = if signed {
        c.unary(math::AbsI, value)
    } else {
        value
    };
    [24, 37, 50]
        .into_iter()
        .filter(|&size| size < c.ty(value).constant_bits())
        .fold(value, |rounded, size| {
            let unit = 1i64 << (size - 10);
            let odd = c.select(
                c.eq(c.and(value, unit - 1), 0),
                value,
                c.or(c.and(value, -unit), unit),
            );
            c.select(c.at_least(magnitude, 1i64 << size), odd, rounded)
        })
}

/// An atomic update of the bits, whose step is computed in `f32`.
fn atomic(c: &Code, op: Op, operands: &[Value], ty: Type) -> Value {
    let step = c
        .attr(op, "kind")
        .and_then(memref::AtomicKind::from_attr)
        .and_then(memref::AtomicKind::arith_op);
    let new = c
        .edit()
        .create_op(memref::GenericAtomicRmw, &operands[1..], &[Type::I16], &[]);
    c.fill(new, 0, &[Type::I16], memref::AtomicYield, |old| {
        let compute = |step| {
            narrow(
                c,
                c.binary(step, widen(c, old[0], ty), widen(c, operands[0], ty)),
                ty,
            )
        };
        [step.map_or(operands[0], compute)][..].into()
    });
    c.results(new)[0]
}
