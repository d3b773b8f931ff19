//! Hints to the processor, for the walks that are the first to come to an op in a long while.
//!
//! A walk follows links, so it waits for each record in turn. But ops mostly lie in the order of the text, so what lies
//! a little further on in each table is what it needs next.

use super::OpRef;
use crate::Id;

/// Far enough for memory to answer in time.
const BYTES_AHEAD: usize = 2048;

impl OpRef<'_> {
    /// Starts to load the ops that were made a little after this one. It changes nothing but speed.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_later(self) {
        let ir = self.ir;
        let record = self.record();
        prefetch_after(&ir.ops, self.id.index());
        prefetch_after(&ir.values, record.first_result as usize);
        prefetch_after(&ir.operands, record.first_operand as usize);
        if let Some(extra) = record.extra_index() {
            prefetch_after(&ir.extras, extra);
            record
                .parent
                .into_iter()
                .for_each(|block| prefetch_after(&ir.blocks, block.index()));
        } else {
            prefetch_after(&ir.props, ir.first_prop(self.id) as usize);
        }
    }
}

/// Covers a whole record of `table`, which may be longer than a cache line.
#[inline(always)]
fn prefetch_after<T>(table: &[T], index: usize) {
    let ahead = table
        .as_ptr()
        .wrapping_add(index)
        .cast::<i8>()
        .wrapping_add(BYTES_AHEAD);
    (0..size_of::<T>())
        .step_by(64)
        .for_each(|offset| prefetch(ahead.wrapping_add(offset)));
}

#[inline(always)]
fn prefetch(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it takes any address, since it reads nothing for the program.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0);
    }
}
