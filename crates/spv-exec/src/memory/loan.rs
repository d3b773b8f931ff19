//! Lends memories to workers, which run blocks side by side.
//!
//! A worker reads the lent memory, and writes to one of its own. The writes are taken over only when all workers are done
//! and no block has touched what another wrote. Until then the heap is unchanged, so the launch can start again.

use std::sync::Arc;

use super::allocation::Memory;
use super::bits::Bits;
use super::heap::{Heap, index_of};
use super::shadow::Footprint;

/// A memory that the threads of a launch can reach.
#[derive(Clone, Copy)]
pub struct Reachable {
    pub handle: usize,
    /// Its scalars have multiples of this many bytes.
    pub scalar_size: usize,
    pub may_be_written: bool,
}

pub struct Loan {
    memories: Vec<(Reachable, Arc<Memory>)>,
    /// The lender's heap without any memory.
    hollow: Heap,
}

/// What one worker's blocks have touched in each memory that may be written.
pub struct Draft(Vec<(usize, Footprint)>);

impl Draft {
    /// Ends a block. Returns whether it was independent of the worker's earlier ones.
    pub fn retire_block(&mut self, heap: &mut Heap) -> bool {
        self.0.iter_mut().all(|(index, footprint)| {
            let shadow = heap.memories[*index].shadow.as_mut();
            shadow.is_some_and(|shadow| shadow.retire(footprint))
        })
    }

    /// Adds another worker's blocks. Returns whether they were independent of these.
    pub fn merge(&mut self, other: &Draft) -> bool {
        let mut pairs = self.0.iter_mut().zip(&other.0);
        pairs.all(|((_, own), (_, other))| own.merge(other))
    }
}

impl Loan {
    /// Takes the `reachable` memories, which are alive and distinct, out of `heap`.
    pub fn new(heap: &mut Heap, reachable: &[Reachable]) -> Self {
        let hollow = heap.hollow_copy();
        let take = |&it: &Reachable| {
            (
                it,
                Arc::new(std::mem::take(&mut heap.memories[index_of(it.handle)])),
            )
        };
        Loan {
            memories: reachable.iter().map(take).collect(),
            hollow,
        }
    }

    /// A heap for one worker, with the same handles as the lender's.
    pub fn borrow(&self) -> (Heap, Draft) {
        let mut heap = self.hollow.hollow_copy();
        let mut draft = Draft(Vec::new());
        for (reachable, original) in &self.memories {
            let index = index_of(reachable.handle);
            let is_constant = original.is_constant || !reachable.may_be_written;
            // The system hands out zeroed pages only as they are touched.
            heap.memories[index] = Memory {
                bytes: vec![0; if is_constant { 0 } else { original.size }],
                written: (!is_constant).then(|| Bits::new(original.size, false)),
                is_constant,
                size: original.size,
                origin: original.origin,
                generation: original.generation,
                shadow: None,
                original: Some(original.clone()),
            };
            heap.watch(reachable.handle, reachable.scalar_size);
            if let Some(shadow) = &heap.memories[index].shadow {
                draft.0.push((index, shadow.empty_footprint()));
            }
        }
        (heap, draft)
    }

    /// Puts the memories back into `heap`, with the writes of `workers`. No other worker's heap may be left.
    pub fn give_back(self, heap: &mut Heap, mut workers: Vec<Heap>) {
        for (reachable, original) in self.memories {
            let index = index_of(reachable.handle);
            let take = |worker: &mut Heap| Memory {
                original: None,
                ..std::mem::take(&mut worker.memories[index])
            };
            let drafts = Vec::from_iter(workers.iter_mut().map(take));
            let mut memory = Arc::into_inner(original).expect("the workers have let go of it");
            for draft in drafts {
                for run in draft.written.iter().flat_map(Bits::runs) {
                    memory.bytes[run.clone()].copy_from_slice(&draft.bytes[run.clone()]);
                    if let Some(written) = &mut memory.written {
                        written.set(&run);
                    }
                }
            }
            heap.memories[index] = memory;
        }
    }
}
