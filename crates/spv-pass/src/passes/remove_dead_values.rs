//! `--remove-dead-values`: erases the ops, block arguments, values that loops carry, and arguments and results of
//! private functions that no effect depends on.

use rustc_hash::FxHashMap;
use spv_ir::{Arity, Attr, IdMap, Ir, Op, OpRef, Owner, RegionEdge, Result, Traits, Type, Value};

use crate::analysis::CallGraph;
use crate::greedy::Greedy;
use crate::{OptionDef, PassContext, PassDef, edges};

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
    for _ in 0..MAX_ROUNDS {
        Liveness::new(cx.ir.op(root)).sweep(cx.ir, root);
        if !cx.options.flag("canonicalize") || !drop_unused_results(cx.ir, root) {
            break;
        }
    }
    Ok(())
}

/// Applies the patterns of the ops that have regions and an unused result, and returns whether any did.
fn drop_unused_results(ir: &mut Ir, root: Op) -> bool {
    let mut changed = false;
    let greedy = Greedy {
        fold: false,
        simplify_regions: false,
        ..Greedy::with(&[])
    };
    greedy.run_with(ir, root, |ir, id| {
        let op = ir.op(id);
        if op.regions().is_empty() || op.results().all(|result| ir.is_used(result)) {
            return None;
        }
        op.kind()
            .patterns
            .iter()
            .find_map(|pattern| pattern(ir, id))?;
        changed = true;
        Some(())
    });
    changed
}

/// An operand that is only handed on, and so is needed only if a value that receives it is.
struct Handover {
    op: Op,
    index: usize,
}

#[derive(Default)]
struct Liveness {
    calls: CallGraph,
    values: IdMap<Value, bool>,
    ops: IdMap<Op, bool>,
    pending: Vec<Value>,
    /// What is handed to each value.
    sources: FxHashMap<Value, Vec<Handover>>,
    /// Who receives each operand of a loop or of its terminators. They stay or go together.
    receivers: FxHashMap<(Op, usize), Vec<Value>>,
    /// The private functions whose signatures may change, and the ops that call them or return from them.
    is_flexible: IdMap<Op, bool>,
    /// Which results of those functions are needed.
    live_results: FxHashMap<Op, Vec<bool>>,
}

/// The edges of a loop of single blocks, each with the op that it starts from. Any other op has none.
fn loop_edges(op: OpRef<'_>) -> Vec<(OpRef<'_>, RegionEdge)> {
    if !op.is_loop() || !op.has(Traits::SINGLE_BLOCK) {
        return Vec::new();
    }
    let terminators = (0..op.regions().len()).filter_map(|index| op.ir.last_op(op.entry(index)?));
    let edges = |from| {
        op.region_edges(from, &|_| None)
            .into_iter()
            .flatten()
            .map(move |edge| (from, edge))
    };
    [op].into_iter()
        .chain(terminators)
        .flat_map(edges)
        .collect()
}

impl Liveness {
    fn new(root: OpRef) -> Self {
        let mut live = Self {
            calls: CallGraph::new(root),
            ..Self::default()
        };
        root.for_each(|op| live.note_handovers(op));
        live.need_op(root);
        while let Some(value) = live.pending.pop() {
            live.need_sources(root.ir, value);
        }
        live
    }

    fn hand_over(&mut self, op: Op, index: usize, receiver: Value) {
        self.sources
            .entry(receiver)
            .or_default()
            .push(Handover { op, index });
    }

    fn note_handovers(&mut self, op: OpRef) {
        if let Some(passed_to) = op.kind().successor_operands {
            for (edge, &target) in op.successors().iter().enumerate() {
                for (index, &arg) in passed_to(op, edge).zip(op.ir.args(target)) {
                    self.hand_over(op.id, index, arg);
                }
            }
        }
        for (from, edge) in loop_edges(op) {
            for (index, receiver) in edge.operands.clone().zip(edge.receivers(op)) {
                self.hand_over(from.id, index, receiver);
                self.receivers
                    .entry((from.id, index))
                    .or_default()
                    .push(receiver);
            }
        }
        if self.calls.is_closed(op.id) {
            self.note_function(op);
        }
    }

    fn note_function(&mut self, function: OpRef) {
        let ir = function.ir;
        let Some((inputs, results)) = function.function_type().and_then(Type::signature) else {
            return;
        };
        let args = function.entry(0).map_or(&[][..], |entry| ir.args(entry));
        if args.len() != inputs.len() {
            return;
        }
        self.is_flexible.set(function.id, true);
        for call in self.calls.calls(function.id).to_vec() {
            self.is_flexible.set(call, true);
            for (index, &arg) in args.iter().enumerate() {
                self.hand_over(call, index, arg);
            }
        }
        // Only a return that takes any number of values can lose one.
        let returns = self.calls.returns(function.id);
        let is_variadic =
            |&op: &Op| matches!(ir.op(op).kind().operands, [slot] if slot.arity == Arity::Variadic);
        let may_shrink = !returns.is_empty() && returns.iter().all(is_variadic);
        for &op in returns {
            self.is_flexible.set(op, may_shrink);
        }
        self.live_results
            .insert(function.id, vec![!may_shrink; results.len()]);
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
        for child in op.children().filter(|child| !child.is_removable()) {
            self.need_op(child);
        }
        if self.is_flexible.get(op.id) {
            return;
        }
        for (index, &operand) in edges::own_operands(op).iter().enumerate() {
            if !self.receivers.contains_key(&(op.id, index)) {
                self.need(operand);
            }
        }
        for arg in edges::opaque_receivers(op) {
            self.need(arg);
        }
    }

    /// Marks what `value` is computed from, or is handed.
    fn need_sources(&mut self, ir: &Ir, value: Value) {
        for Handover { op, index } in self.sources.remove(&value).unwrap_or_default() {
            self.need(ir.op(op).operand(index));
            for receiver in self
                .receivers
                .get(&(op, index))
                .cloned()
                .unwrap_or_default()
            {
                self.need(receiver);
            }
        }
        let Owner::Op(op) = ir.owner(value) else {
            return;
        };
        self.need_op(ir.op(op));
        let index = ir.value_index(value);
        if let Some(callee) = self.calls.callee(op)
            && let Some(live) = self.live_results.get_mut(&callee)
            && !std::mem::replace(&mut live[index], true)
        {
            for end in self.calls.returns(callee).to_vec() {
                self.need(ir.op(end).operand(index));
            }
        }
    }

    fn sweep(&self, ir: &mut Ir, root: Op) {
        for op in ir.op(root).find_all(|op| !self.ops.get(op.id)) {
            ir.erase(op);
        }
        for region in edges::branching_regions(ir.op(root)) {
            edges::retain_arguments(ir, region, |arg| self.values.get(arg));
        }
        for op in ir
            .op(root)
            .find_all(|op| op.is_loop() || op.has(Traits::FUNCTION))
        {
            match self.live_results.get(&op) {
                Some(live_results) => self.shrink_signature(ir, op, live_results),
                None => self.shrink_loop(ir, op),
            }
        }
    }

    /// Drops the values that a loop carries only for their own sake.
    fn shrink_loop(&self, ir: &mut Ir, op: Op) {
        let is_dead = |receivers: &Vec<Value>| !self.values.get(receivers[0]);
        let mut dead_values = IdMap::<Value, bool>::default();
        let mut shrunk = FxHashMap::default();
        for (from, edge) in loop_edges(ir.op(op)) {
            let is_kept =
                |&index: &usize| !self.receivers.get(&(from.id, index)).is_some_and(is_dead);
            let kept = Vec::from_iter(
                edge.operands
                    .clone()
                    .filter(is_kept)
                    .map(|index| from.operand(index)),
            );
            if kept.len() < edge.operands.len() {
                for receiver in edge.receivers(ir.op(op)) {
                    dead_values.set(receiver, !self.values.get(receiver));
                }
                shrunk.insert(from.id, (edge.operands, kept));
            }
        }
        if shrunk.is_empty() {
            return;
        }
        let mut shrunk = Vec::from_iter(shrunk);
        shrunk.sort_unstable_by_key(|entry| entry.0);
        for (from, (range, kept)) in shrunk {
            ir.splice_operands(from, range, &kept);
        }
        for index in 0..ir.op(op).regions().len() {
            let Some(block) = ir.op(op).entry(index) else {
                continue;
            };
            let args = ir.args(block).to_vec();
            ir.retain_args(block, |index| !dead_values.get(args[index]));
        }
        let keep = Vec::from_iter(ir.op(op).results().map(|result| !dead_values.get(result)));
        let operands = ir.op(op).operands().to_vec();
        rebuild(ir, op, &operands, &keep);
    }

    fn shrink_signature(&self, ir: &mut Ir, function: Op, live_results: &[bool]) {
        let op = ir.op(function);
        let Some(entry) = op.entry(0) else { return };
        let Some((inputs, results)) = op.function_type().and_then(Type::signature) else {
            return;
        };
        let live_args = Vec::from_iter(ir.args(entry).iter().map(|&arg| self.values.get(arg)));
        if !live_args.contains(&false) && !live_results.contains(&false) {
            return;
        }
        let shrink_attrs = |ir: &mut Ir, op: Op| {
            retain_entries(ir, op, "arg_attrs", &live_args);
            retain_entries(ir, op, "res_attrs", live_results);
        };
        let ty = Type::function(&kept(inputs, &live_args), &kept(results, live_results));
        ir.set_attr(function, "function_type", Attr::from_type(ty));
        shrink_attrs(ir, function);
        ir.retain_args(entry, |index| live_args[index]);
        for &op in self.calls.returns(function) {
            ir.set_operands(op, &kept(ir.op(op).operands(), live_results));
        }
        for &call in self.calls.calls(function) {
            let new = rebuild(
                ir,
                call,
                &kept(ir.op(call).operands(), &live_args),
                live_results,
            );
            shrink_attrs(ir, new);
        }
    }
}

/// Replaces `op` by one with `operands`, and with the results that `keep` marks.
fn rebuild(ir: &mut Ir, op: Op, operands: &[Value], keep: &[bool]) -> Op {
    let results = kept(&Vec::from_iter(ir.op(op).results()), keep);
    ir.build_at(op);
    let new = ir.create_like(op, operands, &Vec::from_iter(ir.types(&results)));
    for (old, new) in results.into_iter().zip(ir.op(new).results()) {
        ir.replace_uses(old, new);
    }
    ir.erase(op);
    new
}

/// Shrinks the list of dictionaries `name`, which goes if they are all empty.
fn retain_entries(ir: &mut Ir, op: Op, name: &str, keep: &[bool]) {
    let Some(all) = ir.op(op).attr(name).and_then(Attr::as_array) else {
        return;
    };
    let rest = kept(all, keep);
    let says_something = rest.iter().any(|attrs| attrs.as_dictionary() != Some(&[]));
    ir.update_attr(op, name, says_something.then(|| Attr::array(&rest)));
}

fn kept<T: Copy>(items: &[T], keep: &[bool]) -> Vec<T> {
    items
        .iter()
        .zip(keep)
        .filter(|pair| *pair.1)
        .map(|pair| *pair.0)
        .collect()
}
