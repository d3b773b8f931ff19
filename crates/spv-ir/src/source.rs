//! The text that locations point into.

use std::sync::OnceLock;

/// An input file. Lines are indexed only when a location is shown.
#[derive(Default)]
pub struct Source {
    /// What diagnostics call it.
    pub name: String,
    /// Its contents.
    pub text: String,
    /// The file itself, if it is not all UTF-8.
    raw: Option<Vec<u8>>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// A file called `name`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            raw: None,
            line_starts: OnceLock::new(),
        }
    }

    /// A file that need not be UTF-8. In `text` a SUB stands for each stray byte, so offsets hold for both.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Self {
        let raw = match String::from_utf8(bytes) {
            Ok(text) => return Self::new(name, text),
            Err(error) => error.into_bytes(),
        };
        let mut text = String::with_capacity(raw.len());
        for chunk in raw.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '\x1A'));
        }
        Self {
            raw: Some(raw),
            ..Self::new(name, text)
        }
    }

    /// The bytes of the file, which string literals stand for.
    pub fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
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
