//! Diagnostics in an era's words.

use spv_ir::Diagnostic;

use super::names;
use crate::Era;

impl Era {
    /// Gives the ops, types and attributes that `diagnostic` names their names in this era.
    pub fn respell(self, diagnostic: &mut Diagnostic) {
        if !self.is_old() {
            return;
        }
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
        let respelled = diagnostic
            .message
            .split_inclusive(|c| !is_in_name(c))
            .flat_map(|piece| {
                let (name, end) = piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len());
                [names::old_name(self, name), end.into()]
            });
        diagnostic.message = respelled.collect();
        for note in &mut diagnostic.notes {
            self.respell(note);
        }
    }
}
