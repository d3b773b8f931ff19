//! `--inline`: replaces calls by the bodies of their callees, from the leaves of the call graph upward.

use spv_ir::{
    Block, CloneMap, Diagnostic, Error, IdMap, Ir, Loc, LocKind, Op, OpRef, Position, Result,
    Severity, SymbolTables, Traits, Values, Walk, ensure,
};

use super::symbol_dce::erase_dead_symbols;
use crate::{OptionDef, PassContext, PassDef, Pipeline, Registry, Runner};

pub static PASS: PassDef = PassDef::new(
    "inline",
    "Replace calls by the bodies of their callees",
    run,
)
.options(&[
    OptionDef::text(
        "default-pipeline",
        "canonicalize",
        "The general passes that simplify each function",
    ),
    OptionDef::list(
        "op-pipelines",
        "Other passes for some kinds of function, as in func.func(cse)",
    ),
    OptionDef::int(
        "max-iterations",
        "4",
        "How often a function is simplified and inlined into",
    ),
    OptionDef::int(
        "inlining-threshold",
        "-1",
        "The largest callee, in percent of its caller's ops; -1 is no limit",
    ),
    OptionDef::int(
        "max-copied-ops",
        "2097152",
        "How many ops may be copied, besides 16 times those of the input",
    ),
]);

/// Thirty functions that each call the next twice would fill the memory, so only `max-copied-ops` ops are copied, and
/// this many times what the input has.
const GROWTH: usize = 16;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    ensure!(
        ir.op(root),
        ir.op(root).has(Traits::SYMBOL_TABLE),
        " was scheduled to run under the inliner, but does not define a symbol table"
    );
    let registry = Registry(&[super::PASSES]);
    let invalid = |problem| Error::new(Loc::UNKNOWN, format!("inline: {problem}"));
    let default =
        Pipeline::parse_steps(cx.options.text("default-pipeline"), registry).map_err(invalid)?;
    let mut by_kind = Vec::new();
    for text in cx.options.list("op-pipelines") {
        by_kind.push((
            text.split('(').next().unwrap_or_default().trim(),
            Pipeline::parse(text, registry).map_err(invalid)?,
        ));
    }

    let threshold = usize::try_from(cx.options.int("inlining-threshold")).ok();
    let budget = usize::try_from(cx.options.int("max-copied-ops"))
        .unwrap_or(usize::MAX)
        .saturating_add(GROWTH * ir.op_count());
    let mut inliner = Inliner {
        tables: SymbolTables::default(),
        summaries: IdMap::default(),
        threshold,
        budget,
        refused: None,
    };
    let mut runner = Runner {
        skip_verification: true,
        ..Runner::default()
    };
    for function in inliner.callees_first(ir.op(root)) {
        let special = by_kind
            .iter()
            .find(|(kind, _)| *kind == ir.op(function).kind().name());
        for _ in 0..cx.options.int("max-iterations").max(1) {
            runner.run(
                special.map_or(&default, |(_, pipeline)| pipeline),
                ir,
                function,
            )?;
            if !inliner.inline_calls_in(ir, function) {
                break;
            }
        }
        inliner.summaries.set(function, None);
    }
    let warning = |loc| {
        Diagnostic::new(
            Severity::Warning,
            loc,
            format!("inlining stopped at its limit of {budget} copied ops"),
        )
    };
    cx.diagnostics.extend(
        runner
            .diagnostics
            .into_iter()
            .chain(inliner.refused.map(warning)),
    );
    // If an unknown op hides which functions are used, they all stay.
    erase_dead_symbols(ir, root, is_definition).or(Ok(()))
}

fn is_definition(op: OpRef) -> bool {
    op.has(Traits::FUNCTION) && op.entry(0).is_some()
}

fn size(function: OpRef) -> usize {
    let mut count = 0;
    function.for_each(|_| count += 1);
    count - 1
}

/// The calls among `op` and the ops within it, but for those of nested functions.
fn calls_in(op: OpRef) -> Vec<Op> {
    let mut calls = Vec::new();
    op.walk(&mut |inner| {
        if inner.has(Traits::CALL) {
            calls.push(inner.id);
        }
        if inner.id != op.id && inner.has(Traits::ISOLATED) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    calls
}

/// What is asked of a callee at each call.
#[derive(Clone, Copy)]
struct Summary {
    size: usize,
    is_inlinable: bool,
    has_calls: bool,
}

struct Inliner {
    tables: SymbolTables,
    summaries: IdMap<Op, Option<Summary>>,
    threshold: Option<usize>,
    budget: usize,
    /// The first call that the budget did not cover.
    refused: Option<Loc>,
}

impl Inliner {
    fn callee(&mut self, call: OpRef) -> Option<Op> {
        Some(
            self.tables
                .lookup(call, call.attr("callee")?)
                .filter(|&callee| is_definition(callee))?
                .id,
        )
    }

    fn calls(&mut self, caller: OpRef, callee: Op) -> bool {
        calls_in(caller)
            .into_iter()
            .any(|call| self.callee(caller.ir.op(call)) == Some(callee))
    }

    /// The functions within `root`, each after those that it refers to, but for cycles.
    fn callees_first(&mut self, root: OpRef) -> Vec<Op> {
        let mut stack = Vec::from_iter(
            root.find_all(is_definition)
                .into_iter()
                .rev()
                .map(|function| (function, false)),
        );
        let mut order = Vec::new();
        let mut seen = IdMap::<Op, bool>::default();
        while let Some((function, is_expanded)) = stack.pop() {
            if is_expanded {
                order.push(function);
            } else if !seen.set(function, true) {
                stack.push((function, true));
                root.ir.op(function).symbol_uses(|user, reference| {
                    let target = self
                        .tables
                        .lookup(user, reference)
                        .filter(|&target| is_definition(target));
                    stack.extend(target.map(|target| (target.id, false)));
                });
            }
        }
        order
    }

    fn summary(&mut self, function: OpRef) -> Summary {
        if let Some(known) = self.summaries.get(function.id) {
            return known;
        }
        let may_inline =
            |op: OpRef| !op.has(Traits::UNREGISTERED) && (op.kind().dialect().may_inline)(op);
        let is_inlinable = function.attr("no_inline").is_none()
            && function.walk_within(&mut |op| {
                if may_inline(op) {
                    Walk::Descend
                } else {
                    Walk::Stop
                }
            })
            && !self.calls(function, function.id);
        let summary = Summary {
            size: size(function),
            is_inlinable,
            has_calls: !calls_in(function).is_empty(),
        };
        self.summaries.set(function.id, Some(summary));
        summary
    }

    /// Inlines the calls in `caller`, and those that this brings in. Returns whether there was any.
    fn inline_calls_in(&mut self, ir: &mut Ir, caller: Op) -> bool {
        // Each inlined callee, with the entry that its call came from. No call is inlined within its own callee.
        let mut history: Vec<(Op, Option<usize>)> = Vec::new();
        // Taking the last call first keeps the blocks short that inlining splits.
        let mut pending =
            Vec::from_iter(calls_in(ir.op(caller)).into_iter().map(|call| (call, None)));
        let mut caller_size = size(ir.op(caller));
        while let Some((call, origin)) = pending.pop() {
            let Some(callee) = self.callee(ir.op(call)).filter(|&callee| callee != caller) else {
                continue;
            };
            let summary = self.summary(ir.op(callee));
            let is_large = self
                .threshold
                .is_some_and(|most| most == 0 || summary.size * 100 / caller_size > most);
            if !summary.is_inlinable || is_large {
                continue;
            }
            // This comes before the checks that walk the callee, since the calls that it refuses may be many.
            let Some(budget) = self.budget.checked_sub(summary.size) else {
                self.refused.get_or_insert(ir.op(call).loc());
                continue;
            };
            let mut origins = std::iter::successors(origin, |&entry: &usize| history[entry].1);
            let is_recursive = origins.any(|entry| history[entry].0 == callee)
                || summary.has_calls && self.calls(ir.op(callee), caller);
            if is_recursive || !fits(ir.op(call), ir.op(callee)) {
                continue;
            }
            self.budget = budget;
            caller_size += summary.size;
            let new_calls = inline_call(ir, call, callee).filter(|&op| ir.op(op).has(Traits::CALL));
            pending.extend(new_calls.map(|call| (call, Some(history.len()))));
            history.push((callee, origin));
        }
        !history.is_empty()
    }
}

/// The callee's one block, if it ends by returning.
fn straight_body(callee: OpRef) -> Option<Block> {
    callee.ir.only_block(callee.region(0)).filter(|&body| {
        callee
            .ir
            .last_op(body)
            .is_some_and(|op| op.has(Traits::RETURN))
    })
}

fn nesting_within(op: OpRef) -> usize {
    op.children()
        .map(|child| 1 + nesting_within(child))
        .max()
        .unwrap_or(0)
}

/// Whether the body of `callee` can stand where `call` does.
fn fits(call: OpRef, callee: OpRef) -> bool {
    let ir = call.ir;
    let Some(parent) = call.parent() else {
        return false;
    };
    let Some(entry) = callee.entry(0) else {
        return false;
    };
    let returns = || callee.children().filter(|op| op.has(Traits::RETURN));
    let takes_blocks = || {
        !parent.has(
            Traits::SINGLE_BLOCK
                .with(Traits::FIXED_BLOCKS)
                .with(Traits::GRAPH_REGIONS),
        ) && (parent.has(Traits::FUNCTION) || parent.regions().len() == 1)
            && returns().all(|op| op.kind().dialect().jump.is_some())
    };
    call.attr("no_inline").is_none()
        && !parent.has(Traits::UNREGISTERED)
        && call.operand_types().eq(ir.types(ir.args(entry)))
        && returns().all(|op| op.operand_types().eq(call.result_types()))
        && (straight_body(callee).is_some() || takes_blocks())
        && call.ancestors().count() + nesting_within(callee) < spv_ir::limits::MAX_NESTING
}

/// Replaces `call` by a copy of the body of `callee`, and returns the ops of the copy. The last operands of the call are
/// the arguments.
///
/// Unless the body is one block that ends by returning, the region of `call` must be able to take more blocks, and the
/// dialect of the returns must have a [jump](spv_ir::Dialect::jump).
pub fn inline_call(ir: &mut Ir, call: Op, callee: Op) -> impl Iterator<Item = Op> + use<> {
    let caller = ir.op(call).loc();
    let start = ir.now();
    let body = ir.new_region();
    ir.clone_region(
        ir.op(callee).region(0),
        body,
        None,
        &mut CloneMap::default(),
    );
    let copies = ir.created_since(start);
    for op in copies.clone() {
        let loc = Loc::new(LocKind::CallSite {
            callee: ir.op(op).loc(),
            caller,
        });
        if loc.exceeded_limit().is_none() {
            ir.set_loc(op, loc);
        }
    }

    let entry = ir.first_block(body).expect("the callee has a body");
    let operands = ir.op(call).operands();
    let args = Values::from(&operands[operands.len() - ir.args(entry).len()..]);
    let ends = ir.blocks(body).filter_map(|block| ir.last_op(block));
    let returns = Vec::from_iter(ends.filter(|op| op.has(Traits::RETURN)).map(|op| op.id));
    if straight_body(ir.op(callee)).is_some() {
        ir.inline_block(entry, Position::Before(call), &args);
        ir.replace_op(call, &Values::from(ir.op(returns[0]).operands()));
        ir.erase(returns[0]);
        return copies;
    }

    // The call's block goes on with the entry, and the returns jump to what followed the call.
    let block = ir.op(call).block().expect("the call lies in a block");
    let region = ir.block_region(block).expect("the block lies in a region");
    let rest = ir.split_block(call);
    let results = Values::from_iter(
        ir.op(call)
            .results()
            .map(|result| ir.add_arg(rest, ir.ty(result), caller)),
    );
    ir.replace_op(call, &results);
    for op in returns {
        let jump = ir
            .op(op)
            .kind()
            .dialect()
            .jump
            .expect("the dialect has a jump");
        ir.build_at(op);
        ir.create_branch(jump, &[&Values::from(ir.op(op).operands())], &[rest]);
        ir.erase(op);
    }
    ir.inline_block(entry, Position::End(block), &args);
    ir.move_blocks(body, region, Some(rest));
    copies
}
