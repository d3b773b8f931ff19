//! The names that ops suggest for their results, and which of them are taken.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::spelling::Name;

#[derive(Clone, Copy, Default)]
pub(super) struct Hint(u32);

struct Entry {
    /// With its `%`.
    text: Box<str>,
    short_name: Option<Name>,
    is_taken: bool,
}

#[derive(Default)]
pub(super) struct Hints {
    all: Vec<Entry>,
    by_text: HashTable<Hint>,
    /// The hints that are in scope, oldest first.
    taken: Vec<Hint>,
}

impl Hints {
    pub fn text(&self, hint: Hint) -> &str {
        &self.all[hint.0 as usize].text
    }

    #[inline]
    pub fn short_name(&self, hint: Hint) -> Option<Name> {
        self.all[hint.0 as usize].short_name
    }

    /// The hint for `text`, changed so that it reads back as a name.
    pub fn intern(&mut self, text: &str) -> Hint {
        let text = identifier(text);
        let hash = FxBuildHasher.hash_one(&*text);
        self.by_text
            .find(hash, |&hint| self.text(hint) == text)
            .copied()
            .unwrap_or_else(|| {
                let hint = Hint(self.all.len() as u32);
                self.all.push(Entry {
                    short_name: Name::if_short(text.as_bytes()),
                    text: text.into(),
                    is_taken: false,
                });
                self.by_text.insert_unique(hash, hint, |other| {
                    FxBuildHasher.hash_one(&*self.all[other.0 as usize].text)
                });
                hint
            })
    }

    /// Brings `hint` into scope, unless it is there already.
    #[inline]
    pub fn take(&mut self, hint: Hint) -> bool {
        let is_free = !std::mem::replace(&mut self.all[hint.0 as usize].is_taken, true);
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
        for hint in self.taken.drain(scope..) {
            self.all[hint.0 as usize].is_taken = false;
        }
    }
}

/// `%hint`, changed so that it reads back as a name, and cannot be taken for a number or for another hint with a
/// suffix.
fn identifier(hint: &str) -> String {
    let mut text = String::with_capacity(1 + hint.len());
    text.push('%');
    for byte in hint.bytes() {
        match byte {
            b' ' => text.push('_'),
            _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => text.push(byte.into()),
            _ => text.push_str(&format!("{byte:X}")),
        }
    }
    if text[1..].starts_with(|first: char| first.is_ascii_digit()) {
        text.insert(1, '_');
    }
    if text
        .rsplit_once('_')
        .is_some_and(|(_, end)| end.parse::<u32>().is_ok())
    {
        text.push('_');
    }
    text
}
