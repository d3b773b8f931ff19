//! Allocations, the memrefs that view them, and the search for data races in them.

mod allocation;
mod bits;
mod heap;
mod loan;
mod order;
mod shadow;

use smallvec::SmallVec;
use spv_ir::{DYNAMIC, Type, strides_and_offset};
use spv_reflect::View;

use crate::value::{Fallible, Format, Lane, require, unsupported};
pub(crate) use allocation::by_size;
pub use heap::Heap;
pub use loan::{Draft, Loan, Reachable};
pub use order::Clock;

/// The room that an unranked memref has for dimensions.
pub const MAX_UNRANKED: usize = 16;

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

    /// As [`Self::locate`], for a row of `count` elements along the last dimension. It is quick, and gives `None` unless
    /// the row lies densely, within bounds, and no lane is poison.
    #[inline(always)]
    pub fn locate_row(
        self,
        indices: impl Iterator<Item = Lane>,
        count: i64,
    ) -> Option<(usize, i64)> {
        let ([memory, offset, _], dimensions) = self.0.split_first_chunk()?;
        let mut position = offset.bits as i64;
        let mut room = 1;
        for (index, [size, stride]) in indices.zip(dimensions.as_chunks().0) {
            let size = size.bits as i64;
            let at = index.bits as i64;
            if index.poison.is_some() || index.bits >= size.max(0) as u64 {
                return None;
            }
            position = position.checked_add(at.checked_mul(stride.bits as i64)?)?;
            room = if stride.bits == 1 { size - at } else { 1 };
        }
        (memory.poison.is_none() && count <= room).then_some((memory.bits as usize, position))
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
    let mut point = SmallVec::<[i64; 4]>::from_elem(0, view.shape.len());
    let mut next = view
        .shape
        .iter()
        .all(|&size| size > 0)
        .then_some(view.offset);
    std::iter::from_fn(move || {
        let here = next.take()?;
        let mut position = here;
        for ((index, &size), &stride) in point.iter_mut().zip(&view.shape).zip(&view.strides).rev()
        {
            if *index + 1 < size {
                *index += 1;
                next = Some(position.saturating_add(stride));
                break;
            }
            position = position.saturating_sub(std::mem::take(index).saturating_mul(stride));
        }
        Some(here)
    })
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

pub fn from_bytes(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
