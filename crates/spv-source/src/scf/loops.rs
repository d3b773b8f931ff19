//! The canonicalizations of `scf.for`, `scf.while` and `scf.parallel`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_ir::{Attr, Ir, Op, OpRef, Owner, Rewrite, Use, Value, Values};

use super::rebuild::{
    Channel, forward, inline_before, kept, needed_channels, replace_by_block, retain_operands,
    retain_results,
};
use super::{ConditionOp, ForOp, Parallel, ParallelOp, body, terminator};
use crate::arith::{self, CmpIPredicate};
use crate::family::Family;

pub(super) const FOR: &[Rewrite] = &[
    unroll_trivial_loop,
    forward_circling_values,
    forward_carried_values,
    drop_dead_carried_values,
    super::tensors::carry_static_types,
];
pub(super) const PARALLEL: &[Rewrite] = &[drop_trivial_dimensions, join_nested_parallel];
pub(super) const WHILE: &[Rewrite] = &[
    assume_condition,
    reuse_comparison,
    forward_while_values,
    drop_dead_while_values,
];

/// How often a loop runs, if its bounds say so.
fn trip_count(ir: &Ir, [lower, upper, step]: [Value; 3], is_unsigned: bool) -> Option<i128> {
    if lower == upper {
        return Some(0);
    }
    let number = |value| {
        if is_unsigned {
            ir.constant(value)?.as_u64().map(i128::from)
        } else {
            ir.constant_int(value).map(i128::from)
        }
    };
    let distance = number(lower)
        .zip(number(upper))
        .map(|(lower, upper)| upper - lower)
        .or_else(|| {
            let sum = ir
                .def_of_kind(upper, arith::AddI)
                .filter(|sum| sum.lhs() == lower)?;
            let flag = if is_unsigned {
                arith::Overflow::NoUnsignedWrap
            } else {
                arith::Overflow::NoSignedWrap
            };
            if flag.is_set(sum) {
                number(sum.rhs())
            } else {
                None
            }
        })?;
    if distance <= 0 {
        Some(0)
    } else {
        number(step)
            .filter(|&step| step > 0)
            .map(|step| (distance + step - 1) / step)
    }
}

/// A loop that never runs is its initial values, and one that runs once is its body.
fn unroll_trivial_loop(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ForOp::new(ir.op(op));
    let trips = trip_count(
        ir,
        [old.lower_bound(), old.upper_bound(), old.step()],
        old.is_unsigned(),
    )?;
    let inits = Values::from(old.inits());
    let block = old.body();
    let last = terminator(*old, 0);
    if trips == 0 {
        ir.replace_op(op, &inits);
        return Some(());
    }
    let only_yields_outer_values = last.prev().is_none()
        && last
            .operands()
            .iter()
            .all(|&value| !ir.is_defined_within(value, op));
    let args = Values::from_iter([old.lower_bound()].into_iter().chain(inits));
    if trips != 1 && !only_yields_outer_values {
        return None;
    }
    replace_by_block(ir, op, block, &args)
}

/// Carried values that start alike and only pass each other on keep their initial value.
fn forward_circling_values(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    let block = body(old, 0);
    let inits = ForOp::new(old).inits();
    let last = terminator(old, 0);
    let source = |index: usize| {
        let next = last.operand(index);
        if ir.owner(next) != Owner::Block(block) {
            return None;
        }
        ir.value_index(next)
            .checked_sub(1)
            .filter(|&source| inits[source] == inits[index])
    };
    (0..inits.len()).find_map(source)?;

    // A value without such a source may change, and then so may those that it is passed on to.
    let mut may_change = Vec::from_iter((0..inits.len()).map(|index| source(index).is_none()));
    let mut pending = Vec::from_iter((0..inits.len()).filter(|&index| may_change[index]));
    while let Some(index) = pending.pop() {
        for used in ir
            .uses(ir.args(block)[1 + index])
            .filter(|used| used.op == last.id)
        {
            if !std::mem::replace(&mut may_change[used.index], true) {
                pending.push(used.index);
            }
        }
    }
    let constant = (0..inits.len()).filter(|&index| !may_change[index]);
    let pairs = constant.flat_map(|index| {
        [ir.args(block)[1 + index], old.result(index)].map(|value| (value, inits[index]))
    });
    forward(ir, Vec::from_iter(pairs))
}

/// A carried value that never changes is its initial value, and two that start and go on alike are one.
fn forward_carried_values(ir: &mut Ir, op: Op) -> Option<()> {
    let block = body(ir.op(op), 0);
    let last = terminator(ir.op(op), 0).id;
    let mut first_with = FxHashMap::default();
    let mut changed = None;
    let mut pending = Vec::from_iter((0..ir.op(op).results().len()).rev());
    while let Some(index) = pending.pop() {
        let init = ForOp::new(ir.op(op)).inits()[index];
        let arg = ir.args(block)[1 + index];
        let result = ir.op(op).result(index);
        let next = ir.op(last).operand(index);
        let same = if next == arg || next == init {
            [init, init]
        } else {
            *first_with.entry((init, next)).or_insert([arg, result])
        };
        if same[0] != arg {
            // The values that this one is passed on to may now be known too.
            let passed_on = ir.uses(arg).filter(|used| used.op == last);
            pending.extend(passed_on.map(|used| used.index));
            changed = forward(ir, [arg, result].into_iter().zip(same)).or(changed);
        }
    }
    changed
}

fn drop_dead_carried_values(ir: &mut Ir, op: Op) -> Option<()> {
    let block = body(ir.op(op), 0);
    let last = terminator(ir.op(op), 0).id;
    let channels = Vec::from_iter(
        ir.op(op)
            .results()
            .enumerate()
            .map(|(index, result)| Channel {
                sender: Use { op: last, index },
                receivers: Values::from_iter([ir.args(block)[1 + index], result]),
            }),
    );
    let keep = needed_channels(ir, &channels)?;
    retain_operands(ir, op, 3, &keep);
    retain_operands(ir, last, 0, &keep);
    ir.retain_args(block, |index| index == 0 || keep[index - 1]);
    retain_results(ir, op, &keep);
    Some(())
}

/// Each value that the condition of a while loop passes, with the argument of the body that receives it.
fn passed_to_body(op: OpRef) -> Vec<(Value, Value)> {
    ConditionOp::new(terminator(op, 0))
        .args()
        .iter()
        .copied()
        .zip(op.ir.args(body(op, 1)).iter().copied())
        .collect()
}

/// In the body, the condition is true.
fn assume_condition(ir: &mut Ir, op: Op) -> Option<()> {
    let condition = ConditionOp::new(terminator(ir.op(op), 0)).condition();
    let mut known = passed_to_body(ir.op(op));
    known.retain(|&(value, arg)| value == condition && ir.is_used(arg));
    known.first()?;
    let truth = arith::constant(ir, Attr::bool(true));
    forward(ir, known.into_iter().map(|(_, arg)| (arg, truth)))
}

/// In the body, the comparison that is the condition has a known outcome.
fn reuse_comparison(ir: &mut Ir, op: Op) -> Option<()> {
    let test = ir.def_of_kind(
        ConditionOp::new(terminator(ir.op(op), 0)).condition(),
        arith::CmpI,
    )?;
    let predicate = CmpIPredicate::of(test);
    let mut known = Vec::new();
    for (value, arg) in passed_to_body(ir.op(op)) {
        for used in ir
            .uses(arg)
            .filter(|used| ir.op(used.op).is(arith::CmpI) && test.operand(used.index) == value)
        {
            let again = ir.op(used.op);
            let other = 1 - used.index;
            let is_related = [predicate, predicate.inverted()].contains(&CmpIPredicate::of(again));
            if is_related && again.operand(other) == test.operand(other) {
                known.push((again.result(0), CmpIPredicate::of(again) == predicate));
            }
        }
    }
    known.retain(|&(result, _)| ir.is_used(result));
    let pairs = Vec::from_iter(
        known
            .into_iter()
            .map(|(result, truth)| (result, arith::constant(ir, Attr::bool(truth)))),
    );
    forward(ir, pairs)
}

/// Replaces the arguments and the results that always hold an outer value, or the same as an earlier one.
fn forward_while_values(ir: &mut Ir, op: Op) -> Option<()> {
    let [before, after] = [0, 1].map(|region| body(ir.op(op), region));
    let [condition, last] = [0, 1].map(|region| terminator(ir.op(op), region).id);
    let inputs = (0..ir.args(before).len()).map(|index| Use { op: last, index });
    let outputs = (1..=ir.args(after).len()).map(|index| Use {
        op: condition,
        index,
    });
    let mut pending = Vec::from_iter(inputs.chain(outputs).rev());
    let mut first_with = FxHashMap::default();
    let mut changed = None;
    while let Some(sender) = pending.pop() {
        let mut sent = ir.op(sender.op).operand(sender.index);
        let mut pairs = SmallVec::<[_; 2]>::new();
        if sender.op == last {
            let arg = ir.args(before)[sender.index];
            let init = ir.op(op).operand(sender.index);
            if ir.owner(sent) == Owner::Block(after) {
                sent = ir.op(condition).operand(1 + ir.value_index(sent));
            }
            if sent == arg || sent == init {
                pairs.push((arg, init));
            }
        } else if let Some(index) = sender.index.checked_sub(1) {
            let receivers = [ir.args(after)[index], ir.op(op).result(index)];
            let same = if ir.is_defined_within(sent, op) {
                *first_with.entry(sent).or_insert(receivers)
            } else {
                [sent; 2]
            };
            pairs.extend(
                receivers
                    .into_iter()
                    .zip(same)
                    .filter(|(old, new)| old != new),
            );
        }
        // The values that these are passed on to may now be known too.
        let passed_on = pairs.iter().flat_map(|&(old, _)| ir.uses(old));
        pending.extend(passed_on.filter(|used| used.op == last || used.op == condition));
        changed = forward(ir, pairs).or(changed);
    }
    changed
}

fn drop_dead_while_values(ir: &mut Ir, op: Op) -> Option<()> {
    let [before, after] = [0, 1].map(|region| body(ir.op(op), region));
    let [condition, last] = [0, 1].map(|region| terminator(ir.op(op), region).id);
    let inputs = ir
        .args(before)
        .iter()
        .enumerate()
        .map(|(index, &arg)| Channel {
            sender: Use { op: last, index },
            receivers: Values::from_iter([arg]),
        });
    let outputs = ir
        .op(op)
        .results()
        .enumerate()
        .map(|(index, result)| Channel {
            sender: Use {
                op: condition,
                index: 1 + index,
            },
            receivers: Values::from_iter([ir.args(after)[index], result]),
        });
    let channels = Vec::from_iter(inputs.chain(outputs));
    let keep = needed_channels(ir, &channels)?;
    let (inputs, outputs) = keep.split_at(ir.args(before).len());
    retain_operands(ir, op, 0, inputs);
    retain_operands(ir, last, 0, inputs);
    ir.retain_args(before, |index| inputs[index]);
    retain_operands(ir, condition, 1, outputs);
    ir.retain_args(after, |index| outputs[index]);
    retain_results(ir, op, outputs);
    Some(())
}

/// The lower bounds, the upper bounds, the steps and the initial values of a parallel loop.
fn parallel_groups(op: OpRef) -> [Values; 4] {
    let op = ParallelOp::new(op);
    [op.lower_bounds(), op.upper_bounds(), op.steps(), op.inits()].map(Values::from)
}

fn set_parallel_groups(ir: &mut Ir, op: Op, groups: [Values; 4]) {
    ir.set_operands(op, &groups.concat());
    ir.set_segments(op, groups.iter().map(Values::len));
}

fn drop_trivial_dimensions(ir: &mut Ir, op: Op) -> Option<()> {
    let [lower, upper, step, inits] = parallel_groups(ir.op(op));
    let block = body(ir.op(op), 0);
    let trips = Vec::from_iter(
        (0..step.len()).map(|at| trip_count(ir, [lower[at], upper[at], step[at]], false)),
    );
    if trips.contains(&Some(0)) {
        ir.replace_op(op, &inits);
        return Some(());
    }
    let keep = Vec::from_iter(trips.iter().map(|&trips| trips != Some(1)));
    if !keep.contains(&false) {
        return None;
    }
    for at in (0..keep.len()).filter(|&at| !keep[at]) {
        ir.replace_uses(ir.args(block)[at], lower[at]);
    }
    ir.retain_args(block, |index| keep[index]);
    if keep.contains(&true) {
        set_parallel_groups(
            ir,
            op,
            [
                kept(&lower, &keep),
                kept(&upper, &keep),
                kept(&step, &keep),
                inits,
            ],
        );
        return Some(());
    }
    let reduce = terminator(ir.op(op), 0).id;
    let results = Values::from_iter(inits.iter().enumerate().flat_map(|(index, &init)| {
        let combine = body(ir.op(reduce), index);
        let value = ir.op(reduce).operand(index);
        inline_before(ir, combine, reduce, &[init, value])
    }));
    inline_before(ir, block, op, &[]);
    ir.replace_op(op, &results);
    Some(())
}

/// A parallel loop that only holds another, whose bounds do not depend on it, becomes one loop over both ranges.
fn join_nested_parallel(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = ir.op(op);
    let block = body(ir.op(op), 0);
    let inner = ir
        .first_op(block)
        .filter(|inner| inner.is(Parallel) && inner.results().len() == 0)?;
    let is_independent = inner
        .operands()
        .iter()
        .all(|value| !ir.args(block).contains(value));
    if outer.results().len() > 0 || inner.next()?.next().is_some() || !is_independent {
        return None;
    }
    let mut groups = parallel_groups(outer);
    let inner_block = body(inner, 0);
    let inner_id = inner.id;
    for (group, more) in groups.iter_mut().zip(parallel_groups(inner)) {
        group.extend(more);
    }
    let counters = Values::from(ir.args(inner_block));
    let counters = Values::from_iter(
        counters
            .iter()
            .map(|&old| ir.add_arg(block, ir.ty(old), ir.value_loc(old))),
    );
    inline_before(ir, inner_block, inner_id, &counters);
    ir.erase(inner_id);
    set_parallel_groups(ir, op, groups);
    Some(())
}
