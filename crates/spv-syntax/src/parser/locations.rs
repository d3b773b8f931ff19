//! Locations.

use spv_ir::{Loc, Op, Result};

use super::Parser;

impl Parser<'_> {
    /// Reads the `loc(...)` after an op or an argument, if there is one.
    pub fn optional_trailing_loc(&mut self) -> Result<Option<Loc>> {
        Ok(None)
    }

    /// Fills in the locations, within `top`, whose aliases were defined after their use.
    pub(super) fn resolve_deferred_locations(&mut self, _top: Op) -> Result {
        Ok(())
    }
}
