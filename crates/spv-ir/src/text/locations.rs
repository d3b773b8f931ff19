//! The text of locations.

use crate::{Loc, Writer};

impl Writer {
    /// Writes `loc(...)`.
    pub fn loc(&mut self, _loc: Loc) -> &mut Self {
        self.str("loc(unknown)")
    }
}
