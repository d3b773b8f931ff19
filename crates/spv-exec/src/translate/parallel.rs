//! The loops whose rounds may run in any order. Here they run in the order of their counters.

use spv_source::memref::AtomicKind;
use spv_source::tensor::SliceOp;
use spv_source::{affine, scf};

use super::Translator;
use super::control::Counter;
use crate::code::Reg;
use crate::scalar;
use crate::value::Fallible;

impl Translator<'_, '_> {
    /// The counters of the op's body, each with its lower bound, its upper bound and its step.
    pub(super) fn counters(&mut self, ranges: Vec<[Reg; 3]>) -> Fallible<Vec<Counter>> {
        let format = self.index_format();
        let variables = self.arguments(self.op.region(0))?;
        let counter = |(variable, [lower, upper, step]): (Reg, [Reg; 3])| Counter {
            variable,
            lower,
            upper,
            step,
            format,
            signed: true,
        };
        Ok(variables.into_iter().zip(ranges).map(counter).collect())
    }

    pub(super) fn forall(&mut self, results: &[Reg]) -> Fallible {
        let op = self.op;
        let region = op.region(0);
        let bounds = scf::ForallBounds::of(self.op);
        let lower = self.mixed(&bounds.lower)?;
        let upper = self.mixed(&bounds.upper)?;
        let steps = self.mixed(&bounds.steps)?;
        let counters = self.counters(
            (0..steps.len())
                .map(|at| [lower[at], upper[at], steps[at]])
                .collect(),
        )?;

        // Each round sees the tensors as they were, and inserts into the results.
        let shared = &op.ir.args(scf::body(op, 0))[steps.len()..];
        let outputs = self.regs(&op.operands()[op.operands().len() - results.len()..])?;
        let arguments = self.regs(shared)?;
        self.assign(&arguments, &outputs)?;
        for ((output, &result), ty) in outputs.into_iter().zip(results).zip(op.result_types()) {
            self.copy_tensor(output, result, ty)?;
        }
        let mut insert = |this: &mut Self, _: &[Reg]| {
            for insert in this.op.children() {
                this.op = insert;
                let at = shared
                    .iter()
                    .position(|&tensor| Some(tensor) == SliceOp::new(insert).dest());
                let source = this.reg(SliceOp::new(insert).source())?;
                this.insert_slice(
                    source,
                    results[at.ok_or("inserts into a tensor that is not shared")?],
                )?;
            }
            Ok(())
        };
        self.count(&counters, &mut |this| this.region(region, &mut insert))
    }

    /// Repeats `body` for each point of `ranges`, whose indices it gets.
    pub(super) fn each_point(
        &mut self,
        ranges: &[Reg],
        body: &mut dyn FnMut(&mut Self, &[Reg]) -> Fallible,
    ) -> Fallible {
        let format = self.index_format();
        let [lower, step] = [0, 1].map(|number| self.index_constant(number));
        let counter = |&upper| Counter {
            variable: self.temporary(1),
            lower,
            upper,
            step,
            format,
            signed: true,
        };
        let counters = Vec::from_iter(ranges.iter().map(counter));
        let indices = Vec::from_iter(counters.iter().map(|counter| counter.variable));
        self.count(&counters, &mut |this| body(this, &indices))
    }

    pub(super) fn affine_parallel(&mut self, results: &[Reg]) -> Fallible {
        let op = self.op;
        let mut ranges = Vec::new();
        for dimension in affine::parallel_dimensions(op) {
            let lower = self.extremum("maxs", &dimension.lower)?;
            let upper = self.extremum("mins", &dimension.upper)?;
            ranges.push([lower, upper, self.index_constant(dimension.step)]);
        }
        let counters = self.counters(ranges)?;

        let kinds = affine::parallel_reductions(op);
        for ((kind, ty), &result) in kinds.iter().zip(op.result_types()).zip(results) {
            // A sum of nothing is +0.
            let start = if *kind == AtomicKind::AddF {
                self.constant(0)
            } else {
                self.neutral_element(kind.name(), ty)?
            };
            self.assign(&[result], &[start])?;
        }
        let mut reduce = |this: &mut Self, values: &[Reg]| {
            for (index, kind) in kinds.iter().enumerate() {
                let combine = scalar::named(kind.name(), this.format(op.result_type(index))?)?;
                this.map(combine, &[results[index], values[index]], results[index])?;
            }
            Ok(())
        };
        self.count(&counters, &mut |this| {
            this.region(op.region(0), &mut reduce)
        })
    }
}
