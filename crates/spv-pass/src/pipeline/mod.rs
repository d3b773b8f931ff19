//! Pipelines: passes in order, nested under the ops that they run on.

mod parse;
mod partition;
mod run;

use std::fmt;

pub use run::{Observer, Runner};
use spv_ir::{OpKind, OpRef, Traits};

use crate::Pass;

/// Passes in order, and pipelines for the ops within.
#[derive(Clone, Default)]
pub struct Pipeline {
    /// The name of the op that it runs on; `None` for any op.
    anchor: Option<String>,
    steps: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    Pass(Pass),
    /// Runs on each matching op directly within.
    Nested(Pipeline),
    /// Consecutive passes that all run on one kind of op, wherever it is.
    Anchored(OpKind, Vec<Pass>),
}

impl Step {
    fn for_each_pass(&self, visit: &mut dyn FnMut(&Pass)) {
        match self {
            Self::Pass(pass) => visit(pass),
            Self::Nested(inner) => {
                for step in &inner.steps {
                    step.for_each_pass(visit);
                }
            }
            Self::Anchored(_, passes) => passes.iter().for_each(visit),
        }
    }
}

impl Pipeline {
    /// Whether it has no step.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether it runs on `child`, if it is nested in a pipeline for the op around that.
    fn runs_on(&self, child: OpRef) -> bool {
        self.anchor
            .as_ref()
            .map_or(child.has(Traits::ISOLATED), |anchor| {
                child.kind().name() == anchor
            })
    }

    /// Adds `pass` at the end.
    pub fn push(&mut self, pass: Pass) {
        match (pass.def.anchor, self.steps.last_mut()) {
            (Some(anchor), Some(Step::Anchored(last, passes))) if anchor == *last => {
                passes.push(pass)
            }
            (Some(anchor), _) => self.steps.push(Step::Anchored(anchor, vec![pass])),
            (None, _) => self.steps.push(Step::Pass(pass)),
        }
    }

    /// Adds `inner`, to run on each op named `anchor` directly within this pipeline's op.
    pub fn nest(&mut self, anchor: &str, inner: Pipeline) {
        self.steps.push(Step::Nested(Pipeline {
            anchor: Some(anchor.into()),
            ..inner
        }));
    }

    /// Adds the steps of `later`.
    pub fn append(&mut self, later: Pipeline) {
        self.steps.extend(later.steps);
    }

    /// Visits each pass, those of nested pipelines included.
    pub fn for_each_pass(&mut self, visit: &mut impl FnMut(&mut Pass)) {
        for step in &mut self.steps {
            match step {
                Step::Pass(pass) => visit(pass),
                Step::Nested(inner) => inner.for_each_pass(visit),
                Step::Anchored(_, passes) => passes.iter_mut().for_each(&mut *visit),
            }
        }
    }

    /// This pipeline, of whose passes only the last is followed by the verifier. It suits a fixed list of passes that
    /// are known to work together.
    pub fn verified_at_end(mut self) -> Self {
        let mut remaining = 0;
        self.for_each_pass(&mut |_| remaining += 1);
        self.for_each_pass(&mut |pass| {
            remaining -= 1;
            pass.is_trusted = remaining > 0;
        });
        self
    }

    /// This pipeline, to run only on ops named `anchor`.
    pub fn anchored_on(self, anchor: &str) -> Self {
        Self {
            anchor: Some(anchor.into()),
            ..self
        }
    }
}

/// The text that [`Pipeline::parse`] reads.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let steps = self.steps.iter().flat_map(|step| match step {
            Step::Pass(pass) => vec![pass.to_string()],
            Step::Nested(inner) => vec![inner.to_string()],
            Step::Anchored(_, passes) => passes.iter().map(Pass::to_string).collect(),
        });
        write!(
            f,
            "{}({})",
            self.anchor.as_deref().unwrap_or("any"),
            Vec::from_iter(steps).join(",")
        )
    }
}
