//! The names that ops suggest for their results, and which of them are taken.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Default)]
pub(super) struct Hint(u32);

#[derive(Default)]
pub(super) struct Hints {
    /// The text of each hint, and whether it is taken.
    all: Vec<(Box<str>, bool)>,
    by_text: HashTable<Hint>,
    /// The hints that are in scope, oldest first.
    taken: Vec<Hint>,
}

impl Hints {
    pub fn text(&self, hint: Hint) -> &str {
        &self.all[hint.0 as usize].0
    }

    /// The hint for `text`, changed so that it reads back as a name.
    pub fn intern(&mut self, text: &str) -> Hint {
        let text = identifier(text);
        let hash = FxBuildHasher.hash_one(&*text);
        self.by_text.find(hash, |&hint| self.text(hint) == text).copied().unwrap_or_else(|| {
            let hint = Hint(self.all.len() as u32);
            self.all.push((text.into(), false));
            self.by_text.insert_unique(hash, hint, |other| FxBuildHasher.hash_one(&*self.all[other.0 as usize].0));
            hint
        })
    }

    /// Brings `hint` into scope, unless it is there already.
    #[inline]
    pub fn take(&mut self, hint: Hint) -> bool {
        let is_free = !std::mem::replace(&mut self.all[hint.0 as usize].1, true);
        if is_free {
            self.taken.push(hint);
        }
        is_free
    }

    /// How many hints are in scope.
    pub fn scope(&self) -> usize {
        self.taken.len()
    }

    pub fn leave(&mut self, scope: usize) {
        self.taken.drain(scope..).for_each(|hint| self.all[hint.0 as usize].1 = false);
    }
}

/// `hint`, changed so that it reads back as a name, and cannot be taken for a number or for another hint with a suffix.
fn identifier(hint: &str) -> String {
    let mut text = String::with_capacity(hint.len());
    hint.bytes().for_each(|byte| match byte {
        b' ' => text.push('_'),
        _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => text.push(byte.into()),
        _ => text.push_str(&format!("{byte:X}")),
    });
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        text.insert(0, '_');
    }
    if text.rsplit_once('_').is_some_and(|(_, end)| end.parse::<u32>().is_ok()) {
        text.push('_');
    }
    text
}
