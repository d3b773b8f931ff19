//! The greedy driver: erases dead ops, folds and applies patterns until nothing changes.
//!
//! The order of visits shows in the output, so it follows upstream's.

mod constants;
mod regions;

use constants::ConstantPool;
use regions::simplify_regions;
use spv_ir::{Change, IdMap, Ir, Op, OpKind, OpRef, Rewrite, Traits};

use crate::edges::has_several_blocks;
use crate::fold::{Outcome, try_fold};

/// How the driver runs. Start from [`Greedy::with`] or [`Greedy::CANONICALIZE`].
#[derive(Clone, Copy)]
pub struct Greedy<'a> {
    /// Each with the op that it applies to, in the order tried.
    pub patterns: &'a [(OpKind, Rewrite)],
    /// Whether the patterns that ops declare apply too.
    pub canonicalize: bool,
    /// Whether each round starts with the first op, and not the last.
    pub top_down: bool,
    /// Whether ops are folded, and equal constants merged at the start of their function.
    pub fold: bool,
    /// Whether unreachable blocks and dead arguments go.
    pub simplify_regions: bool,
    /// How often all ops may be visited.
    pub max_rounds: usize,
    /// How many patterns may apply in one round.
    pub max_rewrites: usize,
}

impl<'a> Greedy<'a> {
    /// What `--canonicalize` does by default.
    pub const CANONICALIZE: Self = Self {
        canonicalize: true,
        top_down: true,
        ..Self::with(&[])
    };

    /// Folds, and applies `patterns` but none that ops declare.
    pub const fn with(patterns: &'a [(OpKind, Rewrite)]) -> Self {
        Self {
            patterns,
            canonicalize: false,
            top_down: false,
            fold: true,
            simplify_regions: true,
            max_rounds: 10,
            max_rewrites: usize::MAX,
        }
    }

    /// Rewrites the ops within `root`, and returns whether they stopped changing.
    pub fn run(&self, ir: &mut Ir, root: Op) -> bool {
        self.run_with(ir, root, |_, _| None)
    }

    /// As [`Self::run`], with one more pattern, which is tried last, on every op, and may have state.
    pub fn run_with(
        &self,
        ir: &mut Ir,
        root: Op,
        mut pattern: impl FnMut(&mut Ir, Op) -> Option<()>,
    ) -> bool {
        let mut driver = Driver {
            config: self,
            root,
            stack: Vec::new(),
            queued: IdMap::default(),
            changes: Vec::new(),
        };
        driver.converge(ir, root, &mut pattern)
    }
}

struct Driver<'a> {
    config: &'a Greedy<'a>,
    root: Op,
    stack: Vec<Op>,
    queued: IdMap<Op, bool>,
    changes: Vec<Change>,
}

impl Driver<'_> {
    /// Finishes each isolated op before the next, while it is in the cache, and then the ops around them.
    fn converge(
        &mut self,
        ir: &mut Ir,
        root: Op,
        pattern: &mut impl FnMut(&mut Ir, Op) -> Option<()>,
    ) -> bool {
        let is_table = ir.op(root).has(Traits::SYMBOL_TABLE);
        let mut converged = true;
        if is_table {
            let isolated = ir.op(root).children().filter(|op| op.has(Traits::ISOLATED));
            for op in Vec::from_iter(isolated.map(|op| op.id)) {
                converged &= self.converge(ir, op, pattern);
            }
        }
        self.root = root;
        for _ in 0..self.config.max_rounds {
            let has_branches = self.fill(ir, is_table);
            ir.record_changes(true);
            let mut changed = self.drain(ir, pattern);
            ir.record_changes(false);
            if self.config.simplify_regions && has_branches {
                changed |= simplify_regions(ir, root);
            }
            if !changed {
                return converged;
            }
        }
        false
    }

    /// Queues every op, and returns whether any region has several blocks.
    fn fill(&mut self, ir: &mut Ir, skip_isolated: bool) -> bool {
        let mut survey = Survey {
            top_down: self.config.top_down,
            ops: &mut self.stack,
            constants: Vec::new(),
            has_branches: false,
        };
        survey.within(ir.op(self.root), skip_isolated);
        let Survey {
            constants,
            has_branches,
            ..
        } = survey;
        for &op in &self.stack {
            self.queued.set(op, true);
        }
        if self.config.top_down {
            self.stack.reverse();
        }
        if self.config.fold {
            let mut pool = ConstantPool::with_capacity(constants.len());
            for constant in constants {
                pool.adopt(ir, constant);
            }
        }
        has_branches
    }

    fn drain(&mut self, ir: &mut Ir, pattern: &mut impl FnMut(&mut Ir, Op) -> Option<()>) -> bool {
        let mut changed = false;
        let mut rewrites = 0;
        while let Some(op) = self.stack.pop() {
            self.queued.set(op, false);
            if ir.op(op).is_erased() || rewrites >= self.config.max_rewrites {
                continue;
            }
            if !self.simplify(ir, op) {
                if self.rewrite(ir, op, pattern).is_none() {
                    continue;
                }
                rewrites += 1;
            }
            changed = true;
            self.queue_changes(ir);
        }
        changed
    }

    /// Erases `op` if it is dead, or folds it.
    #[inline]
    fn simplify(&self, ir: &mut Ir, op: Op) -> bool {
        if ir.op(op).is_unused() && ir.op(op).is_removable() {
            ir.erase(op);
            return true;
        }
        if !self.config.fold {
            return false;
        }
        match try_fold(ir, op) {
            Outcome::Unchanged => return false,
            Outcome::Updated => {}
            Outcome::Replacements(values) => ir.replace_op(op, &values),
        }
        true
    }

    #[inline]
    fn rewrite(
        &self,
        ir: &mut Ir,
        op: Op,
        last: &mut impl FnMut(&mut Ir, Op) -> Option<()>,
    ) -> Option<()> {
        let kind = ir.op(op).kind();
        let declared = if self.config.canonicalize {
            kind.patterns
        } else {
            &[]
        };
        let given = self
            .config
            .patterns
            .iter()
            .filter(|pattern| pattern.0 == kind)
            .map(|pattern| &pattern.1);
        ir.build_at(op);
        given
            .chain(declared)
            .find_map(|pattern| pattern(ir, op))
            .or_else(|| last(ir, op))
    }

    fn queue_changes(&mut self, ir: &mut Ir) {
        let mut changes = std::mem::take(&mut self.changes);
        ir.take_changes(&mut changes);
        for &change in &changes {
            match change {
                Change::Touched(op) => self.queue(ir.op(op)),
                // With one use or none left, the definition may be dead, or may now merge into its user.
                Change::Released(value) if !ir.is_used(value) || ir.has_one_use(value) => {
                    if let Some(def) = ir.def(value) {
                        self.queue(def);
                    }
                }
                Change::Released(_) => {}
            }
        }
        self.changes = changes;
    }

    /// Queues `op` alone. The next round sees what its change means for the ops around it: queueing those now
    /// would scan a large region again for each small change in it.
    fn queue(&mut self, op: OpRef) {
        if !op.is_erased()
            && op.id != self.root
            && op.block().is_some()
            && !op.parent().is_some_and(|parent| parent.has(Traits::SEALED))
            && !self.queued.set(op.id, true)
        {
            self.stack.push(op.id);
        }
    }
}

/// What a round starts from.
struct Survey<'a> {
    /// Whether an op is listed before the ops within it, and not after.
    top_down: bool,
    ops: &'a mut Vec<Op>,
    constants: Vec<Op>,
    /// Whether any region has several blocks.
    has_branches: bool,
}

impl Survey<'_> {
    /// Lists the ops within `parent`, but none within an op that is sealed.
    fn within(&mut self, parent: OpRef, skip_isolated: bool) {
        let ir = parent.ir;
        self.note_branches(parent);
        for &region in parent.regions() {
            for block in ir.blocks(region) {
                for op in ir.ops(block) {
                    if op.regions().is_empty() || skip_isolated && op.has(Traits::ISOLATED) {
                        self.list(op);
                    } else {
                        self.with_regions(op);
                    }
                }
            }
        }
    }

    fn with_regions(&mut self, op: OpRef) {
        if self.top_down {
            self.list(op);
        }
        if op.has(Traits::SEALED) {
            self.note_branches(op);
        } else {
            self.within(op, false);
        }
        if !self.top_down {
            self.list(op);
        }
    }

    fn note_branches(&mut self, op: OpRef) {
        let branches = |&region| has_several_blocks(op.ir, region);
        self.has_branches |= op.regions().iter().any(branches);
    }

    #[inline(always)]
    fn list(&mut self, op: OpRef) {
        if op.has(Traits::CONSTANT) {
            self.constants.push(op.id);
        }
        self.ops.push(op.id);
    }
}
