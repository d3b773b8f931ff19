//! Running a pipeline.

use spv_ir::verify::verify;
use spv_ir::{Diagnostic, Error, Ir, Op, OpKind, OpRef, Position, Result, Traits, Walk};

use super::{Pipeline, Step};
use crate::{Pass, PassContext};

/// Watches each run of a pass, to print the IR or to time it.
pub trait Observer {
    /// Called when `pass` is about to run on `op`.
    fn before(&mut self, pass: &Pass, op: OpRef);
    /// After a failure the IR may not verify.
    fn after(&mut self, pass: &Pass, op: OpRef, succeeded: bool);
}

/// How pipelines are run, and what their passes had to say.
#[derive(Default)]
pub struct Runner<'a> {
    /// Skips the verification after each pass.
    pub skip_verification: bool,
    /// Watches each pass. With one, no passes run side by side.
    pub observer: Option<&'a mut dyn Observer>,
    /// The diagnostics that did not fail a pass.
    pub diagnostics: Vec<Diagnostic>,
    /// What the passes that report have written.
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
                let anchors = find_anchors(ir.op(op), *anchor);
                let run_all = |found| {
                    passes
                        .iter()
                        .try_for_each(|pass| self.pass(pass, ir, found))
                };
                Error::collect(anchors.into_iter().map(run_all))
            }
        }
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
        let mut result = self.apply(pass, ir, op);
        // An observer may print the IR, which needs it verified.
        let is_trusted = pass.is_trusted && self.observer.is_none() && !cfg!(debug_assertions);
        if result.is_ok() && !self.skip_verification && !is_trusted {
            result = verify(ir.op(op));
        }
        if let Some(observer) = &mut self.observer {
            observer.after(pass, ir.op(op), result.is_ok());
        }
        result
    }

    fn apply(&mut self, pass: &Pass, ir: &mut Ir, op: Op) -> Result {
        let _owner = ir.own_constants();
        ir.set_position(Position::Detached);
        ir.set_current_loc(ir.op(op).loc());
        let mut cx = PassContext {
            ir,
            options: &pass.options,
            diagnostics: &mut self.diagnostics,
            report: &mut self.report,
        };
        pass.apply(&mut cx, op)
    }
}

/// The outermost ops of kind `anchor`, among `root` and the ops within it.
fn find_anchors(root: OpRef, anchor: OpKind) -> Vec<Op> {
    let mut anchors = Vec::new();
    root.walk(&mut |op| {
        if op.is(anchor) {
            anchors.push(op.id);
            return Walk::Skip;
        }
        // An op that a pass runs on is a symbol, so it stands only in symbol tables.
        let may_hold = op.id == root.id || op.has(Traits::SYMBOL_TABLE.with(Traits::UNREGISTERED));
        if may_hold { Walk::Descend } else { Walk::Skip }
    });
    anchors
}
