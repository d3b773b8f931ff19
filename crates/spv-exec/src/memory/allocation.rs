//! One memory: its bytes, which of them are initialized, and who has touched them.

use std::ops::Range;
use std::sync::Arc;

use spv_ir::Op;

use super::bits::Bits;
use super::order::{Kind, Order};
use super::shadow::{Race, Shadow};
use super::{Element, from_bytes};
use crate::value::{Fallible, Fault, Format, Lane, require};

#[derive(Default)]
pub struct Memory {
    pub bytes: Vec<u8>,
    pub is_constant: bool,
    pub(super) size: usize,
    /// Which bytes have been written. Without it, all have.
    pub(super) written: Option<Bits>,
    /// The op that allocated it, unless it is an argument.
    pub(super) origin: Option<Op>,
    /// How often its place in the heap has been freed. A handle carries this, so that a stale one is noticed.
    pub(super) generation: usize,
    /// Present while the threads of a launch share it, and may write it.
    pub(super) shadow: Option<Box<Shadow>>,
    /// In a worker's heap, the memory that this stands for. It has the bytes that the worker has not written.
    pub(super) original: Option<Arc<Memory>>,
}

/// Reads scalars of `N` bytes.
#[inline]
fn decode<const N: usize>(bytes: &[u8], format: Format, lanes: &mut [Lane]) {
    for (lane, bytes) in lanes.iter_mut().zip(bytes.as_chunks::<N>().0) {
        let mut word = [0; 8];
        word[..N].copy_from_slice(bytes);
        *lane = format.wrap(u64::from_le_bytes(word)).into();
    }
}

#[inline]
fn encode<const N: usize>(lanes: &[Lane], bytes: &mut [u8]) {
    for (lane, bytes) in lanes.iter().zip(bytes.as_chunks_mut::<N>().0) {
        bytes.copy_from_slice(&lane.bits.to_le_bytes()[..N]);
    }
}

/// Calls a function or a method with the bytes of a scalar as its constant parameter, so that it moves each in one
/// instruction.
macro_rules! by_size {
    ($format:expr, $($function:ident).+ ($($argument:expr),*)) => {
        match $format.bytes() {
            1 => $($function).+::<1>($($argument),*),
            2 => $($function).+::<2>($($argument),*),
            4 => $($function).+::<4>($($argument),*),
            _ => $($function).+::<8>($($argument),*),
        }
    };
}
pub(crate) use by_size;

impl Memory {
    #[cold]
    pub(super) fn fault(&self, message: String) -> Fault {
        match self.origin {
            Some(op) => Fault::from(message).note(op, "the memory is allocated here"),
            None => message.into(),
        }
    }

    /// Takes the bytes that a device has left, which does not tell which of them it wrote.
    pub fn overwrite(&mut self, bytes: Vec<u8>) -> Fallible {
        require!(
            bytes.len() == self.size,
            "gets back a memory of another size"
        );
        self.bytes = bytes;
        self.written = None;
        Ok(())
    }

    /// The bytes of a run of `lanes` scalars that starts with the element at `position`.
    pub(super) fn range(
        &self,
        position: i64,
        element: Element,
        lanes: usize,
    ) -> Fallible<Range<usize>> {
        let start = (position as usize).saturating_mul(element.bytes());
        let end = start.saturating_add(lanes.saturating_mul(element.format.bytes()));
        if end <= self.size {
            return Ok(start..end);
        }
        let count = (self.size / element.bytes()) as i64;
        let outside = if position < 0 {
            position
        } else {
            position.max(count)
        };
        Err(self.fault(format!(
            "is out of bounds: element {outside} of a memory that has {count}"
        )))
    }

    #[inline(always)]
    pub(super) fn is_written(&self, range: &Range<usize>) -> bool {
        self.written
            .as_ref()
            .is_none_or(|written| written.all(range))
    }

    /// The first element in `range` that is not initialized.
    pub(super) fn first_gap(&self, mut range: Range<usize>, element: Element) -> usize {
        range
            .find(|&at| !self.is_written(&(at..at + 1)))
            .unwrap_or(0)
            / element.bytes()
    }

    /// Notes that `range` is read, and gives the memory that has its bytes.
    #[inline(always)]
    pub(super) fn observe(
        &mut self,
        range: &Range<usize>,
        element: Element,
        order: &mut Order,
    ) -> Fallible<&Memory> {
        // An atomic op is noted once, when it writes.
        if let Some(shadow) = &mut self.shadow
            && !order.is_atomic
        {
            let checked = shadow.read(range, order);
            checked.map_err(|race| race_fault(race, Kind::Load, range, element, order))?;
        }
        Ok(match (&self.original, &self.written) {
            (Some(original), None) => original,
            (Some(original), Some(own)) if !own.any(range) => original,
            _ => self,
        })
    }

    /// Notes that `range` is written, and gives its bytes. `is_unchanged` says whether they are the new ones already.
    #[inline(always)]
    pub(super) fn claim(
        &mut self,
        range: Range<usize>,
        element: Element,
        order: &mut Order,
        is_unchanged: impl Fn(&[u8]) -> bool,
    ) -> Fallible<&mut [u8]> {
        if self.is_constant {
            return Err(self.fault("writes to a constant".into()));
        }
        if let Some(shadow) = &mut self.shadow {
            if order.is_atomic {
                require!(self.original.is_none(), "depends on the order of blocks");
                let checked = shadow.update(&range, order);
                checked.map_err(|race| race_fault(race, Kind::Atomic, &range, element, order))?;
            } else {
                let checked =
                    shadow.write(&range, order, || is_unchanged(&self.bytes[range.clone()]));
                checked.map_err(|race| race_fault(race, Kind::Store, &range, element, order))?;
            }
        }
        if let Some(written) = &mut self.written {
            written.set(&range);
        }
        Ok(&mut self.bytes[range])
    }

    /// As [`Self::range`], for scalars of `N` bytes.
    #[inline(always)]
    fn sized_range<const N: usize>(
        &self,
        position: i64,
        element: Element,
        lanes: usize,
    ) -> Fallible<Range<usize>> {
        let start = (position as usize).saturating_mul(N * element.lanes);
        match start.checked_add(N * lanes) {
            Some(end) if end <= self.size => Ok(start..end),
            _ => self.range(position, element, lanes),
        }
    }

    /// The memory that has all of its bytes, if reading it need not be noted.
    pub fn unwatched(&self) -> Option<&Memory> {
        match (&self.shadow, &self.original) {
            (None, None) => Some(self),
            (None, Some(original)) if self.written.is_none() => Some(original),
            _ => None,
        }
    }

    /// Fills `lanes` from the element at `position` on, which has scalars of `N` bytes.
    #[inline(always)]
    pub fn read<const N: usize>(
        &mut self,
        position: i64,
        element: Element,
        lanes: &mut [Lane],
        order: &mut Order,
    ) -> Fallible {
        let range = self.sized_range::<N>(position, element, lanes.len())?;
        self.observe(&range, element, order)?
            .fetch::<N>(position, element, lanes)
    }

    /// As [`Self::read`], without noting it.
    #[inline(always)]
    pub fn fetch<const N: usize>(
        &self,
        position: i64,
        element: Element,
        lanes: &mut [Lane],
    ) -> Fallible {
        let range = self.sized_range::<N>(position, element, lanes.len())?;
        if !self.is_written(&range) {
            let gap = self.first_gap(range, element);
            return Err(self.fault(format!("reads uninitialized memory: element {gap}")));
        }
        decode::<N>(&self.bytes[range], element.format, lanes);
        Ok(())
    }

    /// The inverse of [`Self::read`].
    #[inline(always)]
    pub fn write<const N: usize>(
        &mut self,
        position: i64,
        element: Element,
        lanes: &[Lane],
        order: &mut Order,
    ) -> Fallible {
        let range = self.sized_range::<N>(position, element, lanes.len())?;
        for lane in lanes {
            lane.defined("stores")?;
        }
        let is_unchanged = |old: &[u8]| {
            let old = old.chunks_exact(N).map(from_bytes);
            old.eq(lanes.iter().map(|lane| lane.bits))
        };
        let bytes = self.claim(range, element, order, is_unchanged)?;
        encode::<N>(lanes, bytes);
        Ok(())
    }
}

#[cold]
fn race_fault(
    Race(earlier): Race,
    kind: Kind,
    range: &Range<usize>,
    element: Element,
    order: &Order,
) -> Fault {
    let first = range.start / element.bytes();
    let last = (range.end - 1) / element.bytes();
    let elements = if first == last {
        format!("element {first}")
    } else {
        format!("elements {first} to {last}")
    };
    let (other, place) = order.origin(earlier);
    let note = format!(
        "{place} {} that memory here, and no barrier or atomic orders the two",
        earlier.kind().verb()
    );
    Fault::from(format!("is in a data race: it {} {elements}", kind.verb())).note(other, note)
}
