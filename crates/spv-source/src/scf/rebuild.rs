//! The edits that the canonicalizations of loops and of choices share.

use rustc_hash::FxHashMap;
use spv_ir::{Block, Ir, Op, Position, Use, Value, Values};

/// Those of `values` that `keep` marks.
pub(super) fn kept(values: &[Value], keep: &[bool]) -> Values {
    values
        .iter()
        .zip(keep)
        .filter_map(|(&value, &keep)| keep.then_some(value))
        .collect()
}

/// Removes the operands of `op`, from index `first` on, that `keep` does not mark.
pub(super) fn retain_operands(ir: &mut Ir, op: Op, first: usize, keep: &[bool]) {
    let (fixed, rest) = ir.op(op).operands().split_at(first);
    let operands = Values::from_iter(fixed.iter().copied().chain(kept(rest, keep)));
    ir.set_operands(op, &operands);
}

/// Replaces `op` by one with only the results that `keep` marks. The others must be unused.
pub(super) fn retain_results(ir: &mut Ir, op: Op, keep: &[bool]) {
    let results = kept(&Values::from_iter(ir.op(op).results()), keep);
    let new = ir.create_like(
        op,
        &Values::from(ir.op(op).operands()),
        &Vec::from_iter(ir.types(&results)),
    );
    for (new, old) in ir.op(new).results().zip(results) {
        ir.replace_uses(old, new);
    }
    ir.erase(op);
}

/// Erases the terminator of `block`, and returns its operands.
pub(super) fn take_terminator(ir: &mut Ir, block: Block) -> Values {
    let Some((last, values)) = ir
        .last_op(block)
        .map(|last| (last.id, last.operands().into()))
    else {
        return Values::new();
    };
    ir.erase(last);
    values
}

/// Moves `block` before `op`, with `args` for its arguments, and returns what it yielded.
pub(super) fn inline_before(ir: &mut Ir, block: Block, op: Op, args: &[Value]) -> Values {
    for (old, &new) in ir.take_args(block).into_iter().zip(args) {
        ir.replace_uses(old, new);
    }
    let yielded = take_terminator(ir, block);
    ir.inline_block(block, Position::Before(op), &[]);
    yielded
}

/// Replaces `op` by one run of its `block`.
pub fn replace_by_block(ir: &mut Ir, op: Op, block: Block, args: &[Value]) -> Option<()> {
    let yielded = inline_before(ir, block, op, args);
    ir.replace_op(op, &yielded);
    Some(())
}

/// Replaces each first value by its second, and says whether any was used.
pub(super) fn forward(ir: &mut Ir, pairs: impl IntoIterator<Item = (Value, Value)>) -> Option<()> {
    let mut changed = None;
    for (old, new) in pairs {
        if old != new && ir.is_used(old) {
            ir.replace_uses(old, new);
            changed = Some(());
        }
    }
    changed
}

/// One of the values that a loop passes on: the operand that sends it, and the arguments and results that receive it.
pub(super) struct Channel {
    pub sender: Use,
    pub receivers: Values,
}

/// Which of `channels` are needed, or `None` if all are. It disconnects the others, and erases the ops that only they
/// needed, which may leave more channels unneeded: a whole chain of them goes at once.
pub(super) fn needed_channels(ir: &mut Ir, channels: &[Channel]) -> Option<Vec<bool>> {
    let is_idle =
        |ir: &Ir, channel: &Channel| !channel.receivers.iter().any(|&value| ir.is_used(value));
    let idle = channels.iter().filter(|channel| is_idle(ir, channel));
    let mut released = Vec::from_iter(idle.map(|channel| channel.receivers[0]));
    released.first()?;

    let mut channel_of = FxHashMap::default();
    for (index, channel) in channels.iter().enumerate() {
        channel_of.extend(channel.receivers.iter().map(|&value| (value, index)));
    }
    let mut needed = vec![true; channels.len()];
    while let Some(value) = released.pop() {
        if let Some(&index) = channel_of.get(&value) {
            if needed[index] && is_idle(ir, &channels[index]) {
                needed[index] = false;
                let sender = channels[index].sender;
                let sent = ir.op(sender.op).operand(sender.index);
                let nothing = ir.placeholder(ir.ty(sent));
                ir.set_operand(sender.op, sender.index, nothing);
                released.push(sent);
            }
        } else if let Some(def) = ir.def(value)
            && !def.is_erased()
            && def.is_unused()
            && def.is_removable()
        {
            def.for_each(|op| released.extend(op.operands()));
            ir.erase(def.id);
        }
    }
    Some(needed)
}
