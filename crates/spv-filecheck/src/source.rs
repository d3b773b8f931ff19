//! Named text, spans of it that double as parsing cursors, and located errors.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A fault in the check file or in the options, ready to print.
#[derive(Debug)]
pub struct Error(pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Error {}

pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(crate) fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub(crate) struct Source {
    pub name: String,
    pub text: Vec<u8>,
    line_starts: Vec<usize>,
}

impl Source {
    /// Turns CR LF into LF and, unless blanks are to be kept, each run of them into one space.
    pub fn new(name: &str, raw: &[u8], keep_blanks: bool) -> Arc<Self> {
        let mut text = Vec::with_capacity(raw.len());
        for (index, &byte) in raw.iter().enumerate() {
            match byte {
                b'\r' if raw.get(index + 1) == Some(&b'\n') => {}
                b' ' | b'\t' if !keep_blanks => {
                    text.extend((text.last() != Some(&b' ')).then_some(b' '))
                }
                _ => text.push(byte),
            }
        }
        let line_starts = std::iter::once(0)
            .chain(memchr::memchr_iter(b'\n', &text).map(|at| at + 1))
            .collect();
        Arc::new(Self {
            name: name.to_owned(),
            text,
            line_starts,
        })
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The line that holds an offset. Lines count from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The offsets of a line, without its line break.
    pub fn line(&self, line: usize) -> Range<usize> {
        self.line_starts[line - 1]
            ..self
                .line_starts
                .get(line)
                .map_or(self.text.len(), |next| next - 1)
    }

    /// `name:line:column: severity: message`, then the line with the range underlined.
    pub fn describe(&self, range: &Range<usize>, severity: &str, message: &str) -> String {
        let number = self.line_of(range.start);
        let line = self.line(number);
        let column = range.start - line.start;
        let tail = "~".repeat(range.end.min(line.end).saturating_sub(range.start + 1));
        let text = String::from_utf8_lossy(&self.text[line]);
        format!(
            "{}:{number}:{}: {severity}: {message}\n{text}\n{}^{tail}\n",
            self.name,
            column + 1,
            " ".repeat(column)
        )
    }
}

/// A stretch of a source. Parsers consume it from the front.
#[derive(Clone)]
pub(crate) struct Span {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Span {
    pub fn whole(source: &Arc<Source>) -> Self {
        Self {
            source: source.clone(),
            range: 0..source.text.len(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.source.text[self.range.clone()]
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    pub fn peek(&self) -> Option<u8> {
        self.bytes().first().copied()
    }

    pub fn line(&self) -> usize {
        self.source.line_of(self.range.start)
    }

    pub fn starts_with(&self, text: &str) -> bool {
        self.bytes().starts_with(text.as_bytes())
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        memchr::memmem::find(self.bytes(), text.as_bytes())
    }

    /// Splits off the first bytes.
    pub fn take(&mut self, len: usize) -> Self {
        let start = self.range.start;
        self.range.start += len.min(self.range.len());
        Self {
            source: self.source.clone(),
            range: start..self.range.start,
        }
    }

    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> Self {
        self.take(self.bytes().iter().take_while(|&&byte| test(byte)).count())
    }

    /// Splits off what precedes the delimiter, and drops the delimiter.
    pub fn take_until(&mut self, delimiter: &str) -> Option<Self> {
        let head = self.take(self.find(delimiter)?);
        self.eat(delimiter);
        Some(head)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.starts_with(text);
        self.range.start += if found { text.len() } else { 0 };
        found
    }

    pub fn next_byte(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.range.start += 1)
    }

    pub fn skip_blanks(&mut self) -> &mut Self {
        self.take_while(is_blank);
        self
    }

    pub fn trimmed(mut self) -> Self {
        self.skip_blanks();
        self.range.end -= self
            .bytes()
            .iter()
            .rev()
            .take_while(|&&byte| is_blank(byte))
            .count();
        self
    }

    /// Consumes decimal digits. `None` if there are none, or too many for the type.
    pub fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.take_while(|byte| byte.is_ascii_digit())
            .to_string()
            .parse()
            .ok()
    }

    /// What was consumed on the way from this span to `rest`.
    pub fn up_to(&self, rest: &Self) -> Self {
        Self {
            source: self.source.clone(),
            range: self.range.start..rest.range.start,
        }
    }

    pub fn describe(&self, severity: &str, message: &str) -> String {
        self.source
            .describe(&(self.range.start..self.range.start), severity, message)
    }

    pub fn error(&self, message: impl AsRef<str>) -> Error {
        Error(self.describe("error", message.as_ref()))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.bytes()))
    }
}
