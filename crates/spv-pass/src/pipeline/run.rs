//! Running a pipeline.

use spv_ir::verify::verify;
use spv_ir::{Diagnostic, Error, Ir, Op, OpRef, Position, Result, Traits, Walk, parallel};

use super::{Pipeline, Step};
use crate::{Pass, PassContext};

/// How many ops go through their passes together. So few are still in the cache when the next pass comes.
const BATCH: usize = 64;

/// Watches each run of a pass, to print the IR or to time it.
pub trait Observer {
    fn before(&mut self, pass: &Pass, op: OpRef);
    /// After a failure the IR may not verify.
    fn after(&mut self, pass: &Pass, op: OpRef, succeeded: bool);
}

/// How pipelines are run, and what their passes had to say.
#[derive(Default)]
pub struct Runner<'a> {
    /// Skips the verification after each pass.
    pub skip_verification: bool,
    pub observer: Option<&'a mut dyn Observer>,
    /// The diagnostics that did not fail a pass.
    pub diagnostics: Vec<Diagnostic>,
    pub report: String,
}

impl Runner<'_> {
    /// Runs `pipeline` on `op`, which must be verified.
    pub fn run(&mut self, pipeline: &Pipeline, ir: &mut Ir, op: Op) -> Result {
        let name = ir.op(op).kind().name();
        if let Some(anchor) = pipeline.anchor.as_ref().filter(|anchor| *anchor != name) {
            return Err(ir
                .op(op)
                .plain_error(format!("can't run '{anchor}' pass manager on '{name}' op")));
        }
        let mut steps = &pipeline.steps[..];
        while let [step, ..] = steps {
            let done = match self.run_partitioned(steps, ir, op) {
                Some(outcome) => outcome?,
                None => self.step(step, ir, op).map(|()| 1)?,
            };
            steps = &steps[done..];
        }
        Ok(())
    }

    pub(super) fn step(&mut self, step: &Step, ir: &mut Ir, op: Op) -> Result {
        match step {
            Step::Pass(pass) => self.pass(pass, ir, op),
            Step::Nested(inner) => {
                let children = ir.op(op).children().filter(|&child| inner.runs_on(child));
                let children = Vec::from_iter(children.map(|child| child.id));
                Error::collect(children.into_iter().map(|child| self.run(inner, ir, child)))
            }
            Step::Anchored(anchor, passes) => {
                let mut anchors = Vec::new();
                ir.op(op).walk(&mut |inner| {
                    anchors.extend(inner.is(*anchor).then_some(inner.id));
                    // An op that a pass runs on is a symbol, so it stands only in symbol tables.
                    let may_hold = inner.id == op
                        || inner.has(Traits::SYMBOL_TABLE.with(Traits::UNREGISTERED));
                    if may_hold && !inner.is(*anchor) {
                        Walk::Descend
                    } else {
                        Walk::Skip
                    }
                });
                if self.observer.is_some()
                    || anchors.len() < 2
                    || !parallel::is_worthwhile(ir.op_count())
                {
                    let run_all = |found| {
                        passes
                            .iter()
                            .try_for_each(|pass| self.pass(pass, ir, found))
                    };
                    return Error::collect(anchors.into_iter().map(run_all));
                }
                Error::collect(
                    anchors
                        .chunks(BATCH)
                        .flat_map(|batch| self.batch(passes, ir, batch)),
                )
            }
        }
    }

    /// Runs each pass on all of `ops` before the next, so that they can be planned for and verified side by side.
    fn batch(&mut self, passes: &[Pass], ir: &mut Ir, ops: &[Op]) -> Vec<Result> {
        let mut outcomes = Vec::from_iter(ops.iter().map(|&op| (op, Ok(()), Vec::new())));
        for step in 0..=passes.len() {
            let plan = passes.get(step).and_then(|pass| pass.def.plan);
            let verifies = step > 0 && !self.skip_verification;
            let read = |(): &mut (), (op, result, _): &(Op, Result, _)| {
                result
                    .clone()
                    .and_then(|()| if verifies { verify(ir.op(*op)) } else { Ok(()) })?;
                plan.map(|plan| plan(ir.op(*op))).transpose()
            };
            // A planned edit mostly leaves the inside of its op alone, and then there is little to verify.
            let is_light = plan.is_none() && (!verifies || passes[step - 1].def.plan.is_some());
            let edits = parallel::map(
                &outcomes,
                if is_light { 0 } else { ir.op_count() },
                || (),
                read,
            );
            for ((op, result, diagnostics), edit) in outcomes.iter_mut().zip(edits) {
                *result = edit.and_then(|edit| match (edit, passes.get(step)) {
                    (Some(edit), _) => {
                        edit(ir);
                        Ok(())
                    }
                    (None, Some(pass)) => apply(pass, ir, *op, diagnostics, &mut self.report),
                    (None, None) => Ok(()),
                });
            }
        }
        let finish = |(_, result, diagnostics)| {
            self.diagnostics.extend::<Vec<_>>(diagnostics);
            result
        };
        outcomes.into_iter().map(finish).collect()
    }

    fn pass(&mut self, pass: &Pass, ir: &mut Ir, op: Op) -> Result {
        if !ir.op(op).has(Traits::ISOLATED) {
            return Err(ir.op(op).error(
                "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'",
            ));
        }
        if let Some(observer) = &mut self.observer {
            observer.before(pass, ir.op(op));
        }
        let mut result = apply(pass, ir, op, &mut self.diagnostics, &mut self.report);
        if result.is_ok() && !self.skip_verification {
            result = verify(ir.op(op));
        }
        if let Some(observer) = &mut self.observer {
            observer.after(pass, ir.op(op), result.is_ok());
        }
        result
    }
}

fn apply(
    pass: &Pass,
    ir: &mut Ir,
    op: Op,
    diagnostics: &mut Vec<Diagnostic>,
    report: &mut String,
) -> Result {
    let _owner = ir.own_constants();
    ir.set_position(Position::Detached);
    ir.set_current_loc(ir.op(op).loc());
    (pass.def.run)(
        &mut PassContext {
            ir,
            options: &pass.options,
            diagnostics,
            report,
        },
        op,
    )
}
