//! Exchanges between the threads of a block, through workgroup memory. Every thread must reach them.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spv_grammar::{Scope, StorageClass};
use spv_ir::{Block, Op, OpKind, OpRef, Position, Type, Value};
use spv_source::gpu::{self, Dimension, Reduction};
use spv_source::{arith, memref, scf};
use spv_spirv::{self as spirv, EnumAttr};

use super::contribution;
use crate::types::identity;
use crate::views::flatten::allocate;
use crate::{Code, CounterPromise};

pub(super) struct Workgroup<'a, 'ir> {
    pub c: &'a Code<'ir>,
    /// This thread's number within its block.
    pub thread: Value,
    pub threads: i64,
    /// A slot for each thread, by type.
    scratch: FxHashMap<Type, Value>,
}

impl<'a, 'ir> Workgroup<'a, 'ir> {
    /// Numbers the threads of `block` where `c` stands, which must dominate every exchange.
    pub fn new(c: &'a Code<'ir>, block: &[i64]) -> Self {
        let id = |axis| gpu::coordinate(&mut c.edit(), gpu::ThreadId, axis);
        let mut thread = id(Dimension::X);
        let mut stride = 1;
        for (sizes, axis) in block.windows(2).zip([Dimension::Y, Dimension::Z]) {
            stride *= sizes[0];
            if sizes[1] > 1 {
                thread = c.add(thread, c.mul(id(axis), stride));
            }
        }
        Self::numbered(c, block, thread)
    }

    pub fn numbered(c: &'a Code<'ir>, block: &[i64], thread: Value) -> Self {
        Workgroup {
            c,
            thread,
            threads: block.iter().product(),
            scratch: FxHashMap::default(),
        }
    }

    /// The least power of two that covers the block.
    pub fn span(&self) -> i64 {
        (self.threads as u64).next_power_of_two() as i64
    }

    fn barrier(&self) {
        self.c.edit().create_op(gpu::Barrier, &[], &[], &[]);
    }

    fn slots(&mut self, element: Type) -> Value {
        let c = self.c;
        let space = StorageClass::Workgroup.attr();
        let ty = Type::memref(&[self.threads], element, None, Some(space));
        let start: Position = c.ir().after_value(self.thread);
        let create = || c.at(start, || allocate(c, memref::Alloc, ty));
        *self.scratch.entry(ty).or_insert_with(create)
    }

    /// Puts each thread's `value` in its slot, where all can see it.
    fn publish(&mut self, value: Value) -> Value {
        let slots = self.slots(self.c.ty(value));
        self.c.store(value, slots, &[self.thread]);
        self.barrier();
        slots
    }

    /// Reads the slot of `thread`, and waits until the slots can be used again.
    fn collect(&self, slots: Value, thread: Value) -> Value {
        let value = self.c.load(slots, &[thread]);
        self.barrier();
        value
    }

    /// The `value` of the thread `source`, which must be one of the block.
    pub fn fetch(&mut self, value: Value, source: Value) -> Value {
        let slots = self.publish(value);
        self.collect(slots, source)
    }

    /// Combines, in order, the values of each cluster of `size` threads that lie `stride` apart. Both are powers of two.
    pub fn reduce(
        &mut self,
        value: Value,
        size: i64,
        stride: i64,
        combine: impl Fn([Value; 2]) -> Value,
    ) -> Value {
        let c = self.c;
        let slots = self.publish(value);
        let rank = c.rem(c.div(self.thread, stride), size);
        let distances = (0..size.ilog2()).map(|step| 1i64 << step);
        for distance in distances.take_while(|distance| distance * stride < self.threads) {
            let partner = c.add(self.thread, distance * stride);
            let leads_pair = c.eq(c.rem(rank, 2 * distance), 0);
            c.when(c.and(leads_pair, c.below(partner, self.threads)), || {
                let pair = [self.thread, partner].map(|at| c.load(slots, &[at]));
                c.store(combine(pair), slots, &[self.thread]);
            });
            self.barrier();
        }
        let is_whole_block = stride == 1 && size >= self.threads;
        let leader = if is_whole_block {
            c.index(0)
        } else {
            c.sub(self.thread, c.mul(rank, stride))
        };
        self.collect(slots, leader)
    }

    /// Whether `condition` holds in any thread.
    pub fn any(&mut self, condition: Value) -> Value {
        let c = self.c;
        let word = c.resize(condition, Type::I32);
        c.ne(self.reduce(word, self.span(), 1, |[a, b]| c.or(a, b)), 0)
    }

    /// The result of the `gpu.all_reduce` `op`.
    pub fn all_reduce(&mut self, op: Op) -> Value {
        let c = self.c;
        let value = contribution(c, op);
        self.reduce(value, self.span(), 1, |pair| {
            gpu::combine(&mut c.edit(), op, pair)
        })
    }

    /// The same with one barrier, and a second one if the slots `are_reused`: the device's subgroups reduce their own
    /// values, and then those results. It holds for subgroups of any size, full or not, so it asks nothing of the host.
    pub fn all_reduce_by_subgroups(&mut self, op: Op, are_reused: bool) -> Value {
        let c = self.c;
        let value = contribution(c, op);
        let slots = self.slots(c.ty(value));
        let part = within_subgroup(c, op, value);
        let scope = ("execution_scope", Scope::Subgroup.attr());
        let is_leader = c
            .edit()
            .create_with(spirv::GroupNonUniformElect, &[], Type::I1, &[scope]);
        c.when(is_leader, || {
            c.store(part, slots, &[query(c, gpu::SubgroupId)]);
        });
        self.barrier();

        // Often one thread stores the total, and the others have no use for it.
        let branch = only_branch_using(c.ir().op(op)).filter(|_| !are_reused);
        if let Some(branch) = branch {
            let start = c.ir().start_of(branch);
            return c.at(start, || {
                let one = c.index(1);
                let first = c.load(slots, &[c.index(0)]);
                combine_parts(c, op, slots, first, one, one)
            });
        }
        let total = self.combine_in_each_subgroup(op, slots);
        if are_reused {
            self.barrier();
        }
        total
    }

    /// The lanes of full subgroups share the parts in `slots` among them. Otherwise each thread combines all.
    fn combine_in_each_subgroup(&self, op: Op, slots: Value) -> Value {
        let c = self.c;
        let size = query(c, gpu::SubgroupSize);
        let are_full = c.eq(c.mul(query(c, gpu::NumSubgroups), size), self.threads);
        let start = c.select(are_full, query(c, gpu::LaneId), c.index(0));
        let step = c.select(are_full, size, c.index(1));

        // A lane may get no part. An extremum does not mind meeting the first one again.
        let ty = c.result_type(op);
        let kind = gpu::reduction(c.ir().op(op));
        let neutral = match kind {
            Some(Reduction::Add) if ty.is_float() => c.constant(identity(arith::AddF, ty)),
            Some(Reduction::Mul) if ty.is_float() => c.constant(identity(arith::MulF, ty)),
            Some(Reduction::Add | Reduction::Xor) => c.int(ty, 0),
            Some(Reduction::Mul) => c.int(ty, 1),
            _ => c.load(slots, &[c.index(0)]),
        };
        let own = combine_parts(c, op, slots, neutral, start, step);
        c.select(are_full, within_subgroup(c, op, own), own)
    }
}

fn query(c: &Code, kind: OpKind) -> Value {
    c.create(kind, &[], Type::INDEX)
}

/// Reduces `value` as the `gpu.all_reduce` `op` does, but over a subgroup.
fn within_subgroup(c: &Code, op: Op, value: Value) -> Value {
    let kind = gpu::reduction(c.ir().op(op)).expect("the reduction has a name");
    let ty = c.ty(value);
    c.edit()
        .create_with(gpu::SubgroupReduce, &[value], ty, &[("op", kind.attr())])
}

/// Combines `initial`, as `op` does, with the part of subgroup `start` and those of the following ones, `step` apart.
fn combine_parts(
    c: &Code,
    op: Op,
    slots: Value,
    initial: Value,
    start: Value,
    step: Value,
) -> Value {
    let ty = c.ty(initial);
    let operands = [start, query(c, gpu::NumSubgroups), step, initial];
    let looped = c.edit().create_op(scf::For, &operands, &[ty], &[]);
    CounterPromise::NeverWraps.attach(&mut c.edit(), looped);
    c.fill(looped, 0, &[Type::INDEX, ty], scf::Yield, |args| {
        let pair = [args[1], c.load(slots, &args[..1])];
        smallvec![gpu::combine(&mut c.edit(), op, pair)]
    });
    c.results(looped)[0]
}

/// The arm of an `scf.if` beside `op` that all uses of its result lie directly in.
fn only_branch_using(op: OpRef) -> Option<Block> {
    let mut blocks = op.ir.users(op.result(0)).map(OpRef::block);
    let branch = blocks.next()??;
    let choice = op.ir.block_parent(branch)?;
    let is_beside = choice.is(scf::If) && choice.block() == op.block();
    (is_beside && blocks.all(|block| block == Some(branch))).then_some(branch)
}
