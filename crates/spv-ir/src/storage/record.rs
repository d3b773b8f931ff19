//! The record of an op. Records are a third of all memory, so what few ops need lies in a table of its own.

use std::sync::atomic::AtomicU16;

use smallvec::SmallVec;

use super::signature::{NO_SIGNATURE, NOT_ASKED};
use super::{Ir, Run};
use crate::{Attr, Block, Id, Loc, Op, OpKind, Region};

/// The table of properties opens with a run of absent ones, which ops share until they get one.
pub(super) const NO_PROPS: u32 = 0;
pub(crate) const SHARED_PROPS: usize = 16;

/// In place of a count: the true one is in the op's [`ExtraData`].
const MANY: u8 = u8::MAX;

/// The top bits of [`OpData::rest`].
const HAS_EXTRA: u32 = 1 << 31;
const ERASED: u32 = 1 << 30;
/// Its properties lie in the run that ops with its signature share, so it needs a copy before it changes one.
const SHARES_PROPS: u32 = 1 << 29;

pub(super) struct OpData {
    pub kind: OpKind,
    pub loc: Loc,
    pub parent: Option<Block>,
    pub prev: Option<Op>,
    pub next: Option<Op>,
    pub first_operand: u32,
    pub first_result: u32,
    operand_count: u8,
    result_count: u8,
    /// The number of its [signature](super::signature).
    pub signature: AtomicU16,
    /// Three flags, and the index of its [`ExtraData`] if it has that, and else where its properties start.
    rest: u32,
}

const _: () = assert!(size_of::<OpData>() <= 40);

impl OpData {
    #[inline(always)]
    pub fn has_extra(&self) -> bool {
        self.rest & HAS_EXTRA != 0
    }

    #[inline(always)]
    pub fn extra_index(&self) -> Option<usize> {
        self.has_extra().then(|| self.index() as usize)
    }

    #[inline(always)]
    pub fn is_erased(&self) -> bool {
        self.rest & ERASED != 0
    }

    #[inline(always)]
    pub fn mark_erased(&mut self) {
        self.rest |= ERASED;
    }

    #[inline(always)]
    fn index(&self) -> u32 {
        self.rest & (SHARES_PROPS - 1)
    }

    #[inline(always)]
    fn set_index(&mut self, index: u32) {
        self.rest = self.rest - self.index() + index;
    }
}

/// The parts that few ops have.
#[derive(Default)]
pub(super) struct ExtraData {
    pub attrs: Option<Attr>,
    pub regions: SmallVec<[Region; 2]>,
    pub successors: SmallVec<[Block; 2]>,
    first_prop: u32,
    operand_count: u32,
    result_count: u32,
}

impl Ir {
    /// Adds the op whose parts were just pushed, at the insertion point. Its properties start at `props`, which
    /// may come from [`Self::props_for`].
    /// `signature` is the number of its signature, if that is known.
    #[inline(always)]
    pub(super) fn push_op(
        &mut self,
        kind: OpKind,
        props: u32,
        operands: Run,
        results: u32,
        signature: u16,
    ) -> Op {
        let op = self.next_op();
        let (parent, prev, next) = self.make_room(op, self.position);
        self.ops.push(OpData {
            kind,
            loc: self.loc,
            parent,
            prev,
            next,
            first_operand: operands.start,
            first_result: self.values.len() as u32 - results,
            operand_count: operands.len as u8,
            result_count: results as u8,
            signature: AtomicU16::new(signature),
            rest: props,
        });
        if operands.len.max(results) >= MANY.into() {
            self.set_large_counts(op, operands.len, results);
        }
        if parent.is_some() {
            self.touch_in(op, parent);
        }
        op
    }

    #[cold]
    fn set_large_counts(&mut self, op: Op, operands: u32, results: u32) {
        let extra = self.extra_mut(op);
        extra.operand_count = operands;
        extra.result_count = results;
        let data = &mut self.ops[op.index()];
        data.operand_count = MANY;
        data.result_count = MANY;
    }

    #[inline]
    pub(super) fn set_operand_run(&mut self, op: Op, run: Run) {
        let data = &mut self.ops[op.index()];
        data.first_operand = run.start;
        data.operand_count = run.len as u8;
        *data.signature.get_mut() = NOT_ASKED;
        if run.len >= MANY.into() {
            self.set_large_counts(op, run.len, self.result_run(op).len);
        }
    }

    #[inline(always)]
    pub(super) fn operand_run(&self, op: Op) -> Run {
        let data = &self.ops[op.index()];
        let len = if data.operand_count == MANY {
            self.large_counts(data).0
        } else {
            data.operand_count.into()
        };
        Run {
            start: data.first_operand,
            len,
        }
    }

    #[inline(always)]
    pub(super) fn result_run(&self, op: Op) -> Run {
        let data = &self.ops[op.index()];
        let len = if data.result_count == MANY {
            self.large_counts(data).1
        } else {
            data.result_count.into()
        };
        Run {
            start: data.first_result,
            len,
        }
    }

    /// A call here would make the compiler load all tables' addresses again after each look at an op.
    #[inline(always)]
    fn large_counts(&self, data: &OpData) -> (u32, u32) {
        std::hint::cold_path();
        let extra = &self.extras[data.index() as usize];
        (extra.operand_count, extra.result_count)
    }

    /// Where the op's properties start, which may be [`NO_PROPS`].
    #[inline(always)]
    pub(super) fn first_prop(&self, op: Op) -> u32 {
        self.extra(op)
            .map_or(self.ops[op.index()].index(), |extra| extra.first_prop)
    }

    /// The op's properties, or an empty run if they are [`NO_PROPS`].
    #[inline(always)]
    pub(super) fn prop_run(&self, op: Op) -> Run {
        let start = self.first_prop(op);
        Run {
            start,
            len: if start == NO_PROPS {
                0
            } else {
                self.ops[op.index()].kind.props.len() as u32
            },
        }
    }

    /// The `props` for [`Self::push_op`] of an op with the signature numbered `signature`, which has `count` properties.
    /// They are stored once for each signature.
    #[inline(always)]
    pub(super) fn props_for(
        &mut self,
        signature: u16,
        count: impl FnOnce(&Self) -> usize,
        prop: impl Fn(&Self, usize) -> Option<Attr>,
    ) -> u32 {
        let number = usize::from(signature);
        if let Some(&shared @ 1..) = self.shared_props.get(number) {
            return shared;
        }
        let start = self.push_props(count(self), prop);
        if matches!(signature, NOT_ASKED | NO_SIGNATURE) {
            return start;
        }
        if self.shared_props.len() <= number {
            self.shared_props.resize(number + 1, 0);
        }
        self.shared_props[number] = start | SHARES_PROPS;
        start | SHARES_PROPS
    }

    /// Where the op's properties start, in a run that no other op has.
    #[inline]
    pub(super) fn unshare_props(&mut self, op: Op) -> usize {
        let old = self.first_prop(op);
        let data = &self.ops[op.index()];
        if old != NO_PROPS && data.rest & SHARES_PROPS == 0 {
            return old as usize;
        }
        let start = self.push_props(data.kind.props.len(), |ir, index| {
            ir.props[old as usize + index]
        });
        let data = &mut self.ops[op.index()];
        data.rest &= !SHARES_PROPS;
        match data.extra_index() {
            Some(index) => self.extras[index].first_prop = start,
            None => data.set_index(start),
        }
        start as usize
    }

    /// Gives `op` the discardable attributes that its signature has already.
    #[inline(never)]
    pub(super) fn complete_dictionary(&mut self, op: Op, attrs: Attr) {
        let signature = *self.ops[op.index()].signature.get_mut();
        self.extra_mut(op).attrs = Some(attrs);
        *self.ops[op.index()].signature.get_mut() = signature;
    }

    #[inline(always)]
    pub(super) fn extra(&self, op: Op) -> Option<&ExtraData> {
        self.ops[op.index()]
            .extra_index()
            .map(|index| &self.extras[index])
    }

    /// The op's signature is forgotten, since these parts count for it.
    pub(super) fn extra_mut(&mut self, op: Op) -> &mut ExtraData {
        let data = &mut self.ops[op.index()];
        if !data.has_extra() {
            self.extras.push(ExtraData {
                first_prop: data.index(),
                ..ExtraData::default()
            });
            data.set_index(self.extras.len() as u32 - 1);
            data.rest |= HAS_EXTRA;
        }
        *data.signature.get_mut() = NOT_ASKED;
        &mut self.extras[data.index() as usize]
    }
}
