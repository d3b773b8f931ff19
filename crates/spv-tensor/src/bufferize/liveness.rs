//! When each tensor is last read.

use rustc_hash::FxHashMap;
use spv_ir::{Ir, Op, OpRef, Value};
use spv_source::{scf, tensor};

/// A moment in the order in which ops are written.
pub type Time = u32;

/// The time of a read that may come after any op.
pub const FOREVER: Time = Time::MAX;

/// When each op starts and ends. The ops within it lie between.
pub struct Clock(FxHashMap<Op, (Time, Time)>);

impl Clock {
    pub fn new(root: OpRef) -> Self {
        let mut clock = Self(FxHashMap::default());
        clock.number(root, &mut 0);
        clock
    }

    fn number(&mut self, op: OpRef, now: &mut Time) {
        *now += 1;
        let start = *now;
        for child in op.children() {
            self.number(child, now);
        }
        *now += 1;
        self.0.insert(op.id, (start, *now));
    }

    pub fn start(&self, op: Op) -> Time {
        self.0[&op].0
    }

    pub fn end(&self, op: Op) -> Time {
        self.0[&op].1
    }

    /// The time of the last read of `tensor`. A read within a loop around which it lives lasts until the loop ends.
    pub fn last_read(&self, ir: &Ir, tensor: Value) -> Time {
        let home = ir.value_block(tensor);
        let read_until = |user: OpRef| {
            let mut time = self.start(user.id);
            let mut op = user;
            while op.block() != home {
                let Some(parent) = op.parent().filter(|parent| self.0.contains_key(&parent.id))
                else {
                    return FOREVER;
                };
                if ![scf::If, scf::IndexSwitch, scf::InParallel].contains(&parent.kind()) {
                    time = self.end(parent.id);
                }
                op = parent;
            }
            time
        };
        readers(ir, tensor).map(read_until).max().unwrap_or(0)
    }
}

/// The users of `tensor`, but for those that only ask for its shape.
pub fn readers(ir: &Ir, tensor: Value) -> impl Iterator<Item = OpRef<'_>> {
    ir.users(tensor)
        .filter(|user| !user.is(tensor::Dim) && !user.is(tensor::Rank))
}
