//! `--remove-dead-values`: erases the ops, block arguments, and arguments and results of private functions that no
//! effect depends on.

use rustc_hash::FxHashMap;
use spv_ir::{
    Arity, Attr, Block, IdMap, Ir, Op, OpRef, Owner, Result, SymbolTables, Traits, Type, Value,
};

use crate::greedy::Greedy;
use crate::{OptionDef, PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "remove-dead-values",
    "Erase values that no effect depends on",
    run,
)
.options(&[OptionDef::flag(
    "canonicalize",
    true,
    "Simplify ops with regions, which drops their dead results",
)]);

/// Dropping a dead result of an op with regions can make more values dead, which the next round finds.
const MAX_ROUNDS: usize = 10;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let greedy = Greedy {
        fold: false,
        simplify_regions: false,
        ..Greedy::with(&[])
    };
    for _ in 0..MAX_ROUNDS {
        Liveness::new(cx.ir.op(root)).sweep(cx.ir, root);
        let mut changed = false;
        let has_dead_result = |op: OpRef| {
            !op.regions().is_empty() && op.results().any(|result| !op.ir.is_used(result))
        };
        if cx.options.flag("canonicalize") {
            greedy.run_with(cx.ir, root, |ir, op| {
                let patterns = if has_dead_result(ir.op(op)) {
                    ir.op(op).kind().patterns
                } else {
                    &[]
                };
                patterns
                    .iter()
                    .find_map(|pattern| pattern(ir, op))
                    .map(|()| changed = true)
            });
        }
        if !changed {
            break;
        }
    }
    Ok(())
}

/// A private function that is only ever called directly, so that its signature may change.
struct Closed {
    function: Op,
    calls: Vec<Op>,
    returns: Vec<Op>,
    live_results: Vec<bool>,
}

#[derive(Default)]
struct Liveness {
    values: IdMap<Value, bool>,
    ops: IdMap<Op, bool>,
    pending: Vec<Value>,
    closed: Vec<Closed>,
    /// The index in `closed`, for such a function and for each of its calls and returns.
    member_of: IdMap<Op, Option<u32>>,
    /// The branches into each block, with the index of the successor.
    edges: FxHashMap<Block, Vec<(Op, usize)>>,
}

impl Liveness {
    fn new(root: OpRef) -> Self {
        let mut live = Self::default();
        live.index(root);
        live.need_op(root);
        while let Some(value) = live.pending.pop() {
            live.need_sources(root.ir, value);
        }
        live
    }

    fn index(&mut self, root: OpRef) {
        let (mut tables, mut users) =
            (SymbolTables::default(), FxHashMap::<Op, Vec<Op>>::default());
        root.for_each(|op| {
            op.symbol_references(|reference| {
                tables
                    .lookup(op, reference)
                    .into_iter()
                    .for_each(|symbol| users.entry(symbol.id).or_default().push(op.id));
            });
            for (index, &successor) in op.successors().iter().enumerate() {
                self.edges
                    .entry(successor)
                    .or_default()
                    .push((op.id, index));
            }
        });
        let ir = root.ir;
        for function in
            root.find_all(|op| op.id != root.id && op.has(Traits::FUNCTION) && op.is_private())
        {
            let op = ir.op(function);
            let calls = users.remove(&function).unwrap_or_default();
            let is_plain_call = |&call: &Op| {
                let mut references = 0;
                ir.op(call).symbol_references(|_| references += 1);
                ir.op(call).has(Traits::CALL) && references == 1
            };
            let Some((inputs, results)) = op.function_type().and_then(Type::signature) else {
                continue;
            };
            if op
                .entry(0)
                .is_some_and(|entry| ir.args(entry).len() == inputs.len())
                && calls.iter().all(is_plain_call)
            {
                // Only a return that takes any number of values can lose one.
                let is_flexible = |op: &OpRef| matches!(op.kind().def().operands, [slot] if slot.arity == Arity::Variadic);
                let returns = Vec::from_iter(
                    op.children()
                        .filter(|op| op.has(Traits::RETURN))
                        .filter(is_flexible)
                        .map(|op| op.id),
                );
                for &member in [function].iter().chain(&calls).chain(&returns) {
                    self.member_of.set(member, Some(self.closed.len() as u32));
                }
                let live_results = vec![returns.is_empty(); results.len()];
                self.closed.push(Closed {
                    function,
                    calls,
                    returns,
                    live_results,
                });
            }
        }
    }

    fn need(&mut self, value: Value) {
        if !self.values.set(value, true) {
            self.pending.push(value);
        }
    }

    fn need_op(&mut self, op: OpRef) {
        if self.ops.set(op.id, true) {
            return;
        }
        op.children()
            .filter(|child| !child.is_removable())
            .for_each(|child| self.need_op(child));
        let is_next_value = op.next().is_none()
            && op
                .parent()
                .is_some_and(|parent| parent.has(Traits::COUNTED_LOOP));
        let mut is_own =
            vec![self.member_of.get(op.id).is_none() && !is_next_value; op.operands().len()];
        if let Some(enclosing) = op
            .parent()
            .filter(|_| op.next().is_none())
            .and_then(ConditionalLoop::new)
        {
            is_own[usize::from(op.id == enclosing.condition)..].fill(false);
        } else if ConditionalLoop::new(op).is_some() {
            is_own.fill(false);
        }
        for (index, &successor) in op.successors().iter().enumerate() {
            match op.kind().successor_operands {
                Some(forwarded) => is_own[forwarded(op, index)].fill(false),
                None => op.ir.args(successor).iter().for_each(|&arg| self.need(arg)),
            }
        }
        op.operands()
            .iter()
            .zip(is_own)
            .filter(|&(_, own)| own)
            .for_each(|(&operand, _)| self.need(operand));
    }

    /// Marks what `value` is computed from, or is passed from.
    fn need_sources(&mut self, ir: &Ir, value: Value) {
        let index = ir.value_index(value);
        let operand_of =
            |ops: &[Op]| Vec::from_iter(ops.iter().map(|&op| ir.op(op).operand(index)));
        if let Some(carried) = Carried::containing(ir, value) {
            self.need(carried.next);
            self.need(carried.current);
        }
        ConditionalLoop::sources(ir, value)
            .into_iter()
            .flatten()
            .for_each(|source| self.need(source));
        let sources = match ir.owner(value) {
            Owner::Op(op) => {
                self.need_op(ir.op(op));
                let Some(callee) = self
                    .member_of
                    .get(op)
                    .map(|closed| &mut self.closed[closed as usize])
                else {
                    return;
                };
                let was_live = std::mem::replace(&mut callee.live_results[index], true);
                if was_live {
                    Vec::new()
                } else {
                    operand_of(&callee.returns)
                }
            }
            Owner::Block(block) if ir.prev_block(block).is_some() => {
                let edges = self.edges.get(&block).into_iter().flatten();
                edges
                    .filter_map(|&(branch, edge)| {
                        ir.op(branch).successor_operands(edge).get(index).copied()
                    })
                    .collect()
            }
            Owner::Block(entry) => match ir
                .block_parent(entry)
                .and_then(|parent| self.member_of.get(parent.id))
            {
                Some(closed) => operand_of(&self.closed[closed as usize].calls),
                None => return,
            },
        };
        sources.into_iter().for_each(|source| self.need(source));
    }

    fn live_args(&self, ir: &Ir, block: Block) -> Vec<bool> {
        ir.args(block)
            .iter()
            .map(|&arg| self.values.get(arg))
            .collect()
    }

    fn sweep(&self, ir: &mut Ir, root: Op) {
        // What a loop carries only to itself now stays as it starts, so that the loop's patterns drop it.
        for op in ir
            .op(root)
            .find_all(|op| op.has(Traits::COUNTED_LOOP) && self.ops.get(op.id))
        {
            let Some(last) = ir.op(op).children().last().map(|last| last.id) else {
                continue;
            };
            let next = |carried: Carried| {
                if self.values.get(carried.current) {
                    carried.next
                } else {
                    carried.first
                }
            };
            let carried = ir
                .op(op)
                .results()
                .filter_map(|result| Carried::containing(ir, result));
            ir.set_operands(last, &Vec::from_iter(carried.map(next)));
        }
        let dead = ir.op(root).find_all(|op| !self.ops.get(op.id));
        dead.into_iter().for_each(|op| ir.erase(op));
        for op in ir.op(root).find_all(|op| op.has(Traits::CONDITIONAL_LOOP)) {
            self.shrink_loop(ir, op);
        }
        for (&block, edges) in &self.edges {
            let keep = self.live_args(ir, block);
            if keep.contains(&false) && ir.block_region(block).is_some() {
                for &(branch, edge) in edges {
                    ir.set_successor_operands(
                        branch,
                        edge,
                        &kept(ir.op(branch).successor_operands(edge), &keep),
                    );
                }
                ir.retain_args(block, |index| keep[index]);
            }
        }
        self.closed
            .iter()
            .for_each(|closed| self.shrink_signature(ir, closed));
    }

    fn shrink_loop(&self, ir: &mut Ir, op: Op) {
        let Some(ConditionalLoop {
            before,
            after,
            condition,
            last,
        }) = ConditionalLoop::new(ir.op(op))
        else {
            return;
        };
        let results = Vec::from_iter(ir.op(op).results());
        let carried = self.live_args(ir, before);
        let is_passed = |(&arg, &result)| self.values.get(arg) || self.values.get(result);
        let passed = Vec::from_iter(ir.args(after).iter().zip(&results).map(is_passed));
        if !carried.contains(&false) && !passed.contains(&false) {
            return;
        }
        ir.set_operands(last, &kept(ir.op(last).operands(), &carried));
        ir.set_operands(
            condition,
            &kept(
                ir.op(condition).operands(),
                &[&[true], &passed[..]].concat(),
            ),
        );
        ir.retain_args(before, |index| carried[index]);
        ir.retain_args(after, |index| passed[index]);
        let results = kept(&results, &passed);
        ir.build_at(op);
        let new = ir.create_like(
            op,
            &kept(ir.op(op).operands(), &carried),
            &Vec::from_iter(ir.types(&results)),
        );
        results
            .into_iter()
            .zip(ir.op(new).results())
            .for_each(|(old, new)| ir.replace_uses(old, new));
        ir.erase(op);
    }

    fn shrink_signature(
        &self,
        ir: &mut Ir,
        Closed {
            function,
            calls,
            returns,
            live_results,
        }: &Closed,
    ) {
        let op = ir.op(*function);
        let (Some(entry), Some((inputs, results))) =
            (op.entry(0), op.function_type().and_then(Type::signature))
        else {
            return;
        };
        let live_args = self.live_args(ir, entry);
        if !live_args.contains(&false) && !live_results.contains(&false) {
            return;
        }
        let results = kept(results, live_results);
        let shrink_attrs = |ir: &mut Ir, op: Op| {
            for (name, keep) in [("arg_attrs", &live_args), ("res_attrs", live_results)] {
                let rest = ir
                    .op(op)
                    .attr(name)
                    .and_then(Attr::as_array)
                    .map(|all| kept(all, keep));
                let says_something =
                    |rest: &Vec<Attr>| rest.iter().any(|attrs| attrs.as_dictionary() != Some(&[]));
                ir.update_attr(
                    op,
                    name,
                    rest.filter(says_something).map(|rest| Attr::array(&rest)),
                );
            }
        };
        ir.set_attr(
            *function,
            "function_type",
            Attr::from_type(Type::function(&kept(inputs, &live_args), &results)),
        );
        shrink_attrs(ir, *function);
        ir.retain_args(entry, |index| live_args[index]);
        for &op in returns {
            ir.set_operands(op, &kept(ir.op(op).operands(), live_results));
        }
        for &call in calls {
            let old = ir.op(call);
            let kind = old.kind();
            let operands = kept(old.operands(), &live_args);
            let attrs = old.attrs();
            let old_results = kept(&Vec::from_iter(old.results()), live_results);
            ir.build_at(call);
            let new = ir.create_op(kind, &operands, &results, &attrs);
            shrink_attrs(ir, new);
            old_results
                .into_iter()
                .zip(ir.op(new).results())
                .for_each(|(old, new)| ir.replace_uses(old, new));
            ir.erase(call);
        }
    }
}

/// A value that a counted loop hands from one trip to the next.
struct Carried {
    first: Value,
    current: Value,
    next: Value,
}

impl Carried {
    /// The value that is `from_end` places from the end of those that `op` carries, counting from 1.
    fn new(op: OpRef, from_end: usize) -> Option<Self> {
        let body = op.has(Traits::COUNTED_LOOP).then(|| op.entry(0))??;
        let pick = |values: &[Value]| values.get(values.len().checked_sub(from_end)?).copied();
        let next = pick(op.ir.last_op(body)?.operands())?;
        Some(Self {
            first: pick(op.operands())?,
            current: pick(op.ir.args(body))?,
            next,
        })
    }

    /// The one whose result or current value is `value`.
    fn containing(ir: &Ir, value: Value) -> Option<Self> {
        let (op, count) = match ir.owner(value) {
            Owner::Op(op) => (ir.op(op), ir.op(op).results().len()),
            Owner::Block(block) => (ir.block_parent(block)?, ir.args(block).len()),
        };
        Self::new(op, count - ir.value_index(value))
    }
}

/// The blocks of a loop with [`Traits::CONDITIONAL_LOOP`], and their terminators.
struct ConditionalLoop {
    before: Block,
    after: Block,
    condition: Op,
    last: Op,
}

impl ConditionalLoop {
    fn new(op: OpRef) -> Option<Self> {
        let (before, after) = op
            .has(Traits::CONDITIONAL_LOOP)
            .then(|| op.entry(0).zip(op.entry(1)))??;
        Some(Self {
            before,
            after,
            condition: op.ir.last_op(before)?.id,
            last: op.ir.last_op(after)?.id,
        })
    }

    /// What is passed to `value`, if it is a result of such a loop or an argument of one of its blocks.
    fn sources(ir: &Ir, value: Value) -> Option<Vec<Value>> {
        let (op, block) = match ir.owner(value) {
            Owner::Op(op) => (ir.op(op), None),
            Owner::Block(block) => (ir.block_parent(block)?, Some(block)),
        };
        let Self {
            before,
            condition,
            last,
            ..
        } = Self::new(op)?;
        let index = ir.value_index(value);
        Some(if block == Some(before) {
            vec![op.operand(index), ir.op(last).operand(index)]
        } else {
            vec![ir.op(condition).operand(index + 1)]
        })
    }
}

fn kept<T: Copy>(items: &[T], keep: &[bool]) -> Vec<T> {
    items
        .iter()
        .zip(keep)
        .filter(|pair| *pair.1)
        .map(|pair| *pair.0)
        .collect()
}
