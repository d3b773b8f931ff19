//! Checks diagnostics against the `expected-error {{...}}` comments of their source.

use std::collections::BTreeMap;

use regex::Regex;
use spv_ir::{Diagnostic, Loc, Severity, Source};

use crate::diagnostics::severity_name;
use crate::{Diagnostics, Result};

const PREFIX: &str = "expected-";

/// Where a comment says that its diagnostic is.
#[derive(Clone, Copy)]
enum Designator {
    Relative(i64),
    /// The nearest line in this direction that has no expectation.
    Nearest(i64),
    Unknown,
}

struct Expectation<'a> {
    severity: Severity,
    designator: Designator,
    text: &'a str,
    is_regex: bool,
    regex: Option<Regex>,
    loc: Loc,
    met: bool,
}

impl<'a> Expectation<'a> {
    /// Reads what follows `expected-`, up to the end of the line.
    fn parse(rest: &'a str, loc: Loc) -> Option<Self> {
        let (severity, rest) = [
            Severity::Error,
            Severity::Warning,
            Severity::Remark,
            Severity::Note,
        ]
        .into_iter()
        .find_map(|severity| Some((severity, rest.strip_prefix(severity_name(severity))?)))?;
        let after_re = rest.strip_prefix("-re");
        let (designator, text) = after_re
            .unwrap_or(rest)
            .trim_end()
            .strip_suffix("}}")?
            .split_once("{{")?;
        let designator = match designator.trim() {
            "" => Designator::Relative(0),
            "@above" => Designator::Nearest(-1),
            "@below" => Designator::Nearest(1),
            "@unknown" => Designator::Unknown,
            other => {
                let distance = other
                    .strip_prefix('@')
                    .filter(|number| number.starts_with(['+', '-']))?;
                Designator::Relative(distance.parse::<i32>().ok()?.into())
            }
        };
        Some(Self {
            severity,
            designator,
            text,
            is_regex: after_re.is_some(),
            regex: None,
            loc,
            met: false,
        })
    }

    /// In the `-re` form the text is literal, but for regular expressions in further double braces.
    fn compile(&mut self) -> Result<(), String> {
        let mut pattern = String::from("(?s)");
        let mut rest = self.text;
        while let Some((literal, inside)) = rest.split_once("{{") {
            let end = inside
                .find("}}")
                .ok_or("found start of regex with no end '}}'")?;
            // In `{{a{2}}}` the first brace belongs to the expression.
            let end = end
                + inside[end + 2..]
                    .bytes()
                    .take_while(|&byte| byte == b'}')
                    .count()
                    .min(open_braces(&inside[..end]));
            pattern += &format!("{}({})", regex::escape(literal), &inside[..end]);
            rest = &inside[end + 2..];
        }
        pattern += &regex::escape(rest);
        self.regex = Some(Regex::new(&pattern).map_err(|error| format!("invalid regex: {error}"))?);
        Ok(())
    }

    fn matches(&self, message: &str) -> bool {
        self.regex.as_ref().map_or_else(
            || message.contains(self.text),
            |regex| regex.is_match(message),
        )
    }
}

fn open_braces(text: &str) -> usize {
    text.matches('{')
        .count()
        .saturating_sub(text.matches('}').count() + text.matches("\\{").count())
}

/// The expectations of `source`, by the line that they are about; `None` is an unknown location.
fn expectations(source: &Source) -> BTreeMap<Option<i64>, Vec<Expectation<'_>>> {
    let mut written: Vec<(i64, Expectation)> = Vec::new();
    for offset in memchr::memmem::find_iter(source.text.as_bytes(), PREFIX) {
        let (line, _) = source.line_and_column(offset);
        if written.last().is_none_or(|last| last.0 != i64::from(line)) {
            let end = source
                .line_range(line)
                .map_or(source.text.len(), |line| line.end);
            let expectation =
                Expectation::parse(&source.text[offset + PREFIX.len()..end], Loc::at(offset));
            written.extend(expectation.map(|expectation| (line.into(), expectation)));
        }
    }
    let runs = written.chunk_by(|a, b| a.0 + 1 == b.0);
    let bounds: Vec<_> = runs
        .flat_map(|run| run.iter().map(|_| (run[0].0, run[run.len() - 1].0)))
        .collect();
    let mut by_line = BTreeMap::<_, Vec<_>>::new();
    for ((line, expectation), (first, last)) in written.into_iter().zip(bounds) {
        let about = match expectation.designator {
            Designator::Relative(distance) => Some(line + distance),
            Designator::Nearest(step) => Some(if step < 0 { first } else { last } + step),
            Designator::Unknown => None,
        };
        by_line.entry(about).or_default().push(expectation);
    }
    by_line
}

impl Diagnostics {
    /// Fails for each `expected-*` comment in the source that none of these meets and, unless `only_expected`, for
    /// each of these that no comment expects. Notes that mlir-opt does not give need no comment.
    pub fn check_expected(&self, only_expected: bool) -> Result {
        let mut problems = Vec::new();
        let mut complain =
            |loc, message: String| problems.push(Diagnostic::new(Severity::Error, loc, message));
        let mut expected = expectations(&self.source);
        for expectation in expected
            .values_mut()
            .flatten()
            .filter(|expectation| expectation.is_regex)
        {
            expectation
                .compile()
                .unwrap_or_else(|problem| complain(expectation.loc, problem));
        }

        for found in self
            .items
            .iter()
            .flat_map(|item| [item].into_iter().chain(&item.notes))
        {
            let candidates = match found.loc.position(&self.source) {
                Some((name, ..)) if name != self.source.name => None,
                Some((_, line, _)) => expected.get_mut(&Some(line.into())),
                None => expected.get_mut(&None),
            };
            let severity = severity_name(found.severity);
            let mut is_met = false;
            let mut near_miss = None;
            let candidates = candidates
                .into_iter()
                .flatten()
                .filter(|candidate| candidate.matches(&found.message));
            for candidate in candidates {
                if severity_name(candidate.severity) != severity {
                    near_miss = Some((candidate.loc, severity_name(candidate.severity)));
                    continue;
                }
                is_met = true;
                if !std::mem::replace(&mut candidate.met, true) {
                    break;
                }
            }
            match near_miss {
                _ if is_met || only_expected || found.severity == Severity::Help => {}
                Some((loc, wanted)) => complain(
                    loc,
                    format!("'{severity}' diagnostic emitted when expecting a '{wanted}'"),
                ),
                None => complain(
                    found.loc,
                    format!("unexpected {severity}: {}", found.message),
                ),
            }
        }

        for missing in expected
            .values()
            .flatten()
            .filter(|expectation| !expectation.met)
        {
            let severity = severity_name(missing.severity);
            complain(
                missing.loc,
                format!("expected {severity} \"{}\" was not produced", missing.text),
            );
        }
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self::new(&self.source, problems))
        }
    }
}
