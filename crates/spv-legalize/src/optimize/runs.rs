//! Finds the loads, and the stores, that lie at constant distances in one buffer and may happen at once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_grammar::StorageClass;
use spv_ir::{Block, Effects, Ir, Op, OpRef, Value};
use spv_source::{gpu, memref};
use spv_spirv::EnumAttr;

use super::positions::{Base, Splitter};
use super::{buffer_number, is_restricted};

/// A load or a store of one scalar.
#[derive(Clone, Copy)]
pub struct Access {
    pub op: Op,
    /// Its distance from a point that its group shares.
    pub offset: i64,
    /// Its rank in the order of the program, within its group.
    pub rank: usize,
}

/// Accesses of one block, by their offsets. The loads may all move up to the first, and the stores down to the last.
pub struct Group {
    pub memory: Value,
    pub accesses: SmallVec<[Access; 4]>,
}

/// The groups of `kernel` that have several accesses, each to an element of its own.
pub fn groups(kernel: OpRef, index_width: u32) -> Vec<Group> {
    let body = gpu::FuncOp::new(kernel).body();
    let mut finder = Finder {
        ir: kernel.ir,
        splitter: Splitter::new(index_width),
        memories: FxHashMap::default(),
        histories: vec![History::default()],
        now: 0,
        fence: 0,
        numbers: FxHashMap::default(),
        groups: Vec::new(),
    };
    for (index, &arg) in kernel.ir.args(body).iter().enumerate() {
        if !is_restricted(kernel, buffer_number(kernel, index)) {
            finder.memories.insert(arg, ALIASED);
        }
    }
    finder.block(body);

    let mut groups = finder.groups;
    groups.retain_mut(|Group { accesses, .. }| {
        accesses.sort_unstable_by_key(|access| access.offset);
        accesses.len() > 1 && accesses.is_sorted_by(|a, b| a.offset < b.offset)
    });
    groups
}

/// The storage class of the flat memref `memory`.
pub fn storage_of(ir: &Ir, memory: Value) -> Option<StorageClass> {
    StorageClass::from_attr(ir.ty(memory).memory_space()?)
}

/// The history of all arguments that may be one buffer.
const ALIASED: usize = 0;

/// When some memory was last accessed.
#[derive(Clone, Copy, Default)]
struct History {
    written: u32,
    /// The key of the last access, if that was a store.
    last_store: Option<Key>,
}

/// What the accesses of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    block: Block,
    memory: Value,
    base: Base,
    is_store: bool,
    /// The time of the last op that they cannot move across.
    since: u32,
}

struct Finder<'a> {
    ir: &'a Ir,
    splitter: Splitter,
    /// For each memref, the index of its history.
    memories: FxHashMap<Value, usize>,
    histories: Vec<History>,
    /// Counts the ops that have effects.
    now: u32,
    /// The time of the last one that is no plain load or store, such as a barrier.
    fence: u32,
    numbers: FxHashMap<Key, usize>,
    groups: Vec<Group>,
}

impl Finder<'_> {
    fn block(&mut self, block: Block) {
        const ORDERED: Effects = Effects::READ.with(Effects::WRITE).with(Effects::UNKNOWN);
        let ir = self.ir;
        for op in ir.ops(block) {
            if op.is(memref::Load) || op.is(memref::Store) {
                self.access(block, memref::AccessOp::new(op));
                continue;
            }
            if op.own_effects().has_any(ORDERED) {
                self.now += 1;
                self.fence = self.now;
            }
            for inner in op.regions().iter().flat_map(|&region| ir.blocks(region)) {
                self.block(inner);
            }
        }
    }

    fn access(&mut self, block: Block, op: memref::AccessOp) {
        use StorageClass::{CrossWorkgroup, StorageBuffer, Workgroup};
        let memory = op.memref();
        let storage = storage_of(self.ir, memory);
        if !matches!(storage, Some(StorageBuffer | CrossWorkgroup | Workgroup)) {
            return;
        }
        self.now += 1;
        let &[position] = op.indices() else {
            self.fence = self.now;
            return;
        };
        let split = self.splitter.split(self.ir, position);

        // A load cannot pass a store, and a store can pass only those of its group.
        let history = *self.memories.entry(memory).or_insert_with(|| {
            self.histories.push(History::default());
            self.histories.len() - 1
        });
        let history = &mut self.histories[history];
        let mut key = Key {
            block,
            memory,
            base: split.base,
            is_store: op.is(memref::Store),
            since: history.written.max(self.fence),
        };
        if key.is_store {
            let is_continued = |last: &Key| {
                let since = last.since;
                since > self.fence && *last == Key { since, ..key }
            };
            let last = history.last_store.filter(is_continued);
            key.since = last.map_or(self.now, |last| last.since);
            history.written = self.now;
        }
        history.last_store = key.is_store.then_some(key);

        let number = *self.numbers.entry(key).or_insert(self.groups.len());
        if number == self.groups.len() {
            let accesses = SmallVec::new();
            self.groups.push(Group { memory, accesses });
        }
        let accesses = &mut self.groups[number].accesses;
        accesses.push(Access {
            op: op.id,
            offset: split.offset,
            rank: accesses.len(),
        });
    }
}
