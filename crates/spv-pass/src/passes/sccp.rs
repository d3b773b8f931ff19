//! `--sccp`: sparse conditional constant propagation, through branches, regions and calls.
//!
//! It starts from the hope that no code runs and that every value is a constant, and gives up only what it must.

use rustc_hash::FxHashMap;
use spv_ir::{
    Attr, Block, CloneMap, Fold, Folded, IdMap, Ir, Op, OpKind, OpRef, Position, Result, Traits,
    Type, Value, Values, branch,
};

use crate::analysis::CallGraph;
use crate::{PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "sccp",
    "Propagate constants along the branches that can be taken",
    run,
);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let mut solver = Solver {
        calls: CallGraph::new(cx.ir.op(root)),
        ..Solver::default()
    };
    solver.enter_all_regions(cx.ir.op(root));
    while let Some(op) = solver.pending.pop() {
        solver.is_pending.set(op, false);
        solver.visit(cx.ir, op);
    }
    solver.rewrite(cx.ir, root);
    for model in solver.models.into_values().flatten() {
        cx.ir.erase(model);
    }
    Ok(())
}

/// What is known of a value. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
enum Lattice {
    #[default]
    Unreached,
    /// It equals this constant op, which lies in no block.
    Constant(Op),
    Varying,
}

#[derive(Default)]
struct Solver {
    calls: CallGraph,
    values: IdMap<Value, Lattice>,
    is_executable: IdMap<Block, bool>,
    pending: Vec<Op>,
    is_pending: IdMap<Op, bool>,
    /// The constant op for each value in each dialect, by name, if the dialect can build it.
    models: FxHashMap<(&'static str, Attr, Type), Option<Op>>,
}

fn value_of(model: OpRef) -> Option<Attr> {
    model.ir.constant(model.result(0))
}

impl Solver {
    fn constant(&self, ir: &Ir, value: Value) -> Option<Attr> {
        match self.values.get(value) {
            Lattice::Constant(model) => value_of(ir.op(model)),
            _ => None,
        }
    }

    fn queue(&mut self, op: OpRef) {
        let runs = op
            .block()
            .is_some_and(|block| self.is_executable.get(block));
        if runs && !self.is_pending.set(op.id, true) {
            self.pending.push(op.id);
        }
    }

    /// Notes that `value` may also be what `other` says.
    fn join(&mut self, ir: &Ir, value: Value, other: Lattice) {
        let old = self.values.get(value);
        let new = match (old, other) {
            (_, Lattice::Unreached) => old,
            (Lattice::Unreached, _) => other,
            (Lattice::Constant(a), Lattice::Constant(b))
                if value_of(ir.op(a)) == value_of(ir.op(b)) =>
            {
                old
            }
            _ => Lattice::Varying,
        };
        if self.values.set(value, new) != new {
            for user in ir.users(value) {
                self.queue(user);
            }
        }
    }

    fn vary(&mut self, ir: &Ir, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.join(ir, value, Lattice::Varying);
        }
    }

    fn pass(&mut self, ir: &Ir, values: &[Value], receivers: impl IntoIterator<Item = Value>) {
        for (&value, receiver) in values.iter().zip(receivers) {
            let fits = ir.ty(value) == ir.ty(receiver);
            self.join(
                ir,
                receiver,
                if fits {
                    self.values.get(value)
                } else {
                    Lattice::Varying
                },
            );
        }
    }

    /// Notes that `block` runs with `passed` as its last arguments, and anything as the others.
    fn enter(&mut self, ir: &Ir, block: Block, passed: &[Value]) {
        let args = ir.args(block);
        let (others, receivers) = args.split_at(args.len().saturating_sub(passed.len()));
        self.vary(ir, others.iter().copied());
        self.pass(ir, passed, receivers.iter().copied());
        if !self.is_executable.set(block, true) {
            for op in std::iter::successors(ir.last_op(block), |op| op.prev()) {
                self.queue(op);
            }
        }
    }

    fn enter_all_regions(&mut self, op: OpRef) {
        for entry in (0..op.regions().len()).filter_map(|index| op.entry(index)) {
            self.enter(op.ir, entry, &[]);
        }
    }

    fn visit(&mut self, ir: &mut Ir, id: Op) {
        let op = ir.op(id);
        if op.has(Traits::CALL) {
            self.visit_call(op);
        } else if op.has_region_flow() {
            self.follow_region_edges(op, op);
        } else if op.has(Traits::TERMINATOR) || !op.successors().is_empty() {
            self.vary(ir, op.results());
            self.enter_all_regions(op);
            self.visit_terminator(op);
        } else if !op.regions().is_empty() {
            self.vary(ir, op.results());
            // A function whose calls are all known runs only if one of them does.
            if !op.has(Traits::SEALED) && !self.calls.is_closed(id) {
                self.enter_all_regions(op);
            }
        } else if op
            .operands()
            .iter()
            .all(|&operand| self.values.get(operand) != Lattice::Unreached)
        {
            self.evaluate(ir, id);
        }
    }

    fn visit_call(&mut self, call: OpRef) {
        let ir = call.ir;
        let Some((callee, entry)) = self
            .calls
            .callee(call.id)
            .and_then(|callee| Some((callee, ir.op(callee).entry(0)?)))
        else {
            return self.vary(ir, call.results());
        };
        self.enter(ir, entry, call.operands());
        for index in 0..self.calls.returns(callee).len() {
            let end = ir.op(self.calls.returns(callee)[index]);
            if end
                .block()
                .is_some_and(|block| self.is_executable.get(block))
            {
                self.pass(ir, end.operands(), call.results());
            }
        }
    }

    fn visit_terminator(&mut self, op: OpRef) {
        let ir = op.ir;
        if !op.successors().is_empty() {
            let selector = if op.successors().len() > 1 {
                op.operands().first()
            } else {
                None
            };
            if selector.is_some_and(|&selector| self.values.get(selector) == Lattice::Unreached) {
                return;
            }
            let taken =
                selector.and_then(|&selector| branch::taken(op, self.constant(ir, selector)?));
            for edge in taken.map_or(0..op.successors().len(), |edge| edge..edge + 1) {
                self.enter(ir, op.successors()[edge], op.successor_operands(edge));
            }
        } else if let Some(parent) = op.parent().filter(|parent| parent.has_region_flow()) {
            self.follow_region_edges(parent, op);
        }
        if let Some(function) = self.calls.returns_from(op.id) {
            for index in 0..self.calls.calls(function).len() {
                let call = ir.op(self.calls.calls(function)[index]);
                if call
                    .block()
                    .is_some_and(|block| self.is_executable.get(block))
                {
                    self.pass(ir, op.operands(), call.results());
                }
            }
        }
    }

    fn follow_region_edges(&mut self, op: OpRef, from: OpRef) {
        let ir = op.ir;
        if from
            .operands()
            .iter()
            .any(|&operand| self.values.get(operand) == Lattice::Unreached)
        {
            return;
        }
        let edges = op.region_edges(from, &|value| self.constant(ir, value));
        let trips = op
            .counters()
            .first()
            .and_then(|counter| counter.trip_count(ir));
        let must_enter = match trips {
            Some(trips) if from.id == op.id => Some(trips > 0),
            Some(1) => Some(false),
            _ => None,
        };
        for edge in edges.unwrap_or_default() {
            if must_enter.is_some_and(|must_enter| must_enter != edge.region.is_some()) {
                continue;
            }
            let passed = &from.operands()[edge.operands];
            match edge.region.and_then(|index| op.entry(index)) {
                Some(entry) => self.enter(ir, entry, passed),
                None => self.pass(ir, passed, op.results()),
            }
        }
    }

    fn model(&mut self, ir: &mut Ir, kind: OpKind, value: Attr, ty: Type) -> Lattice {
        let dialect = kind.dialect();
        let model = self
            .models
            .entry((dialect.name, value, ty))
            .or_insert_with(|| {
                let constant = ir.at(Position::Detached, |ir| {
                    (dialect.materialize)(ir, value, ty)
                })?;
                ir.def(constant)
                    .filter(|op| op.has(Traits::CONSTANT))
                    .map(|op| op.id)
            });
        model.map_or(Lattice::Varying, Lattice::Constant)
    }

    /// Folds `op` as if its operands were the constants that they are hoped to be.
    fn evaluate(&mut self, ir: &mut Ir, op: Op) {
        let kind = ir.op(op).kind();
        let results = ir.op(op).results();
        if results
            .clone()
            .all(|result| self.values.get(result) == Lattice::Varying)
        {
            return;
        }
        let fold = match kind.has(Traits::CONSTANT) {
            true => value_of(ir.op(op)).map(Fold::from),
            false => self.fold_with_models(ir, op),
        };
        let Some(Fold::Results(folded)) = fold else {
            return self.vary(ir, results);
        };
        for (result, folded) in results.zip(folded) {
            let known = match folded {
                Folded::Attr(value) => self.model(ir, kind, value, ir.ty(result)),
                Folded::Value(value) => match ir.def(value) {
                    _ if ir.ty(value) != ir.ty(result) => Lattice::Varying,
                    Some(model) if model.block().is_none() => Lattice::Constant(model.id),
                    Some(def) if let Some(constant) = ir.constant(value) => {
                        self.model(ir, def.kind(), constant, ir.ty(value))
                    }
                    _ => Lattice::Varying,
                },
            };
            self.join(ir, result, known);
        }
    }

    fn fold_with_models(&self, ir: &mut Ir, op: Op) -> Option<Fold> {
        let fold = ir.op(op).kind().fold?;
        let operands = Values::from(ir.op(op).operands());
        let mut replaced = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            if let Lattice::Constant(model) = self.values.get(operand)
                && ir.constant(operand).is_none()
            {
                ir.set_operand(op, index, ir.op(model).result(0));
                replaced.push(index);
            }
        }
        let outcome = fold(ir.op(op));
        for index in replaced {
            ir.set_operand(op, index, operands[index]);
        }
        outcome
    }

    /// Replaces each value that is a constant by one at the start of its function. The order is mlir-opt's.
    fn rewrite(&self, ir: &mut Ir, root: Op) {
        let mut copies = FxHashMap::default();
        let mut replace = |ir: &mut Ir, value: Value, home: Block| {
            let Lattice::Constant(model) = self.values.get(value) else {
                return false;
            };
            let copy = *copies.entry((home, model)).or_insert_with(|| {
                let copy = ir.at(ir.start_of(home), |ir| {
                    ir.clone_op(model, &mut CloneMap::default())
                });
                ir.set_loc(copy, spv_ir::Loc::UNKNOWN);
                ir.op(copy).result(0)
            });
            ir.replace_uses(value, copy);
            true
        };
        let mut pending = Vec::new();
        queue_blocks(ir.op(root), None, &mut pending);
        while let Some((block, home)) = pending.pop() {
            for op in ir.op_ids(block) {
                let results = ir.op(op).results();
                let replaced = results
                    .clone()
                    .filter(|&result| replace(ir, result, home))
                    .count();
                if replaced > 0 && replaced == results.len() && ir.op(op).is_removable() {
                    ir.erase(op);
                } else if !ir.op(op).has(Traits::SEALED) {
                    queue_blocks(ir.op(op), Some(home), &mut pending);
                }
            }
            for arg in ir.args(block).to_vec() {
                replace(ir, arg, home);
            }
        }
    }
}

/// Adds the blocks of `op`, each with the block where its constants go. Those of `op` itself go to `outer`.
fn queue_blocks(op: OpRef, outer: Option<Block>, pending: &mut Vec<(Block, Block)>) {
    let is_isolated = op.has(Traits::ISOLATED.with(Traits::UNREGISTERED));
    for &region in op.regions() {
        let own = op.ir.first_block(region);
        let Some(home) = (if is_isolated { own } else { outer.or(own) }) else {
            continue;
        };
        let blocks =
            std::iter::successors(op.ir.last_block(region), |&block| op.ir.prev_block(block));
        pending.extend(blocks.map(|block| (block, home)));
    }
}
