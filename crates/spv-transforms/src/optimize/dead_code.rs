//! `--spirv-dce`: keeps only what an effect needs.
//!
//! Everything starts dead, so values that only feed each other go, and so do loads, variables that are only stored to,
//! and whole selections and loops.

use rustc_hash::FxHashMap;
use spv_grammar::MemoryAccess;
use spv_ir::{Block, IdMap, Ir, Op, OpRef, Owner, Result, Traits, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, AccessOp, ChoiceOp};

use super::pointers::{Places, Sharing, base_of, plain_access};
use super::{chosen_by, functions, is_construct, merge_of, with_results};

pub static PASS: PassDef = PassDef::new(
    "spirv-dce",
    "Erase the values, variables, selections and loops that no effect needs",
    run,
)
.on(spirv::Module);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let mut places = Places::default();
    for function in functions(cx.ir.op(module)) {
        let Liveness { ops, values, .. } = Liveness::of(cx.ir.op(function), &mut places);
        sweep(cx.ir, function, &ops, &values);
    }
    Ok(())
}

/// Ops whose rows say nothing of their effects, as upstream's do, and that only compute.
fn only_computes(op: OpRef) -> bool {
    [
        spirv::Variable,
        spirv::ConvertPtrToU,
        spirv::ConvertUToPtr,
        spirv::ExtIsHelperInvocation,
    ]
    .contains(&op.kind())
}

#[derive(Default)]
struct Liveness {
    ops: IdMap<Op, bool>,
    values: IdMap<Value, bool>,
    pending: Vec<Value>,
    /// The stores to each local variable, which live if it does.
    stores: FxHashMap<Value, Vec<Op>>,
    /// The edges into each block that has arguments.
    edges: FxHashMap<Block, Vec<(Op, usize)>>,
}

impl Liveness {
    fn of(function: OpRef, places: &mut Places) -> Self {
        let ir = function.ir;
        let mut live = Self::default();
        let mut roots = vec![function.id];
        function.for_each(|op| {
            for (edge, &target) in op.successors().iter().enumerate() {
                if !ir.args(target).is_empty() {
                    live.edges.entry(target).or_default().push((op.id, edge));
                }
            }
            let has_effect = if let Some(access) = AccessOp::of(op) {
                live.access_has_effect(access, places)
            } else if op.has(Traits::TERMINATOR) {
                op.successors().is_empty()
                    && ![spirv::Merge, spirv::Yield, spirv::Unreachable].contains(&op.kind())
            } else {
                !op.is_removable()
                    && !is_construct(op)
                    && !only_computes(op)
                    && op.attr(spirv::DEBUG_ONLY).is_none()
            };
            if has_effect {
                roots.push(op.id);
            }
        });
        for root in roots {
            live.need_op(ir.op(root));
        }
        while let Some(value) = live.pending.pop() {
            live.need_definition(ir, value);
        }
        live
    }

    /// A plain store to a local variable has none of its own, and is noted instead.
    fn access_has_effect(&mut self, access: AccessOp, places: &mut Places) -> bool {
        let ir = access.ir;
        let is_volatile = access.flags().contains(MemoryAccess::VOLATILE)
            || places.of(ir, access.pointer()).sharing == Sharing::Volatile;
        if is_volatile || access.is(spirv::Load) {
            return is_volatile;
        }
        let base = base_of(ir, access.pointer());
        let is_local =
            plain_access(*access).is_some() && ir.def_of_kind(base, spirv::Variable).is_some();
        if is_local {
            self.stores.entry(base).or_default().push(access.id);
        }
        !is_local
    }

    fn need(&mut self, value: Value) {
        if !self.values.set(value, true) {
            self.pending.push(value);
        }
    }

    /// An op needs its operands, and the constructs around it need the conditions of their branches.
    fn need_op(&mut self, op: OpRef) {
        for op in std::iter::once(op).chain(op.ancestors()) {
            if self.ops.set(op.id, true) {
                return;
            }
            for &operand in op.operands() {
                self.need(operand);
            }
            for child in op.children() {
                if let Some(choice) = ChoiceOp::of(child).and_then(chosen_by) {
                    self.need(choice);
                } else if op.has(Traits::SEALED) {
                    self.need_op(child);
                }
            }
            if op.is(spirv::Func) {
                return;
            }
        }
    }

    fn need_definition(&mut self, ir: &Ir, value: Value) {
        let index = ir.value_index(value);
        match ir.owner(value) {
            Owner::Op(op) => {
                let op = ir.op(op);
                self.need_op(op);
                if is_construct(op)
                    && let Some(merge) = merge_of(op)
                {
                    self.need(merge.operand(index));
                }
                for store in self.stores.remove(&value).unwrap_or_default() {
                    self.need_op(ir.op(store));
                }
            }
            Owner::Block(block) => {
                for position in 0..self.edges.get(&block).map_or(0, Vec::len) {
                    let (branch, edge) = self.edges[&block][position];
                    self.need(ir.op(branch).successor_operands(edge)[index]);
                }
            }
        }
    }
}

fn sweep(ir: &mut Ir, parent: Op, ops: &IdMap<Op, bool>, values: &IdMap<Value, bool>) {
    let blocks = Vec::from_iter(ir.blocks(ir.op(parent).region(0)));
    for &block in &blocks {
        for id in ir.op_ids(block).into_iter().rev() {
            let op = ir.op(id);
            if op.has(Traits::TERMINATOR) {
                ir.edit_edges(id, |ir, _, target, passed| {
                    let mut args = ir.args(*target).iter();
                    passed.retain(|_| args.next().is_some_and(|&arg| values.get(arg)));
                });
            } else if !ops.get(id) {
                let describes_live = op.attr(spirv::DEBUG_ONLY).is_some()
                    && op.operands().iter().all(|&operand| values.get(operand));
                if !describes_live {
                    ir.erase(id);
                }
            } else if is_construct(op) {
                sweep(ir, id, ops, values);
                drop_results(ir, id, values);
            }
        }
    }
    for &block in blocks.iter().skip(1) {
        let is_live = Vec::from_iter(ir.args(block).iter().map(|&arg| values.get(arg)));
        if is_live.contains(&false) {
            ir.retain_args(block, |index| is_live[index]);
        }
    }
}

fn drop_results(ir: &mut Ir, construct: Op, values: &IdMap<Value, bool>) {
    let op = ir.op(construct);
    let Some(merge) = merge_of(op) else { return };
    let (kept, yielded): (Values, Values) = op
        .results()
        .zip(merge.operands().iter().copied())
        .filter(|&(result, _)| values.get(result))
        .unzip();
    if kept.len() == op.results().len() {
        return;
    }
    let new = with_results(ir, construct, &yielded);
    for (old, new) in kept.into_iter().zip(ir.op(new).results()) {
        ir.replace_uses(old, new);
    }
    ir.erase(construct);
}
