//! Finds data races in one memory: for each *cell* of it, the last write and two reads since.
//!
//! A new read replaces the first only if that is ordered before it, and otherwise becomes the second. So the two come from
//! different threads, and whichever thread writes next, one of them is another's.
//!
//! Threads that store the value which another has just stored are not in a race: no order changes the outcome.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::order::{Kind, Order, Stamp};

/// The cells of a page. A mask has a bit for each.
const CELLS: usize = Mask::BITS as usize;

type Mask = u32;

/// The cells of a page that have been read, and those that have been written.
#[derive(Clone, Copy, Default)]
struct Touched {
    read: Mask,
    written: Mask,
}

#[derive(Default)]
struct Page {
    number: usize,
    /// Which of the stamps count.
    touched: Touched,
    /// The cells that have a second read.
    read_twice: Mask,
    /// The cells whose reading needs no more checks and leaves no new trace, as long as the phase is `phase`.
    settled: Mask,
    phase: u64,
    reads: [Stamp; CELLS],
    second_reads: [Stamp; CELLS],
    writes: [Stamp; CELLS],
}

/// What some blocks have touched, without who did and when: two bits for each cell.
pub struct Footprint(Vec<[Mask; 2]>);

impl Footprint {
    /// Adds what another block has touched in a page. Returns whether the blocks can do without an order.
    fn add(&mut self, page: usize, Touched { read, written }: Touched) -> bool {
        let [all_read, all_written] = &mut self.0[page];
        let clashes = written & (*all_read | *all_written) | read & *all_written;
        *all_read |= read;
        *all_written |= written;
        clashes == 0
    }

    /// As [`Self::add`], for all that other blocks have touched.
    pub fn merge(&mut self, other: &Footprint) -> bool {
        let mut touched = other
            .0
            .iter()
            .enumerate()
            .filter(|(_, masks)| **masks != [0, 0]);
        touched.all(|(page, &[read, written])| self.add(page, Touched { read, written }))
    }
}

pub struct Shadow {
    /// A cell has 2 to the power of this many bytes.
    shift: u32,
    /// For each page, one more than its position in `pages`, or zero.
    directory: Vec<u32>,
    /// Those from `used` on are spare.
    pages: Vec<Page>,
    used: usize,
    /// The tick of the last atomic on a cell.
    ticks: FxHashMap<usize, u64>,
}

/// An earlier access, which nothing orders before the present one.
pub struct Race(pub Stamp);

/// The positions of the bits of `mask`.
fn cells(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = mask.trailing_zeros() as usize;
        mask &= mask.wrapping_sub(1);
        (cell < CELLS).then_some(cell)
    })
}

impl Shadow {
    /// For a memory of `size` bytes, whose scalars have multiples of `scalar_size` bytes.
    pub fn new(size: usize, scalar_size: usize) -> Self {
        let shift = scalar_size.trailing_zeros();
        Shadow {
            shift,
            directory: vec![0; size.div_ceil(CELLS << shift)],
            pages: Vec::new(),
            used: 0,
            ticks: FxHashMap::default(),
        }
    }

    pub fn empty_footprint(&self) -> Footprint {
        Footprint(vec![[0, 0]; self.directory.len()])
    }

    /// Forgets the accesses of a block, but for what they add to `footprint`. Returns whether they are independent of
    /// those that it has.
    pub fn retire(&mut self, footprint: &mut Footprint) -> bool {
        let mut is_independent = true;
        for page in &self.pages[..std::mem::take(&mut self.used)] {
            self.directory[page.number] = 0;
            is_independent &= footprint.add(page.number, page.touched);
        }
        is_independent
    }

    /// The pages that `bytes` lie in, each with the mask of their cells.
    #[inline(always)]
    fn split(&self, bytes: &Range<usize>) -> impl Iterator<Item = (usize, Mask)> + use<> {
        let mut start = bytes.start >> self.shift;
        let end = (bytes.end + (1 << self.shift) - 1) >> self.shift;
        std::iter::from_fn(move || {
            if start >= end {
                return None;
            }
            let first = start;
            start = end.min((first | (CELLS - 1)) + 1);
            Some((
                first / CELLS,
                Mask::MAX >> (CELLS - (start - first)) << (first % CELLS),
            ))
        })
    }

    /// The position of page `number` in `pages`.
    #[inline(always)]
    fn find(&mut self, number: usize) -> usize {
        if self.directory[number] == 0 {
            if self.used == self.pages.len() {
                self.pages.push(Page::default());
            }
            let page = &mut self.pages[self.used];
            page.number = number;
            page.touched = Touched::default();
            page.read_twice = 0;
            page.settled = 0;
            self.used += 1;
            self.directory[number] = self.used as u32;
        }
        self.directory[number] as usize - 1
    }

    #[inline]
    pub fn read(&mut self, bytes: &Range<usize>, order: &mut Order) -> Result<(), Race> {
        for (number, mask) in self.split(bytes) {
            let at = self.find(number);
            let page = &mut self.pages[at];
            if page.phase != order.phase() {
                page.phase = order.phase();
                page.settled = 0;
            }
            for cell in cells(mask & !page.settled) {
                let bit = 1 << cell;
                let write = page.writes[cell];
                let is_safe_for_all =
                    page.touched.written & bit == 0 || order.is_before_barrier(write);
                if !is_safe_for_all
                    && !order.is_ordered(write, || self.ticks[&(number * CELLS + cell)])
                {
                    return Err(Race(write));
                }
                if page.touched.read & bit == 0 || order.is_ordered(page.reads[cell], || 0) {
                    page.reads[cell] = order.stamp(Kind::Load);
                    page.touched.read |= bit;
                } else {
                    page.second_reads[cell] = order.stamp(Kind::Load);
                    page.read_twice |= bit;
                    page.settled |= if is_safe_for_all { bit } else { 0 };
                }
            }
        }
        Ok(())
    }

    /// `is_unchanged` says whether the memory holds the stored value already.
    #[inline]
    pub fn write(
        &mut self,
        bytes: &Range<usize>,
        order: &mut Order,
        is_unchanged: impl Fn() -> bool,
    ) -> Result<(), Race> {
        let kind = if order.is_atomic {
            Kind::Atomic
        } else {
            Kind::Store
        };
        let stamp = order.stamp(kind);
        for (number, mask) in self.split(bytes) {
            let at = self.find(number);
            let page = &mut self.pages[at];
            let Touched { read, written } = page.touched;
            page.touched = Touched {
                read: read & !mask,
                written: written | mask,
            };
            if (read | written) & mask == 0 {
                cells(mask).for_each(|cell| page.writes[cell] = stamp);
                continue;
            }
            page.settled &= !mask;
            let read_twice = page.read_twice;
            page.read_twice &= !mask;
            for cell in cells(mask) {
                let bit = 1 << cell;
                let old = std::mem::replace(&mut page.writes[cell], stamp);
                let is_racing = |earlier: Stamp| {
                    let are_atomic = kind == Kind::Atomic && earlier.kind() == Kind::Atomic;
                    !are_atomic
                        && !order.is_ordered(earlier, || self.ticks[&(number * CELLS + cell)])
                };
                let earlier = if written & bit != 0 && is_racing(old) {
                    old
                } else if read & bit != 0 && is_racing(page.reads[cell]) {
                    page.reads[cell]
                } else if read_twice & bit != 0 && is_racing(page.second_reads[cell]) {
                    page.second_reads[cell]
                } else {
                    continue;
                };
                if kind != Kind::Store || earlier.kind() != Kind::Store || !is_unchanged() {
                    return Err(Race(earlier));
                }
                // The equal store takes the place of a read, since another value would race with it too.
                page.reads[cell] = earlier;
                page.touched.read |= bit;
            }
        }
        Ok(())
    }

    /// Notes an atomic update, which comes after all earlier ones of these bytes.
    pub fn update(&mut self, bytes: &Range<usize>, order: &mut Order) -> Result<(), Race> {
        let all = bytes.start >> self.shift..bytes.end.div_ceil(1 << self.shift);
        if let Some(&tick) = self.ticks.get(&all.start) {
            order.acquire(tick);
        }
        self.write(bytes, order, || false)?;
        let tick = order.release();
        self.ticks.extend(all.map(|cell| (cell, tick)));
        Ok(())
    }
}
