//! The ops that came after LLVM 22.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, Round};
use spv_ir::{FloatKind, OpKind};
use spv_source::arith::{self, RoundingMode};
use spv_source::gpu::{self, BarrierScope};
use spv_source::math;

use super::{Translator, cannot_run};
use crate::code::{Reg, Step};
use crate::collective::{Collective, Subgroup};
use crate::scalar::{self, Operation};
use crate::value::Fallible;

pub(super) fn is_newer(kind: OpKind) -> bool {
    [arith::NEWER_OPS, gpu::NEWER_OPS, math::NEWER_OPS]
        .iter()
        .any(|ops| ops.contains(&kind))
}

fn rounded<F: Float>(kind: OpKind, mode: RoundingMode) -> Operation {
    let round = match mode {
        RoundingMode::ToNearestEven => Round::NearestTiesToEven,
        RoundingMode::ToNearestAway => Round::NearestTiesToAway,
        RoundingMode::Downward => Round::TowardNegative,
        RoundingMode::Upward => Round::TowardPositive,
        RoundingMode::TowardZero => Round::TowardZero,
    };
    Operation::total(move |operands| {
        let [a, b, c] = operands.map(|bits| F::from_bits(bits.into()));
        let result = match kind {
            _ if kind == arith::RoundedAddF => a.add_r(b, round),
            _ if kind == arith::RoundedSubF => a.sub_r(b, round),
            _ if kind == arith::RoundedMulF => a.mul_r(b, round),
            _ if kind == arith::RoundedDivF => a.div_r(b, round),
            _ => a.mul_add_r(b, c, round),
        };
        result.value.to_bits() as u64
    })
}

impl Translator<'_, '_> {
    pub(super) fn newer(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        let subgroup = match name {
            "barrier" if op.attr("scope") == Some(BarrierScope::Cluster.attr()) => {
                return Err("waits for a cluster, which SPIR-V lacks".into());
            }
            "barrier" => Subgroup::Barrier,
            "ballot" => Subgroup::Ballot {
                mask: self.format(op.result_type(0))?.wrap(u64::MAX),
            },
            "subui_extended" => {
                let format = self.format(op.operand_type(0))?;
                self.map(scalar::named("subi", format)?, operands, results[0])?;
                return self.map(scalar::comparison("ult", format), operands, results[1]);
            }
            _ => return self.map(self.float_operation(name)?, operands, results[0]),
        };
        self.push(Step::Meet(
            Collective::Subgroup(subgroup),
            self.exchange(operands, results),
        ));
        Ok(())
    }

    fn float_operation(&self, name: &str) -> Fallible<Operation> {
        let op = self.op;
        let mode = op.attr("roundingmode").and_then(RoundingMode::from_attr);
        let mode = mode.unwrap_or(RoundingMode::ToNearestEven);
        let from = self
            .format(op.operand_type(0))?
            .float
            .map_or_else(cannot_run, Ok)?;
        let to = self
            .format(op.result_type(0))?
            .float
            .map_or_else(cannot_run, Ok)?;
        Ok(match name {
            "convertf" => Operation::total(move |[a, ..]| to.round(from.decode(a), mode)),
            "flush_denormals" => Operation::total(move |[a, ..]| {
                let value = from.decode(a);
                if from.is_normal(a) || !value.is_finite() {
                    a
                } else {
                    from.encode(0_f64.copysign(value))
                }
            }),
            "maximumnumf" | "minimumnumf" => {
                let is_max = name == "maximumnumf";
                Operation::total(move |[a, b, _]| {
                    let [x, y] = [a, b].map(|bits| from.decode(bits));
                    if y.is_nan() || !x.is_nan() && x.total_cmp(&y).is_gt() == is_max {
                        a
                    } else {
                        b
                    }
                })
            }
            _ => match op.result_type(0).element_or_self().float_kind() {
                Some(FloatKind::F16) => rounded::<Half>(op.kind(), mode),
                Some(FloatKind::BF16) => rounded::<BFloat>(op.kind(), mode),
                Some(FloatKind::F32) => rounded::<Single>(op.kind(), mode),
                Some(FloatKind::F64) => rounded::<Double>(op.kind(), mode),
                _ => return cannot_run(),
            },
        })
    }
}
