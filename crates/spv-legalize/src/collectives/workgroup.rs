//! Exchanges between the threads of a block, through workgroup memory. Every thread must reach them.

use rustc_hash::FxHashMap;
use spv_grammar::StorageClass;
use spv_ir::{Op, Position, Type, Value};
use spv_source::gpu::{self, Dimension, Reduction};
use spv_source::memref;
use spv_spirv::EnumAttr;

use super::contribution;
use crate::Code;
use crate::views::flatten::allocate;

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

    /// The same with three barriers: the device's subgroups reduce their own values, and one thread combines theirs.
    /// It holds for subgroups of any size, full or not, so it asks nothing of the host.
    pub fn all_reduce_by_subgroups(&mut self, op: Op) -> Value {
        let c = self.c;
        let value = contribution(c, op);
        let kind = gpu::reduction(c.ir().op(op)).expect("the reduction has a name");
        let within_subgroup = |value, kind: Reduction| {
            let ty = c.ty(value);
            c.edit()
                .create_with(gpu::SubgroupReduce, &[value], ty, &[("op", kind.attr())])
        };
        let query = |kind| c.create(kind, &[], Type::INDEX);
        let slots = self.slots(c.ty(value));
        let first = c.index(0);

        let part = within_subgroup(value, kind);
        let lane = c.resize(query(gpu::LaneId), Type::I32);
        let leader = within_subgroup(lane, Reduction::MinUI);
        c.when(c.eq(lane, leader), || {
            c.store(part, slots, &[query(gpu::SubgroupId)]);
        });
        self.barrier();

        c.when(c.eq(self.thread, 0), || {
            let others = c.sub(query(gpu::NumSubgroups), 1);
            let total = c.repeat(others, &[c.load(slots, &[first])], |at, sum| {
                let pair = [sum[0], c.load(slots, &[c.add(at, 1)])];
                [gpu::combine(&mut c.edit(), op, pair)][..].into()
            });
            c.store(total[0], slots, &[first]);
        });
        self.barrier();
        self.collect(slots, first)
    }
}
