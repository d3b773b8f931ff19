//! The one way in which passes run side by side: on partitions of a large module.
//!
//! A few of its functions or modules are copied into a partition, where they stay in the processor's cache from one
//! step to the next. The originals are replaced only once all partitions are through. If a step has anything to say,
//! they go through the steps themselves instead, so that it is said in the usual order.

use std::ops::ControlFlow;

use spv_ir::verify::verify;
use spv_ir::{Ir, Op, OpRef, Position, Result, Traits, builtin, parallel};

use super::{Pipeline, Runner, Step};
use crate::{Pass, Scope};

/// Copying ops there and back takes about as long as one light pass.
const MIN_PASSES: usize = 3;

/// A pass learns about its target anew for each group, so the smallest module that is split has only so many.
const FEWEST_GROUPS: usize = 11;

/// The copies of some neighbours.
struct Group {
    /// The partition of the op that the steps run on, and of the one that holds the copies.
    top: Op,
    holder: Op,
    /// Each copy, and its original. The ids ascend.
    members: Vec<(Op, Op)>,
}

impl Runner<'_> {
    /// Runs as many of the first `steps` as can be run on groups, and says how many that were.
    /// Returns `None`, with `top` unchanged, if the first is to run in the usual way.
    pub(super) fn run_partitioned(
        &mut self,
        steps: &[Step],
        ir: &mut Ir,
        top: Op,
    ) -> Option<Result<usize>> {
        if self.observer.is_some() || !parallel::is_large(ir) {
            return None;
        }
        let path = path_to_holder(ir.op(top))?;
        let steps = &steps[..steps.iter().take_while(|step| step.splits(&path)).count()];
        let holder = *path.last()?;
        let body = holder.entry(0)?;
        let groups = groups(holder, steps)?;
        let holder = holder.id;

        let skip_verification = self.skip_verification;
        let depth = path.len();
        let mut replacements = Vec::new();
        let copy = |ir: &Ir, scratch: &mut Ir, members: &[Op]| {
            Group::copy(ir.op(holder), depth, members, scratch)
        };
        let run = |scratch: &mut Ir, group: Group| {
            let mut runner = Runner {
                skip_verification,
                ..Runner::default()
            };
            steps
                .iter()
                .try_for_each(|step| runner.step(step, scratch, group.top))
                .ok()?;
            (runner.diagnostics.is_empty() && runner.report.is_empty()).then_some(group)
        };
        let take = |ir: &mut Ir, scratch: &Ir, group: Option<Group>| {
            let Some(group) = group else {
                return ControlFlow::Break(());
            };
            group.bring_back(scratch, ir, &mut replacements);
            ControlFlow::Continue(())
        };
        let groups = Vec::from_iter(groups.iter().map(Vec::as_slice));
        let outcome = if parallel::in_scratch(ir, &groups, copy, run, take).is_some() {
            steps.iter().try_for_each(|step| self.step(step, ir, top))
        } else {
            // Nothing outside an original uses its values, so they need not be erased one by one.
            for original in groups.concat() {
                ir.move_op(original, Position::Detached);
            }
            for op in replacements {
                ir.move_op(op, Position::End(body));
            }
            if skip_verification {
                Ok(())
            } else {
                verify(ir.op(top))
            }
        };
        Some(outcome.map(|()| steps.len()))
    }
}

fn is_module(op: OpRef) -> bool {
    let has_one_block = matches!(*op.regions(), [region] if op.ir.only_block(region).is_some());
    op.has(Traits::SYMBOL_TABLE) && has_one_block && stands_alone(op)
}

/// Whether no value ties `op`, or an op in it, to its neighbours.
fn stands_alone(op: OpRef) -> bool {
    op.operands().is_empty()
        && op.results().len() == 0
        && (op.has(Traits::ISOLATED) || op.regions().is_empty())
}

/// `top`, and then the module within for as long as there is nothing else. The ops in the last one form the groups.
fn path_to_holder<'a>(top: OpRef<'a>) -> Option<Vec<OpRef<'a>>> {
    let can_be_copied = [top]
        .into_iter()
        .chain(top.ancestors())
        .all(|op| is_module(op) && !op.is_partition());
    let only_module = |op: &OpRef<'a>| {
        op.children()
            .next()
            .filter(|&child| child.next().is_none() && is_module(child))
    };
    can_be_copied.then(|| std::iter::successors(Some(top), only_module).collect())
}

/// The ops in `holder` in several groups, if `steps` have enough work with them.
fn groups(holder: OpRef, steps: &[Step]) -> Option<Vec<Vec<Op>>> {
    // A pass on whole modules, such as a conversion, is worth the copying by itself.
    let mut work = 0;
    for step in steps {
        step.for_each_pass(&mut |pass| {
            work += if pass.def.scope == Scope::Module {
                MIN_PASSES
            } else {
                1
            }
        });
    }
    if work < MIN_PASSES
        || holder.children().nth(1).is_none()
        || !holder.children().all(stands_alone)
    {
        return None;
    }
    let mut groups = Vec::new();
    let mut ops = 0;
    let mut full_at = 0;
    for child in holder.children() {
        if ops >= full_at {
            groups.push(Vec::new());
            full_at = ops + parallel::min_ops() / FEWEST_GROUPS;
        }
        groups.last_mut()?.push(child.id);
        child.for_each(|_| ops += 1);
    }
    (groups.len() > 1 && ops >= parallel::min_ops()).then_some(groups)
}

impl Step {
    /// Whether running it on the first of `path` comes to the same as running it on a partition for each group.
    fn splits(&self, path: &[OpRef]) -> bool {
        let is_fine = |pass: &Pass, at: usize| match pass.def.scope {
            Scope::Function => true,
            Scope::Module => at + 1 == path.len() && path[at].is(builtin::Module),
            Scope::Whole => false,
        };
        match (self, path) {
            (Self::Pass(pass), _) => is_fine(pass, 0),
            (Self::Anchored(anchor, passes), _) => {
                match path.iter().position(|op| op.is(*anchor)) {
                    Some(at) => passes.iter().all(|pass| is_fine(pass, at)),
                    None => anchor.has(Traits::SYMBOL_TABLE) || self.keeps_to_functions(),
                }
            }
            (Self::Nested(inner), &[holder]) => {
                self.keeps_to_functions()
                    || holder
                        .children()
                        .filter(|&op| inner.runs_on(op))
                        .all(is_module)
            }
            (Self::Nested(inner), _) => !inner.runs_on(path[1]) || inner.splits(&path[1..]),
        }
    }

    fn keeps_to_functions(&self) -> bool {
        let mut keeps = true;
        self.for_each_pass(&mut |pass| keeps &= pass.def.scope == Scope::Function);
        keeps
    }
}

impl Pipeline {
    fn splits(&self, path: &[OpRef]) -> bool {
        self.steps.iter().all(|step| step.splits(path))
    }
}

impl Group {
    /// The steps run on the op that is number `depth` on the way up from `holder`, which is number 1.
    fn copy(holder: OpRef, depth: usize, members: &[Op], scratch: &mut Ir) -> Self {
        let partitions = scratch.partition(holder);
        let members = members
            .iter()
            .map(|&member| (scratch.import(holder.ir, member), member))
            .collect();
        Self {
            top: partitions[partitions.len() - depth],
            holder: partitions[partitions.len() - 1],
            members,
        }
    }

    /// Lists the ops of `ir` that take the place of the originals. What is new or changed is copied there, into no block.
    fn bring_back(self, scratch: &Ir, ir: &mut Ir, outcome: &mut Vec<Op>) {
        for child in scratch.op(self.holder).children() {
            let original = self
                .members
                .binary_search_by_key(&child.id, |member| member.0)
                .map(|at| self.members[at].1);
            let unchanged = original
                .ok()
                .filter(|&original| scratch.is_as_imported(child.id, ir.op(original)));
            outcome.push(
                unchanged.unwrap_or_else(|| {
                    ir.at(Position::Detached, |ir| ir.import(scratch, child.id))
                }),
            );
        }
    }
}
