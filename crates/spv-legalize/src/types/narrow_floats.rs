//! Narrow floats as their bits. Arithmetic is done in `f32` and rounded back, which gives the same result.

use spv_ir::{Attr, Ir, Op, Result, Traits, Type, Value, Values};
use spv_source::arith::{self, RoundingMode, rounding_mode};
use spv_source::{gpu, math, memref};

use super::{atomic_step, update_atomically};
use crate::floats::narrow::odd_single_of_int;
use crate::floats::{Narrow, is_normal};
use crate::{Code, Expander, Expansion, Types, unsupported};

/// Replaces each float type within `root` that is narrower than `f32`, but for `f16` if the target has that.
/// There must be no vectors of them.
pub fn emulate_narrow_floats(ir: &mut Ir, root: Op, has_f16: bool) -> Result {
    let ops = ir.op(root).find_all(|_| true);
    Expander::default().run(ir, &ops, &mut Bits { has_f16 })
}

struct Bits {
    has_f16: bool,
}

impl Expansion for Bits {
    fn parts(&self, ty: Type) -> Option<Types> {
        let element = if ty.is_memref() {
            ty.element_or_self()
        } else {
            ty
        };
        self.format(element)?;
        Some([ty.with_element(Type::int(element.constant_bits()))][..].into())
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        let operands = Values::from_iter(operands.iter().map(|parts| parts[0]));
        let results = Types::from_iter(c.ir().op(op).result_types());
        let as_bits = |&ty: &Type| self.parts(ty).map_or(ty, |parts| parts[0]);
        let as_bits = Types::from_iter(results.iter().map(as_bits));
        let widened = |index: usize| self.widen(c, operands[index], c.operand_type(op, index));
        let value = match kind {
            _ if kind == arith::Constant => {
                let bits = c.attr(op, "value").and_then(Attr::as_bits);
                c.constant(Attr::from_bits(as_bits[0], bits.unwrap_or(0)))
            }
            _ if kind == arith::Bitcast => c.bitcast(operands[0], as_bits[0]),
            _ if kind == arith::ExtF || kind == arith::TruncF => {
                let mode = rounding_mode(c.ir().op(op));
                self.narrow(c, widened(0), results[0], mode)
            }
            _ if kind == arith::SIToFP || kind == arith::UIToFP => {
                let signed = kind == arith::SIToFP;
                let single = c.formula([operands[0]], |[n]| odd_single_of_int(n, signed));
                self.nearest(c, single, results[0])
            }
            _ if kind == math::IsNormal => {
                let format = self.format(c.operand_type(op, 0));
                let least = format.map_or(0.0, Narrow::least_normal);
                c.formula([widened(0)], |[x]| is_normal(x, least))
            }
            _ if kind == memref::AtomicRmw => self.atomic(c, op, &operands, results[0]),
            _ if kind.has(Traits::ELEMENTWISE)
                || [gpu::SubgroupReduce, gpu::Printf].contains(&kind) =>
            {
                let wide_operands = Values::from_iter((0..operands.len()).map(widened));
                let wide = |&ty: &Type| self.format(ty).map_or(ty, |_| Type::F32);
                let wide_op = c.like(
                    op,
                    &wide_operands,
                    &Types::from_iter(results.iter().map(wide)),
                );
                let computed = c.results(wide_op).into_iter().zip(results);
                return Ok(computed
                    .map(|(value, ty)| self.nearest(c, value, ty))
                    .collect());
            }
            _ if kind.belongs_to(&memref::DIALECT)
                || [gpu::Shuffle, gpu::Rotate, gpu::SubgroupBroadcast].contains(&kind) =>
            {
                return Ok(c.results(c.like(op, &operands, &as_bits)));
            }
            _ => return Err(unsupported(c, op, "emulate its narrow floats")),
        };
        Ok([value][..].into())
    }
}

impl Bits {
    /// The format of `ty`, if that is a float which is held as its bits.
    fn format(&self, ty: Type) -> Option<Narrow> {
        if !ty.is_float() || (self.has_f16 && ty == Type::F16) {
            return None;
        }
        Narrow::of(ty)
    }

    /// What `value`, of the source type `ty`, is computed with as.
    fn widen(&self, c: &Code, value: Value, ty: Type) -> Value {
        match self.format(ty) {
            Some(format) => c.formula([value], |[bits]| {
                format.decode(bits.resize(Type::I32, false))
            }),
            None => value,
        }
    }

    /// What holds `value` once it is rounded by `mode` to the source type `ty`.
    fn narrow(&self, c: &Code, value: Value, ty: Type, mode: RoundingMode) -> Value {
        c.formula([value], |[x]| match self.format(ty) {
            Some(format) => format
                .encode(x, mode)
                .resize(Type::int(ty.constant_bits()), false),
            None => x.reformat(ty),
        })
    }

    fn nearest(&self, c: &Code, value: Value, ty: Type) -> Value {
        self.narrow(c, value, ty, RoundingMode::ToNearestEven)
    }

    /// An atomic update of the bits, whose step is computed in `f32`.
    fn atomic(&self, c: &Code, op: Op, operands: &[Value], ty: Type) -> Value {
        let is_assignment = c.attr(op, "kind") == Some(memref::AtomicKind::Assign.attr());
        update_atomically(c, &operands[1..], c.ty(operands[0]), |old| {
            if is_assignment {
                return operands[0];
            }
            let [old, given] = [old, operands[0]].map(|value| self.widen(c, value, ty));
            self.nearest(c, atomic_step(c, op, old, Some(given)), ty)
        })
    }
}
