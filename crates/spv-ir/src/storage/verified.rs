//! Which regions are as the verifier last saw them, so that it need not go through an unchanged module again.

use std::sync::atomic::Ordering::Relaxed;

use super::Ir;
use crate::{Block, Id, Op, OpRef, Region};

impl Ir {
    pub(crate) fn is_verified(&self, region: Region) -> bool {
        self.regions[region.index()].is_verified.load(Relaxed)
    }

    /// All regions within `region` must be marked already.
    pub(crate) fn mark_verified(&self, region: Region, is_of_one_dialect: bool) {
        self.regions[region.index()]
            .is_of_one_dialect
            .store(is_of_one_dialect, Relaxed);
        self.regions[region.index()]
            .is_verified
            .store(true, Relaxed);
        if !self.has_verified.load(Relaxed) {
            self.has_verified.store(true, Relaxed);
        }
    }

    pub(super) fn is_known_to_be_of_one_dialect(&self, region: Region) -> bool {
        self.is_verified(region) && self.regions[region.index()].is_of_one_dialect.load(Relaxed)
    }

    /// `region` is the copy of `original`, which is verified in `other`.
    pub(super) fn mark_imported(&mut self, region: Region, other: &Ir, original: Region) {
        self.mark_verified(region, other.is_known_to_be_of_one_dialect(original));
        self.regions[region.index()].is_as_imported = true;
    }

    /// Whether `copy` was [imported](Self::import) from the verified op `original`, and is still the same.
    pub fn is_as_imported(&self, copy: Op, original: OpRef) -> bool {
        let copy = self.op(copy);
        (copy.loc(), copy.props(), copy.dictionary())
            == (original.loc(), original.props(), original.dictionary())
            && copy
                .regions()
                .iter()
                .all(|region| self.regions[region.index()].is_as_imported)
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
        while let Some(changed) = region
            .filter(|region| std::mem::take(self.regions[region.index()].is_verified.get_mut()))
        {
            self.regions[changed.index()].is_as_imported = false;
            region = self
                .region_parent(changed)
                .and_then(|op| op.parent_region());
        }
    }
}
