//! The text that locations point into.

use std::sync::OnceLock;

/// An input file. Lines are indexed only when a location is shown.
#[derive(Default)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1))
                .collect()
        })
    }

    /// The line and the byte column of `offset`, both counted from 1.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let line = self.line_starts().partition_point(|&start| start <= offset);
        (
            line as u32,
            (offset - self.line_starts()[line - 1] + 1) as u32,
        )
    }

    /// Where line `line`, counted from 1, lies in the text, without its line break.
    pub fn line_range(&self, line: u32) -> Option<std::ops::Range<usize>> {
        let start = *self.line_starts().get((line as usize).checked_sub(1)?)?;
        Some(
            start
                ..self
                    .line_starts()
                    .get(line as usize)
                    .map_or(self.text.len(), |next| next - 1),
        )
    }
}
