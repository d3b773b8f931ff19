//! All memories of a run, by their handles.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::Op;
use spv_reflect::View;

use super::allocation::{Memory, by_size};
use super::bits::Bits;
use super::order::Order;
use super::shadow::Shadow;
use super::{Element, positions};
use crate::value::{Fallible, Lane, require};

/// What an allocation costs besides its bytes, so that the limit also bounds the number of small ones.
const OVERHEAD: u64 = 64;

/// A handle has a memory's index in its low bits, and its generation above them.
const INDEX_BITS: u32 = 28;

/// Marks the handle of a window: the rest of a memory from some element on, as `memref.view` makes.
const WINDOW: usize = 1 << (usize::BITS - 2);

#[derive(Default)]
pub struct Heap {
    pub order: Order,
    pub(super) memories: Vec<Memory>,
    vacant: Vec<usize>,
    /// The place in another memory at which each window starts.
    windows: Vec<(usize, i64)>,
    window_at: FxHashMap<(usize, i64), usize>,
    used: u64,
    limit: u64,
}

#[inline]
pub(super) fn index_of(handle: usize) -> usize {
    handle % (1 << INDEX_BITS)
}

#[inline]
fn find(memories: &mut [Memory], handle: usize) -> Fallible<&mut Memory> {
    match memories.get_mut(index_of(handle)) {
        Some(memory) if memory.generation == handle >> INDEX_BITS => Ok(memory),
        _ => Err("uses memory that has been freed".into()),
    }
}

impl Heap {
    pub fn new(limit: u64) -> Self {
        Heap {
            limit: limit.min(OVERHEAD << (INDEX_BITS - 1)),
            ..Heap::default()
        }
    }

    /// A heap with the same windows and the same room, whose memories so far are all freed.
    pub(super) fn hollow_copy(&self) -> Self {
        let freed = |memory: &Memory| Memory {
            generation: memory.generation + 1,
            ..Memory::default()
        };
        Heap {
            memories: self.memories.iter().map(freed).collect(),
            windows: self.windows.clone(),
            window_at: self.window_at.clone(),
            used: self.used,
            limit: self.limit,
            ..Heap::default()
        }
    }

    fn insert(&mut self, bytes: Vec<u8>, origin: Option<Op>) -> usize {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.memories.push(Memory::default());
            self.memories.len() - 1
        });
        let generation = self.memories[index].generation;
        self.memories[index] = Memory {
            size: bytes.len(),
            written: origin.map(|_| Bits::new(bytes.len(), false)),
            bytes,
            origin,
            generation,
            ..Memory::default()
        };
        generation << INDEX_BITS | index
    }

    /// Takes in the initialized memory of an argument.
    pub fn adopt(&mut self, bytes: Vec<u8>) -> usize {
        self.insert(bytes, None)
    }

    pub fn allocate(&mut self, size: u128, origin: Op) -> Fallible<usize> {
        let total = size + u128::from(self.used + OVERHEAD);
        let limit = self.limit;
        require!(
            total <= limit.into(),
            "allocates {size} bytes, which takes the run beyond its limit of {limit}"
        );
        self.used = total as u64;
        Ok(self.insert(vec![0; size as usize], Some(origin)))
    }

    /// Frees a memory that came from [`Self::allocate`], unless it is gone already.
    pub fn free(&mut self, handle: usize) {
        let Ok(memory) = self.get(handle) else { return };
        let size = memory.size as u64;
        *memory = Memory {
            generation: memory.generation + 1,
            ..Memory::default()
        };
        self.used -= size + OVERHEAD;
        self.vacant.push(index_of(handle));
    }

    /// Starts to look for data races in a memory, whose scalars have multiples of `scalar_size` bytes.
    pub fn watch(&mut self, handle: usize, scalar_size: usize) {
        if let Ok(memory) = self.get(handle)
            && !memory.is_constant
        {
            memory.shadow = Some(Box::new(Shadow::new(memory.size, scalar_size)));
        }
    }

    pub fn unwatch(&mut self, handle: usize) {
        if let Ok(memory) = self.get(handle) {
            memory.shadow = None;
        }
    }

    /// A handle whose first element is the one at `start` in a memory.
    pub fn window(&mut self, handle: usize, start: i64) -> usize {
        if start == 0 {
            return handle;
        }
        *self.window_at.entry((handle, start)).or_insert_with(|| {
            self.windows.push((handle, start));
            WINDOW | (self.windows.len() - 1)
        })
    }

    /// A place in the terms of its memory, and not of a window on that.
    #[inline(always)]
    pub fn resolve(&self, (handle, position): (usize, i64)) -> (usize, i64) {
        if handle & WINDOW == 0 {
            return (handle, position);
        }
        let (memory, start) = self.windows[handle ^ WINDOW];
        (memory, start.saturating_add(position))
    }

    /// As [`Self::resolve`], for a whole view.
    pub fn resolve_view(&self, view: &View) -> View {
        let (memory, offset) = self.resolve((view.memory, view.offset));
        View {
            memory,
            offset,
            ..view.clone()
        }
    }

    pub fn get(&mut self, handle: usize) -> Fallible<&mut Memory> {
        find(&mut self.memories, handle)
    }

    /// The memory behind a handle, the position in it at which the handle starts, and the order of its accesses.
    #[inline(always)]
    pub fn open(&mut self, handle: usize) -> Fallible<(&mut Memory, i64, &mut Order)> {
        let (handle, start) = self.resolve((handle, 0));
        Ok((find(&mut self.memories, handle)?, start, &mut self.order))
    }

    /// Fills `lanes` from the element at `place`, and from those after it if they are more.
    pub fn read(
        &mut self,
        (handle, position): (usize, i64),
        element: Element,
        lanes: &mut [Lane],
    ) -> Fallible {
        let (memory, start, order) = self.open(handle)?;
        by_size!(
            element.format,
            memory.read(position.saturating_add(start), element, lanes, order)
        )
    }

    /// The inverse of [`Self::read`].
    pub fn write(
        &mut self,
        (handle, position): (usize, i64),
        element: Element,
        lanes: &[Lane],
    ) -> Fallible {
        let (memory, start, order) = self.open(handle)?;
        by_size!(
            element.format,
            memory.write(position.saturating_add(start), element, lanes, order)
        )
    }

    /// Checks that all of `view` can be handed to the caller of the run.
    pub fn check_returned(&mut self, view: &View, element: Element) -> Fallible {
        let mut view = self.resolve_view(view);
        let lanes = take_rows([&mut view]) * element.lanes;
        let memory = self
            .get(view.memory)
            .map_err(|_| "returns memory that has been freed")?;
        for position in positions(&view) {
            let range = memory.range(position, element, lanes)?;
            if !memory.is_written(&range) {
                let gap = memory.first_gap(range, element);
                return Err(memory.fault(format!("returns uninitialized memory: element {gap}")));
            }
        }
        Ok(())
    }

    /// Fails if two views share an element, unless they are the same view.
    pub fn check_disjoint(&self, from: &View, to: &View) -> Fallible {
        let from = self.resolve_view(from);
        let to = self.resolve_view(to);
        let spans = from.span().zip(to.span());
        let may_overlap = spans.is_some_and(|(a, b)| a.start < b.end && b.start < a.end);
        if from.memory != to.memory || !may_overlap || positions(&from).eq(positions(&to)) {
            return Ok(());
        }
        let sources = FxHashSet::from_iter(positions(&from));
        match positions(&to).find(|position| sources.contains(position)) {
            Some(shared) => {
                Err(format!("copies between memrefs that overlap, at element {shared}").into())
            }
            None => Ok(()),
        }
    }

    /// Copies between views of one shape. What is uninitialized stays so.
    pub fn copy(&mut self, from: &View, to: &View, element: Element) -> Fallible {
        require!(
            from.shape == to.shape,
            "copies a memref of shape {:?} to one of shape {:?}",
            from.shape,
            to.shape
        );
        let mut from = self.resolve_view(from);
        let mut to = self.resolve_view(to);
        let lanes = take_rows([&mut from, &mut to]) * element.lanes;
        let mut bytes = Vec::new();
        let mut are_gaps = Vec::new();
        for (source, target) in positions(&from).zip(positions(&to)) {
            let memory = find(&mut self.memories, from.memory)?;
            let range = memory.range(source, element, lanes)?;
            let holder = memory.observe(&range, element, &mut self.order)?;
            holder.bytes[range.clone()].clone_into(&mut bytes);
            are_gaps.clear();
            if !holder.is_written(&range) {
                require!(
                    holder.original.is_none(),
                    "reads what other blocks may have written"
                );
                are_gaps.extend(range.map(|at| !holder.is_written(&(at..at + 1))));
            }

            let memory = find(&mut self.memories, to.memory)?;
            let range = memory.range(target, element, lanes)?;
            let claimed =
                memory.claim(range.clone(), element, &mut self.order, |old| old == bytes)?;
            claimed.copy_from_slice(&bytes);
            for (at, _) in range.zip(&are_gaps).filter(|(_, is_gap)| **is_gap) {
                require!(
                    memory.original.is_none(),
                    "undoes a write that other blocks may see"
                );
                memory
                    .written
                    .get_or_insert_with(|| Bits::new(memory.size, true))
                    .clear(at);
            }
        }
        Ok(())
    }
}

/// Takes from `views`, which have one shape, the last dimensions that lie densely in all. Returns their elements.
fn take_rows<const N: usize>(mut views: [&mut View; N]) -> usize {
    let mut row = 1i64;
    while let Some(&size) = views[0].shape.last()
        && size > 0
        && let Some(longer) = row
            .checked_mul(size)
            .filter(|&longer| longer <= i32::MAX.into())
        && views
            .iter()
            .all(|view| size == 1 || view.strides.last() == Some(&row))
    {
        row = longer;
        for view in &mut views {
            view.shape.pop();
            view.strides.pop();
        }
    }
    row as usize
}
