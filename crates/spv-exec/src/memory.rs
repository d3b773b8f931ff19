//! Allocations, and the memrefs that view them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spv_ir::{DYNAMIC, Op, Type, strides_and_offset};
use spv_reflect::View;

use crate::value::{Fallible, Fault, Format, Lane, require, unsupported};

/// The room that an unranked memref has for dimensions.
pub const MAX_UNRANKED: usize = 16;

/// What an allocation costs besides its bytes, so that the limit also bounds the number of small ones.
const OVERHEAD: u64 = 64;

/// A memref in registers: its memory, its offset, its rank, and each dimension's size and stride.
#[derive(Clone, Copy)]
pub struct Descriptor<'a>(pub &'a [Lane]);

impl Descriptor<'_> {
    pub const fn lanes(rank: usize) -> usize {
        3 + 2 * rank
    }

    pub fn encode(view: &View) -> impl Iterator<Item = Lane> {
        let dimensions = view
            .shape
            .iter()
            .zip(&view.strides)
            .flat_map(|(&size, &stride)| [size, stride]);
        let all = [view.memory as i64, view.offset, view.shape.len() as i64]
            .into_iter()
            .chain(dimensions);
        all.map(|number| Lane::from(number as u64))
    }

    pub fn memory(self) -> Fallible<usize> {
        Ok(self.0[0].defined("uses a memref that is")? as usize)
    }

    fn dimensions(self) -> impl Iterator<Item = (i64, i64)> {
        let pairs = self.0[3..].chunks_exact(2).take(self.0[2].bits as usize);
        pairs.map(|pair| (pair[0].bits as i64, pair[1].bits as i64))
    }

    pub fn view(self) -> Fallible<View> {
        let (shape, strides) = self.dimensions().unzip();
        Ok(View {
            memory: self.memory()?,
            offset: self.0[1].bits as i64,
            shape,
            strides,
        })
    }

    pub fn contains(self, indices: &[i64]) -> bool {
        self.dimensions()
            .zip(indices)
            .all(|((size, _), index)| (0..size).contains(index))
    }

    /// The memory, and the position in it of the element at `indices`.
    pub fn locate(self, indices: &[i64]) -> Fallible<(usize, i64)> {
        let memory = self.memory()?;
        let shape = || Vec::from_iter(self.dimensions().map(|(size, _)| size));
        require!(
            self.contains(indices),
            "is out of bounds: index {indices:?} in a memref of shape {:?}",
            shape()
        );
        let steps = self
            .dimensions()
            .zip(indices)
            .map(|((_, stride), index)| index.saturating_mul(stride));
        Ok((
            memory,
            steps.fold(self.0[1].bits as i64, i64::saturating_add),
        ))
    }
}

/// Every index into `shape`, in row-major order.
pub fn points(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    let first = shape
        .iter()
        .all(|&size| size > 0)
        .then(|| vec![0; shape.len()]);
    std::iter::successors(first, move |point| {
        let mut next = point.clone();
        let axis = (0..shape.len()).rfind(|&axis| point[axis] + 1 < shape[axis])?;
        next[axis] += 1;
        next[axis + 1..].fill(0);
        Some(next)
    })
}

/// The position of each element of `view`, in row-major order.
pub fn positions(view: &View) -> impl Iterator<Item = i64> {
    let step = |position: i64, (index, stride): (&i64, &i64)| {
        position.saturating_add(index.saturating_mul(*stride))
    };
    points(&view.shape).map(move |point| point.iter().zip(&view.strides).fold(view.offset, step))
}

/// Checks that `view` has the sizes, the strides and the offset that `ty` states.
pub fn check_type(view: &View, ty: Type) -> Fallible {
    let Some(shape) = ty.shape() else {
        return Ok(());
    };
    let (strides, offset) = strides_and_offset(ty).ok_or_else(|| unsupported(ty))?;
    let agrees = |stated: i64, found: i64| stated == DYNAMIC || stated == found;
    let axis_agrees = |at: usize| {
        agrees(shape[at], view.shape[at])
            && (view.shape[at] <= 1 || agrees(strides[at], view.strides[at]))
    };
    let same_rank = shape.len() == view.shape.len() && shape.len() == view.strides.len();
    let View {
        shape: sizes,
        strides: steps,
        offset: start,
        ..
    } = view;
    require!(
        same_rank && agrees(offset, *start) && (0..shape.len()).all(axis_agrees),
        "takes a memref of shape {sizes:?}, strides {steps:?} and offset {start} for a {ty}"
    );
    Ok(())
}

/// What a memref holds at each index.
#[derive(Clone, Copy)]
pub struct Element {
    pub format: Format,
    pub lanes: usize,
}

impl Element {
    pub fn bytes(self) -> usize {
        self.format.bytes() * self.lanes
    }
}

#[derive(Default)]
pub struct Memory {
    pub bytes: Vec<u8>,
    /// For each byte, whether it has been written.
    pub written: Vec<bool>,
    pub is_constant: bool,
    /// The op that allocated it, unless it is an argument.
    origin: Option<Op>,
    /// How often its place in the heap has been freed. A handle carries this, so that a stale one is noticed.
    generation: usize,
}

impl Memory {
    fn fault(&self, message: String) -> Fault {
        self.origin.into_iter().fold(message.into(), |fault, op| {
            fault.note(op, "the memory is allocated here")
        })
    }

    /// The bytes of the element at `position`.
    pub fn range(&self, position: i64, element: Element) -> Fallible<Range<usize>> {
        let size = element.bytes();
        let count = self.bytes.len() / element.bytes();
        match usize::try_from(position) {
            Ok(at) if at < count => Ok(at * size..(at + 1) * size),
            _ => Err(self.fault(format!(
                "is out of bounds: element {position} of a memory that has {count}"
            ))),
        }
    }

    /// As [`Self::range`], for bytes that are about to be written.
    pub fn claim(&mut self, position: i64, element: Element) -> Fallible<Range<usize>> {
        if self.is_constant {
            return Err(self.fault("writes to a constant".into()));
        }
        let range = self.range(position, element)?;
        self.written[range.clone()].fill(true);
        Ok(range)
    }
}

/// A handle has a memory's index in its low bits, and its generation above them.
const INDEX_BITS: u32 = 28;
/// Marks the handle of a window: the rest of a memory from some element on, as `memref.view` makes.
const WINDOW: usize = 1 << (usize::BITS - 2);

#[derive(Default)]
pub struct Heap {
    memories: Vec<Memory>,
    vacant: Vec<usize>,
    /// The place in another memory at which each window starts.
    windows: Vec<(usize, i64)>,
    window_at: FxHashMap<(usize, i64), usize>,
    used: u64,
    limit: u64,
}

impl Heap {
    pub fn new(limit: u64) -> Self {
        Heap {
            limit: limit.min(OVERHEAD << (INDEX_BITS - 1)),
            ..Heap::default()
        }
    }

    fn insert(&mut self, bytes: Vec<u8>, origin: Option<Op>) -> usize {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.memories.push(Memory::default());
            self.memories.len() - 1
        });
        let written = vec![origin.is_none(); bytes.len()];
        let generation = self.memories[index].generation;
        self.memories[index] = Memory {
            bytes,
            written,
            is_constant: false,
            origin,
            generation,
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
        let freed = std::mem::replace(
            memory,
            Memory {
                generation: memory.generation + 1,
                ..Memory::default()
            },
        );
        self.used -= freed.bytes.len() as u64 + OVERHEAD;
        self.vacant.push(handle % (1 << INDEX_BITS));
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
        let memory = self.memories.get_mut(handle % (1 << INDEX_BITS));
        memory
            .filter(|memory| memory.generation == handle >> INDEX_BITS)
            .ok_or_else(|| "uses memory that has been freed".into())
    }

    pub fn read(&mut self, place: (usize, i64), element: Element, lanes: &mut [Lane]) -> Fallible {
        let (handle, position) = self.resolve(place);
        let memory = self.get(handle)?;
        let range = memory.range(position, element)?;
        if memory.written[range.clone()].contains(&false) {
            return Err(memory.fault(format!("reads uninitialized memory: element {position}")));
        }
        for (lane, bytes) in lanes
            .iter_mut()
            .zip(memory.bytes[range].chunks_exact(element.format.bytes()))
        {
            *lane = element.format.wrap(from_bytes(bytes)).into();
        }
        Ok(())
    }

    pub fn write(&mut self, place: (usize, i64), element: Element, lanes: &[Lane]) -> Fallible {
        let (handle, position) = self.resolve(place);
        let memory = self.get(handle)?;
        let range = memory.claim(position, element)?;
        for (lane, bytes) in lanes
            .iter()
            .zip(memory.bytes[range].chunks_exact_mut(element.format.bytes()))
        {
            bytes.copy_from_slice(&lane.defined("stores")?.to_le_bytes()[..bytes.len()]);
        }
        Ok(())
    }

    /// Checks that all of `view` can be handed to the caller of the run.
    pub fn check_returned(&mut self, view: &View, element: Element) -> Fallible {
        let memory = self
            .get(view.memory)
            .map_err(|_| "returns memory that has been freed")?;
        for position in positions(view) {
            if memory.written[memory.range(position, element)?].contains(&false) {
                return Err(
                    memory.fault(format!("returns uninitialized memory: element {position}"))
                );
            }
        }
        Ok(())
    }

    /// Copies between views of one shape. What is uninitialized stays so.
    pub fn copy(&mut self, from: &View, to: &View, element: Element) -> Fallible {
        let from = &self.resolve_view(from);
        let to = &self.resolve_view(to);
        require!(
            from.shape == to.shape,
            "copies a memref of shape {:?} to one of shape {:?}",
            from.shape,
            to.shape
        );
        let mut moving = Vec::new();
        for (source, target) in positions(from).zip(positions(to)) {
            let memory = self.get(from.memory)?;
            moving.extend(
                memory
                    .range(source, element)?
                    .map(|at| (memory.bytes[at], memory.written[at])),
            );
            let memory = self.get(to.memory)?;
            for (at, byte) in memory.claim(target, element)?.zip(moving.drain(..)) {
                (memory.bytes[at], memory.written[at]) = byte;
            }
        }
        Ok(())
    }
}

pub fn from_bytes(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
