//! Brings all threads of a block to each subgroup op, which its emulation needs for its barriers.
//!
//! Where threads may part around such an op, the branch becomes a mask. Every thread then runs both arms of a choice,
//! and runs a loop while any thread would. The other ops in there run only in the threads whose mask is set.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Block, Op, OpRef, Position, Traits, Type, Value, Values};
use spv_source::arith::{self, CmpIPredicate};
use spv_source::{scf, ub};

use super::emulated::splat;
use super::is_exchange;
use super::uniformity::Uniformity;
use super::workgroup::Workgroup;
use crate::Code;

/// Whether a thread takes part. Without a value, all do.
type Mask = Option<Value>;

/// Rewrites the control flow of `kernel`, and returns its exchanges with their masks.
pub(super) fn converge(group: &mut Workgroup, kernel: Op) -> Vec<(Op, Mask)> {
    let c = group.c;
    let mut converger = Converger {
        c,
        group,
        may_diverge: enclosing_ops(c.ir().op(kernel)),
        exchanges: Vec::new(),
    };
    converger.regions(kernel);
    converger.exchanges
}

/// The ops that have an exchange within them, and for each whether threads may take different ways through it.
fn enclosing_ops(kernel: OpRef) -> FxHashMap<Op, bool> {
    let uniformity = Uniformity::within_block(kernel);
    let mut enclosing = FxHashMap::default();
    for exchange in kernel.find_all(is_exchange) {
        for outer in kernel.ir.op(exchange).ancestors() {
            if outer.id == kernel.id || enclosing.contains_key(&outer.id) {
                break;
            }
            enclosing.insert(outer.id, uniformity.may_diverge(outer));
        }
    }
    enclosing
}

struct Converger<'g, 'a, 'ir> {
    c: &'a Code<'ir>,
    group: &'g mut Workgroup<'a, 'ir>,
    may_diverge: FxHashMap<Op, bool>,
    exchanges: Vec<(Op, Mask)>,
}

impl Converger<'_, '_, '_> {
    /// Visits the regions of `op`, which all threads run alike.
    fn regions(&mut self, op: Op) {
        let blocks = {
            let ir = self.c.ir();
            let regions = ir.op(op).regions().iter();
            Vec::from_iter(regions.flat_map(|&region| ir.blocks(region)))
        };
        for block in blocks {
            self.block(block, None);
        }
    }

    fn block(&mut self, block: Block, mask: Mask) {
        let c = self.c;
        let ops = c.ir().op_ids(block);
        let mut run = Vec::new();
        for op in ops {
            let is_exchange = is_exchange(c.ir().op(op));
            let may_diverge = self.may_diverge.get(&op).copied();
            if !is_exchange && may_diverge.is_none() && !is_for_all_threads(c.ir().op(op)) {
                run.push(op);
                continue;
            }
            c.edit().build_at(op);
            if let Some(mask) = mask {
                guard(c, &run, mask);
            }
            run.clear();
            match may_diverge {
                Some(false) if mask.is_none() => self.regions(op),
                Some(_) => self.flatten(op, mask),
                None if is_exchange => self.exchanges.push((op, mask)),
                None => {}
            }
        }
    }

    fn flatten(&mut self, op: Op, mask: Mask) {
        let c = self.c;
        let mask = mask.unwrap_or_else(|| c.int(Type::I1, 1));
        let kind = c.ir().op(op).kind();
        let operands = Values::from_slice(c.ir().op(op).operands());
        let results = match kind {
            _ if kind == scf::For => self.counted_loop(op, &operands, mask),
            _ if kind == scf::While => self.conditional_loop(op, &operands, mask),
            _ if kind == scf::If => self.choice(op, &[c.xor(operands[0], 1)], mask),
            _ if kind == scf::IndexSwitch => {
                let cases = scf::IndexSwitchOp::new(c.ir().op(op)).cases().into_iter();
                let hits = Vec::from_iter(cases.map(|case| c.eq(operands[0], case)));
                self.choice(op, &hits, mask)
            }
            _ => self.inline(op, 0, &[], mask),
        };
        c.edit().replace_op(op, &results);
    }

    /// Moves region `index` of `op` to where `c` stands, to run under `mask`. Returns what its terminator passes on.
    fn inline(&mut self, op: Op, index: usize, args: &[Value], mask: Value) -> Values {
        let c = self.c;
        let Some(block) = c.ir().op(op).entry(index) else {
            return Values::new();
        };
        let here = c.ir().position();
        c.at(here, || self.block(block, Some(mask)));
        let terminator = scf::terminator(c.ir().op(op), index).id;
        c.edit().inline_block(block, here, args);
        let passed = Values::from_slice(c.ir().op(terminator).operands());
        c.edit().erase(terminator);
        passed
    }

    /// Region `n + 1` of `op` is for the threads in which `hits[n]` holds, and region 0 for the rest.
    fn choice(&mut self, op: Op, hits: &[Value], mask: Value) -> Values {
        let c = self.c;
        let rest = hits
            .iter()
            .fold(mask, |rest, &hit| c.and(rest, c.xor(hit, 1)));
        let mut results = self.inline(op, 0, &[], rest);
        for (index, &hit) in (1..).zip(hits) {
            let yielded = self.inline(op, index, &[], c.and(mask, hit));
            results = merge(c, hit, &yielded, &results);
        }
        results
    }

    /// The new loop carries whether the thread still runs, the counter, and what `op` carries.
    fn counted_loop(&mut self, op: Op, operands: &[Value], mask: Value) -> Values {
        let c = self.c;
        let [lower, upper, step] = [0, 1, 2].map(|index| operands[index]);
        let is_below = if scf::is_unsigned(c.ir().op(op)) {
            CmpIPredicate::Ult
        } else {
            CmpIPredicate::Slt
        };
        let starts = c.and(mask, c.compare(is_below, lower, upper));
        let initial = [&[starts, lower], &operands[3..]].concat();
        let types = types_of(c, &initial);
        let new = c.edit().create_op(scf::While, &initial, &types, &[]);
        c.fill(new, 0, &types, scf::Condition, |state| {
            [&[self.group.any(state[0])], state].concat().into()
        });
        c.fill(new, 1, &types, scf::Yield, |state| {
            let runs = state[0];
            let counter = state[1];
            let yielded = self.inline(op, 0, &state[1..], runs);
            // The distance to the bound cannot overflow, as the next counter could.
            let goes_on = c.and(runs, c.below(step, c.sub(upper, counter)));
            let carried = merge(c, runs, &yielded, &state[2..]);
            [&[goes_on, c.add(counter, step)], &carried[..]]
                .concat()
                .into()
        });
        c.results(new)[2..].into()
    }

    /// The new loop carries whether the thread still runs, its results so far, and what `op` carries.
    fn conditional_loop(&mut self, op: Op, operands: &[Value], mask: Value) -> Values {
        let c = self.c;
        let results = c.results(op);
        let mut state = vec![mask];
        state.extend(results.iter().map(|&result| filler(c, c.ty(result))));
        let kept = state.len();
        state.extend_from_slice(operands);
        let types = types_of(c, &state);
        let new = c.edit().create_op(scf::While, &state, &types[..kept], &[]);
        c.fill(new, 0, &types, scf::Condition, |state| {
            let runs = state[0];
            let passed = self.inline(op, 0, &state[kept..], runs);
            let goes_on = c.and(runs, passed[0]);
            let results = merge(c, runs, &passed[1..], &state[1..kept]);
            [&[self.group.any(goes_on), goes_on], &results[..]]
                .concat()
                .into()
        });
        c.fill(new, 1, &types[..kept], scf::Yield, |state| {
            let carried = self.inline(op, 1, &state[1..], state[0]);
            [state, &carried].concat().into()
        });
        c.results(new)[1..].into()
    }
}

/// Whether `op` stays outside of any guard: it is harmless, or names memory, which no choice can yield.
fn is_for_all_threads(op: OpRef) -> bool {
    op.has(Traits::TERMINATOR) || op.is(arith::Constant) || op.result_types().any(Type::is_memref)
}

/// Moves `ops` into an `scf.if` on `mask`, built where `c` stands.
fn guard(c: &Code, ops: &[Op], mask: Value) {
    if ops.is_empty() {
        return;
    }
    let block = c.edit().new_block();
    for &op in ops {
        c.edit().move_op(op, Position::End(block));
    }
    let is_outside = |user: OpRef| {
        let mut nest = std::iter::once(user).chain(user.ancestors());
        nest.all(|op| op.block() != Some(block))
    };
    let defined = ops.iter().flat_map(|&op| c.results(op));
    let escaping = Values::from_iter(defined.filter(|&value| c.ir().users(value).any(is_outside)));
    let types = types_of(c, &escaping);
    let choice = c.edit().create_op(scf::If, &[mask], &types, &[]);
    for (&old, new) in escaping.iter().zip(c.results(choice)) {
        let uses = Vec::from_iter(c.ir().uses(old));
        for used in uses {
            if is_outside(c.ir().op(used.op)) {
                c.edit().set_operand(used.op, used.index, new);
            }
        }
    }
    c.fill(choice, 0, &[], scf::Yield, |_| {
        let here = c.ir().position();
        for &op in ops {
            c.edit().move_op(op, here);
        }
        escaping
    });
    c.fill(choice, 1, &[], scf::Yield, |_| {
        types.iter().map(|&ty| filler(c, ty)).collect()
    });
}

fn merge(c: &Code, condition: Value, then: &[Value], otherwise: &[Value]) -> Values {
    let pairs = then.iter().zip(otherwise);
    pairs.map(|(&a, &b)| c.select(condition, a, b)).collect()
}

fn types_of(c: &Code, values: &[Value]) -> Vec<Type> {
    values.iter().map(|&value| c.ty(value)).collect()
}

/// What a thread holds in place of a value that it skipped. Masks are made from such values, so it is not poison.
fn filler(c: &Code, ty: Type) -> Value {
    let element = ty.element_or_self();
    if element.is_scalar() {
        splat(c, Attr::from_bits(element, 0), ty)
    } else {
        c.create(ub::Poison, &[], ty)
    }
}
