//! What a check found, as messages and as an annotated copy of the input.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::directive::Directive;
use crate::source::{Error, Source};

/// A remark on a range of the input.
pub(crate) struct Note {
    range: Range<usize>,
    text: String,
}

impl Note {
    pub fn new(range: Range<usize>, text: &str) -> Self {
        Self {
            range,
            text: text.to_owned(),
        }
    }
}

/// What became of one directive. The first note has the range that was matched or searched.
pub(crate) struct Finding {
    is_error: bool,
    /// The directive's kind and line, as in `next:12`.
    label: String,
    summary: String,
    /// The located message about the directive.
    headline: String,
    notes: Vec<Note>,
}

impl Finding {
    pub fn error(directive: &Directive, message: &str, notes: Vec<Note>) -> Self {
        Self {
            is_error: true,
            ..Self::new(directive, "error", message, notes)
        }
    }

    pub fn remark(directive: &Directive, message: &str, notes: Vec<Note>) -> Self {
        Self::new(directive, "remark", message, notes)
    }

    /// The pattern could not be tried, say for an undefined variable.
    pub fn unusable(directive: &Directive, cause: Error, region: Range<usize>) -> Self {
        let notes = vec![Note::new(region, "scanning from here")];
        Self {
            headline: cause.0,
            ..Self::error(directive, "match failed for invalid pattern", notes)
        }
    }

    fn new(directive: &Directive, severity: &str, message: &str, notes: Vec<Note>) -> Self {
        let text = &directive.pattern.text;
        Self {
            is_error: false,
            label: format!(
                "{}:{}",
                directive.kind.suffix().unwrap_or("check").to_lowercase(),
                text.line()
            ),
            summary: format!("{severity}: {message}"),
            headline: text.describe(severity, &format!("{}: {message}", directive.name)),
            notes,
        }
    }
}

/// Which lines of the input a dump shows, besides the context around them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DumpFilter {
    /// The whole input.
    All,
    /// Every line that an annotation's range touches.
    AnnotationFull,
    /// The lines on which annotations start.
    Annotation,
    /// The lines on which the annotations of errors start.
    Error,
}

/// The outcome of checking one input.
pub struct Report {
    pub(crate) passed: bool,
    pub(crate) input: Arc<Source>,
    pub(crate) findings: Vec<Finding>,
}

impl Report {
    /// Whether every directive held.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// The errors and, if asked for, the remarks, each with its notes.
    pub fn messages(&self, with_remarks: bool) -> String {
        let mut out = String::new();
        for finding in self
            .findings
            .iter()
            .filter(|finding| finding.is_error || with_remarks)
        {
            out += &finding.headline;
            out.extend(
                finding
                    .notes
                    .iter()
                    .map(|note| self.input.describe(&note.range, "note", &note.text)),
            );
        }
        out
    }

    /// The input with numbered lines, and the findings under the lines they concern.
    pub fn dump(&self, filter: DumpFilter, context: usize) -> String {
        let width = self
            .findings
            .iter()
            .map(|finding| finding.label.len())
            .fold(8, usize::max);
        let mut annotations = self.annotations(width);
        let mut out = String::from("Input was:\n<<<<<<\n");
        let mut after_gap = false;
        for (line, shown) in (1..).zip(self.shown_lines(filter, context)) {
            let text = String::from_utf8_lossy(&self.input.text[self.input.line(line)]);
            let annotation = annotations.remove(&line).unwrap_or_default();
            let is_past_end =
                line == self.input.line_count() && text.is_empty() && annotation.is_empty();
            if shown && !is_past_end {
                out += &format!("{line:>width$}: {text}\n{annotation}");
            } else if !after_gap && !is_past_end {
                out += &format!("{:>width$}\n", "...");
            }
            after_gap = !shown;
        }
        out + ">>>>>>\n"
    }

    fn annotations(&self, width: usize) -> BTreeMap<usize, String> {
        let mut annotations = BTreeMap::<usize, String>::new();
        for Finding {
            label,
            summary,
            notes,
            ..
        } in &self.findings
        {
            for (index, Note { range, text }) in notes.iter().enumerate() {
                let number = self.input.line_of(range.start);
                let line = self.input.line(number);
                let indent = " ".repeat(range.start - line.start);
                let tail = "~".repeat(range.end.min(line.end).saturating_sub(range.start + 1));
                let text = if index == 0 { summary } else { text };
                *annotations.entry(number).or_default() +=
                    &format!("{label:width$}  {indent}^{tail} {text}\n");
            }
        }
        annotations
    }

    /// One flag for each line.
    fn shown_lines(&self, filter: DumpFilter, context: usize) -> Vec<bool> {
        let count = self.input.line_count();
        let mut shown = vec![filter == DumpFilter::All; count];
        let findings = self
            .findings
            .iter()
            .filter(|finding| finding.is_error || filter != DumpFilter::Error);
        for Note { range, .. } in findings.flat_map(|finding| &finding.notes) {
            let first = self.input.line_of(range.start);
            let last = if filter == DumpFilter::AnnotationFull {
                self.input.line_of(range.end)
            } else {
                first
            };
            shown[(first - 1).saturating_sub(context)..last.saturating_add(context).min(count)]
                .fill(true);
        }
        shown
    }
}
