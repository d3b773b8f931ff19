//! Diagnostics together with the text that they point into, and the two ways to show them.

use std::fmt;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, termcolor};
use spv_ir::{Diagnostic, Loc, LocKind, Severity, Source};

/// A longer line, such as a large constant, is shown only around the place in question.
const MAX_SHOWN_BYTES: usize = 1000;
const MAX_SHOWN_CALLERS: usize = 10;
const TAB_STOP: usize = 8;

/// Errors, warnings and remarks, in the order given. They display as mlir-opt's do: `file:line:column: error: ...`.
#[derive(Clone)]
pub struct Diagnostics {
    /// The text that their locations point into; see [`Loc::position`].
    pub source: Arc<Source>,
    /// Each has a severity, a location, a message and notes.
    pub items: Vec<Diagnostic>,
}

/// A success, or the diagnostics that say why not.
pub type Result<T = (), E = Diagnostics> = std::result::Result<T, E>;

pub(crate) fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Remark => "remark",
        Severity::Note | Severity::Help => "note",
    }
}

/// A place in the source: its line, without the line break, and its own offset.
struct Place {
    line: Range<usize>,
    offset: usize,
}

impl Diagnostics {
    /// Gathers `items`, which point into `source`.
    pub fn new(source: &Arc<Source>, items: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self {
            source: source.clone(),
            items: items.into_iter().collect(),
        }
    }

    pub(crate) fn respelled(mut self, era: crate::Era) -> Self {
        for item in &mut self.items {
            era.respell(item);
        }
        self
    }

    /// Draws them for a terminal, with labelled source lines.
    pub fn draw(&self, out: &mut dyn io::Write, color: bool) -> io::Result<()> {
        let file = SimpleFile::new(&self.source.name, &self.source.text);
        for item in &self.items {
            let mut buffer = if color {
                termcolor::Buffer::ansi()
            } else {
                termcolor::Buffer::no_color()
            };
            let drawn = self.labelled(item).is_some_and(|labelled| {
                term::emit_to_write_style(&mut buffer, &term::Config::default(), &file, &labelled)
                    .is_ok()
            });
            match drawn {
                true => out.write_all(buffer.as_slice())?,
                false => write!(out, "{}", fmt::from_fn(|f| self.write_plain(f, item)))?,
            }
        }
        Ok(())
    }

    fn labelled(&self, item: &Diagnostic) -> Option<codespan::Diagnostic<()>> {
        let severity = match item.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            _ => codespan::Severity::Note,
        };
        let mut labelled = codespan::Diagnostic::new(severity).with_message(&item.message);
        labelled
            .labels
            .push(Label::primary((), self.word_at(item.loc)?));
        for note in callers(item.loc).chain(item.notes.iter().cloned()) {
            match self.word_at(note.loc) {
                Some(word) if note.loc != item.loc => labelled
                    .labels
                    .push(Label::secondary((), word).with_message(note.message)),
                _ => labelled.notes.push(note.message),
            }
        }
        Some(labelled)
    }

    fn word_at(&self, loc: Loc) -> Option<Range<usize>> {
        let Place { line, offset } = self
            .place(loc)
            .filter(|place| place.line.len() <= MAX_SHOWN_BYTES)?;
        let rest = &self.source.text[offset..line.end];
        Some(
            offset
                ..offset
                    + rest
                        .find([' ', '\t', ',', '(', ')', '<', '>', '[', ']'])
                        .unwrap_or(rest.len()),
        )
    }

    fn place(&self, loc: Loc) -> Option<Place> {
        let (_, line, column) = loc
            .position(&self.source)
            .filter(|position| position.0 == self.source.name)?;
        let text = &self.source.text;
        let mut line = self.source.line_range(line)?;
        line.end -= usize::from(text[line.clone()].ends_with('\r'));
        let offset = text
            .floor_char_boundary((line.start + (column as usize).saturating_sub(1)).min(line.end));
        Some(Place { line, offset })
    }

    fn write_plain(&self, f: &mut fmt::Formatter, item: &Diagnostic) -> fmt::Result {
        let mut shown = None;
        let headline = Diagnostic::new(item.severity, item.loc, &item.message);
        for part in [headline]
            .into_iter()
            .chain(callers(item.loc))
            .chain(item.notes.iter().cloned())
        {
            match part.loc.position(&self.source) {
                Some((name, line, column)) => write!(f, "{name}:{line}:{column}")?,
                None => f.write_str("<unknown>:0")?,
            }
            writeln!(f, ": {}: {}", severity_name(part.severity), part.message)?;
            if let Some(place) = self.place(part.loc)
                && shown.replace(part.loc) != Some(part.loc)
            {
                self.write_source_line(f, place)?;
            }
        }
        Ok(())
    }

    fn write_source_line(
        &self,
        f: &mut fmt::Formatter,
        Place { mut line, offset }: Place,
    ) -> fmt::Result {
        let text = &self.source.text;
        if line.len() > MAX_SHOWN_BYTES {
            line.start = text.floor_char_boundary(offset.saturating_sub(80).max(line.start));
            line.end = text.floor_char_boundary((offset + 80).min(line.end));
        }
        let caret = printable(&text[line.start..offset]).chars().count();
        writeln!(f, "{}\n{:caret$}^", printable(&text[line]), "")
    }
}

/// A note for each call that an inlined op came through.
fn callers(loc: Loc) -> impl Iterator<Item = Diagnostic> {
    let caller = |loc: &Loc| match loc.kind() {
        LocKind::CallSite { caller, .. } => Some(caller),
        _ => None,
    };
    let note = |loc| Diagnostic::new(Severity::Note, loc, "called from");
    std::iter::successors(caller(&loc), caller)
        .take(MAX_SHOWN_CALLERS)
        .map(note)
}

/// `text` with tabs expanded, and without the control characters that a terminal would act on.
fn printable(text: &str) -> String {
    let mut shown = Vec::new();
    for character in text.chars() {
        match character {
            '\t' => shown.resize((shown.len() + 1).next_multiple_of(TAB_STOP), ' '),
            _ if character.is_control() => shown.push(char::REPLACEMENT_CHARACTER),
            _ => shown.push(character),
        }
    }
    shown.into_iter().collect()
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.items
            .iter()
            .try_for_each(|item| self.write_plain(f, item))
    }
}

/// As `Display`, so that `unwrap` and a `main` that returns them are readable.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}
