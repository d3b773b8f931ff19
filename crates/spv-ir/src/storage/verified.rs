//! Which regions are as the verifier last saw them, so that it need not go through an unchanged module again.

use std::sync::atomic::Ordering::Relaxed;

use super::Ir;
use crate::{Block, Id, Region};

impl Ir {
    pub(crate) fn is_verified(&self, region: Region) -> bool {
        self.regions[region.index()].is_verified.load(Relaxed)
    }

    /// All regions within `region` must be marked already.
    pub(crate) fn mark_verified(&self, region: Region) {
        self.regions[region.index()].is_verified.store(true, Relaxed);
        if !self.has_verified.load(Relaxed) {
            self.has_verified.store(true, Relaxed);
        }
    }

    /// Notes that something in `block` changes.
    #[inline(always)]
    pub(super) fn unverify_block(&mut self, block: Option<Block>) {
        if *self.has_verified.get_mut()
            && let Some(region) = block.and_then(|block| self.block_region(block))
            && *self.regions[region.index()].is_verified.get_mut()
        {
            self.unverify(Some(region));
        }
    }

    #[inline(never)]
    pub(super) fn unverify(&mut self, mut region: Option<Region>) {
        while let Some(changed) =
            region.filter(|region| std::mem::take(self.regions[region.index()].is_verified.get_mut()))
        {
            region = self.region_parent(changed).and_then(|op| op.parent_region());
        }
    }
}
