//! Taking the modules of a large file through several steps a few at a time, and side by side.
//!
//! A group of modules is copied into a copy of the top-level op, where it stays in the processor's cache from one step
//! to the next. The originals are replaced only once all groups are through. If a step has anything to say, they go
//! through the steps themselves instead, so that it is said in the usual order.

use std::ops::ControlFlow;

use spv_ir::verify::verify;
use spv_ir::{Ir, Op, OpRef, Position, Result, Traits, parallel};

use super::{Runner, Step};

/// A pass learns about its target anew for each group, so a group is several of the usual pieces.
const PIECES_PER_GROUP: usize = 3;

/// The copies of a group of modules.
struct Group {
    top: Op,
    /// Each original, and its copy.
    modules: Vec<(Op, Op)>,
}

/// An op that goes before the module `original`, or takes its place.
struct Made {
    op: Op,
    original: Op,
    replaces: bool,
}

impl Runner<'_> {
    /// Runs the first of `steps`, and those after it that keep to modules too, and says how many that were.
    /// Returns `None`, with `top` unchanged, if they are to run in the usual way.
    pub(super) fn run_apart(&self, steps: &[Step], ir: &mut Ir, top: Op) -> Option<Result<usize>> {
        let starts_well = |step| is_module_by_module(step, ir.op(top));
        if !steps.first().is_some_and(starts_well)
            || ir.op(top).block().is_some()
            || self.observer.is_some()
            || !parallel::is_large(ir)
        {
            return None;
        }
        let (modules, others): (Vec<_>, Vec<_>) = ir.op(top).children().partition(|&child| is_module(child));
        let count = steps.iter().take_while(|step| keeps_to_modules(step, ir.op(top), &others)).count();
        let modules = Vec::from_iter(modules.iter().map(|module| module.id));
        let groups = Vec::from_iter(parallel::pieces(&modules, ir.op_count() / PIECES_PER_GROUP));
        if count < 2 || groups.len() < 2 {
            return None;
        }

        let (skip_verification, mut made) = (self.skip_verification, Vec::new());
        let run = |(): &mut (), scratch: &mut Ir, group: Group| {
            let mut runner = Runner { skip_verification, ..Runner::default() };
            steps[..count].iter().try_for_each(|step| runner.step(step, scratch, group.top)).ok()?;
            (runner.diagnostics.is_empty() && runner.report.is_empty()).then_some(group)
        };
        let copy = |ir: &Ir, scratch: &mut Ir, modules: &[Op]| Group::copy(ir.op(top), modules, scratch);
        let take = |ir: &mut Ir, scratch: &Ir, group: Option<Group>| {
            let taken = group.and_then(|group| group.bring_back(scratch, ir, &mut made));
            taken.map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        if parallel::in_scratch(ir, &groups, || (), copy, run, take).is_some() {
            return None;
        }
        for Made { op, original, replaces } in made {
            ir.move_op(op, Position::Before(original));
            if replaces {
                // Nothing outside a module uses its values, so they need not be erased one by one.
                ir.move_op(original, Position::Detached);
            }
        }
        Some(if skip_verification { Ok(count) } else { verify(ir.op(top)).map(|()| count) })
    }
}

fn is_module(op: OpRef) -> bool {
    op.has(Traits::ISOLATED) && op.has(Traits::SYMBOL_TABLE) && op.operands().is_empty() && op.results().len() == 0
}

fn is_module_by_module(step: &Step, top: OpRef) -> bool {
    matches!(step, Step::Anchored(anchor, passes) if top.is(*anchor) && passes.iter().all(|pass| pass.def.is_module_by_module))
}

/// Whether `step` leaves alone both `top` and the `others` in it, which are no modules.
fn keeps_to_modules(step: &Step, top: OpRef, others: &[OpRef]) -> bool {
    match step {
        Step::Anchored(anchor, _) if !top.is(*anchor) => {
            others.iter().all(|other| !other.is(*anchor) && !other.has(Traits::SYMBOL_TABLE.with(Traits::UNREGISTERED)))
        }
        Step::Nested(inner) if let Some(anchor) = &inner.anchor => {
            others.iter().all(|other| other.kind().name() != anchor)
        }
        _ => is_module_by_module(step, top),
    }
}

impl Group {
    fn copy(top: OpRef, modules: &[Op], scratch: &mut Ir) -> Self {
        scratch.set_current_loc(top.loc());
        let copy = scratch.create_op(top.kind(), &[], &[], &top.attrs());
        let body = scratch.add_block_to(copy, 0, &[]);
        scratch.set_position(Position::End(body));
        Self { top: copy, modules: modules.iter().map(|&module| (module, scratch.import(top.ir, module))).collect() }
    }

    /// Copies what is new or changed to `ir`, into no block.
    /// It fails if a module is gone, or something follows the last.
    fn bring_back(self, scratch: &Ir, ir: &mut Ir, made: &mut Vec<Made>) -> Option<()> {
        let mut modules = self.modules.into_iter().peekable();
        for child in scratch.op(self.top).children() {
            let &(original, copy) = modules.peek()?;
            let replaces = modules.next_if(|_| child.id == copy).is_some();
            if !replaces || !scratch.is_as_imported(copy, ir.op(original)) {
                let op = ir.at(Position::Detached, |ir| ir.import(scratch, child.id));
                made.push(Made { op, original, replaces });
            }
        }
        modules.next().is_none().then_some(())
    }
}
