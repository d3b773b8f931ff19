//! Applies the directives to an input.
//!
//! Labels are found first and cut the input into blocks, so that a failure in one block spares the others. In a block,
//! ordered directives match one after another, and `-DAG` and `-NOT` directives apply to the gaps between them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use crate::Checker;
use crate::directive::{Directive, Kind};
use crate::report::{Finding, Note, Report};
use crate::search::Regexes;
use crate::source::{Source, is_line_break};
use crate::variables::Values;

/// The reason is in the findings.
struct Failed;

type Checked<T> = Result<T, Failed>;

struct Run<'a> {
    checker: &'a Checker,
    input: &'a [u8],
    values: Values,
    regexes: Regexes,
    findings: Vec<Finding>,
}

pub(crate) fn check(checker: &Checker, input: Arc<Source>) -> Report {
    let mut run = Run {
        checker,
        input: &input.text,
        values: checker.predefined.clone(),
        regexes: Regexes::default(),
        findings: Vec::new(),
    };
    let passed = run.blocks().is_ok();
    let findings = run.findings;
    Report {
        passed,
        input,
        findings,
    }
}

impl<'a> Run<'a> {
    fn blocks(&mut self) -> Checked<()> {
        let mut rest = &self.checker.directives.written[..];
        let mut region = 0..self.input.len();
        let mut outcome = Ok(());
        while let Some(label) = rest
            .iter()
            .position(|directive| directive.kind == Kind::Label)
        {
            let end = self.expect(&rest[label], region.clone(), 1)?.end;
            outcome = outcome.and(self.ordered(&rest[..=label], region.start..end).map(drop));
            rest = &rest[label + 1..];
            region.start = end;
            if self.checker.options.enable_var_scope {
                self.values.forget_locals();
            }
        }
        let trailing = rest
            .iter()
            .rposition(|directive| directive.kind.is_ordered())
            .map_or(0, |last| last + 1);
        region.start = self.ordered(&rest[..trailing], region.clone())?;
        let (start, nots) = self.unordered(&rest[trailing..], region.clone())?;
        outcome.and(self.exclude(&nots, start..region.end))
    }

    /// Checks directives of which the last is ordered, and returns where its match ends.
    fn ordered(&mut self, directives: &'a [Directive], mut region: Range<usize>) -> Checked<usize> {
        for group in directives.split_inclusive(|directive| directive.kind.is_ordered()) {
            let Some((directive, before)) = group.split_last() else {
                continue;
            };
            let (start, nots) = self.unordered(before, region.clone())?;
            let first = self.expect(directive, start..region.end, 1)?;
            self.check_distance(directive, start, &first)?;
            self.remark(directive, &first);
            region.start = first.end;
            if let Kind::Count(count) = directive.kind {
                for nth in 2..=count {
                    let found = self.expect(directive, region.clone(), nth)?;
                    self.remark(directive, &found);
                    region.start = found.end;
                }
            }
            self.exclude(&nots, start..first.start)?;
        }
        Ok(region.start)
    }

    /// Matches the `-DAG` groups. Returns where the last one ends, and the `-NOT` directives that are left for the gap
    /// after it.
    fn unordered(
        &mut self,
        directives: &'a [Directive],
        mut region: Range<usize>,
    ) -> Checked<(usize, Vec<&'a Directive>)> {
        let mut nots: Vec<_> = self.checker.directives.implicit_nots.iter().collect();
        for group in directives.chunk_by(|first, second| first.kind == second.kind) {
            if group[0].kind == Kind::Not {
                nots.extend(group);
                continue;
            }
            let covered = self.dag_group(group, region.clone())?;
            self.exclude(&std::mem::take(&mut nots), region.start..covered.start)?;
            region.start = covered.end;
        }
        Ok((region.start, nots))
    }

    /// Gives each directive the first match that overlaps no earlier one, and returns the range that covers them all.
    fn dag_group(&mut self, group: &[Directive], region: Range<usize>) -> Checked<Range<usize>> {
        let mut covered = region.end..region.start;
        // The matches so far, as (end, start).
        let mut taken = BTreeSet::new();
        // Where each search was last started. Up to there, all its matches are taken.
        let mut resume = HashMap::new();
        for directive in group {
            let search = directive.pattern.steps(&self.values).ok();
            let from = resume.entry(search).or_insert(region.start);
            let found = loop {
                let found = self.expect(directive, *from..region.end, 1)?;
                if self.checker.options.allow_deprecated_dag_overlap {
                    break found;
                }
                match taken.range((found.start + 1, 0)..).next() {
                    Some(&(end, start)) if start < found.end => *from = end,
                    _ => break found,
                }
            };
            taken.insert((found.end, found.start));
            self.remark(directive, &found);
            covered = covered.start.min(found.start)..covered.end.max(found.end);
        }
        Ok(covered)
    }

    fn exclude(&mut self, nots: &[&Directive], region: Range<usize>) -> Checked<()> {
        let mut outcome = Ok(());
        for directive in nots {
            match self.find(directive, region.clone()) {
                Ok(Some(found)) => {
                    let notes = self.notes(directive, found, "found here");
                    outcome = Err(self.fail(directive, "excluded string found in input", notes));
                }
                Ok(None) if self.checker.options.verbosity > 1 => {
                    let notes = vec![Note::new(region.clone(), "scanning from here")];
                    self.findings.push(Finding::remark(
                        directive,
                        "excluded string not found in input",
                        notes,
                    ));
                }
                Ok(None) => {}
                Err(failed) => outcome = Err(failed),
            }
        }
        outcome
    }

    fn find(
        &mut self,
        directive: &Directive,
        region: Range<usize>,
    ) -> Checked<Option<Range<usize>>> {
        let found = directive
            .pattern
            .find(
                self.input,
                region.clone(),
                &mut self.values,
                &mut self.regexes,
            )
            .map_err(|error| {
                self.findings
                    .push(Finding::unusable(directive, error, region));
                Failed
            })?;
        // The line break that `-EMPTY` matches belongs to the gap before it, as it does for `-NEXT`.
        Ok(found.map(|found| {
            if directive.kind == Kind::Empty {
                found.end..found.end
            } else {
                found
            }
        }))
    }

    /// Finds the `nth` match that a directive asks for.
    fn expect(
        &mut self,
        directive: &Directive,
        region: Range<usize>,
        nth: u32,
    ) -> Checked<Range<usize>> {
        self.find(directive, region.clone())?.ok_or_else(|| {
            let mut message = String::from("expected string not found in input");
            if let Kind::Count(count @ 2..) = directive.kind {
                message += &format!(" ({nth} out of {count})");
            }
            let mut notes = self.notes(directive, region.clone(), "scanning from here");
            let near_miss = near_miss(directive.pattern.text.bytes(), self.input, region);
            notes.extend(near_miss.map(|at| Note::new(at..at, "possible intended match here")));
            self.fail(directive, &message, notes)
        })
    }

    fn check_distance(
        &mut self,
        directive: &Directive,
        previous: usize,
        found: &Range<usize>,
    ) -> Checked<()> {
        let mut line_starts = line_starts(self.input, previous..found.start);
        let (message, skipped) = match directive.kind {
            Kind::Same if line_starts.next().is_some() => {
                ("is not on the same line as the previous match", None)
            }
            Kind::Next | Kind::Empty => match (line_starts.next(), line_starts.next()) {
                (None, _) => ("is on the same line as previous match", None),
                (Some(_), None) => return Ok(()),
                (skipped, Some(_)) => ("is not on the line after the previous match", skipped),
            },
            _ => return Ok(()),
        };
        let mut notes = vec![
            Note::new(found.clone(), "'next' match was here"),
            Note::new(previous..previous, "previous match ended here"),
        ];
        notes.extend(
            skipped.map(|at| Note::new(at..at, "non-matching line after previous match is here")),
        );
        Err(self.fail(directive, message, notes))
    }

    /// A note on a range, and one for each of the directive's substitutions.
    fn notes(&self, directive: &Directive, range: Range<usize>, text: &str) -> Vec<Note> {
        let mut notes = vec![Note::new(range.clone(), text)];
        let substitutions = directive.pattern.substitutions(&self.values);
        notes.extend(
            substitutions
                .iter()
                .map(|text| Note::new(range.start..range.start, text)),
        );
        notes
    }

    fn fail(&mut self, directive: &Directive, message: &str, notes: Vec<Note>) -> Failed {
        self.findings
            .push(Finding::error(directive, message, notes));
        Failed
    }

    fn remark(&mut self, directive: &Directive, found: &Range<usize>) {
        if self.checker.options.verbosity > 0 {
            let notes = self.notes(directive, found.clone(), "found here");
            self.findings.push(Finding::remark(
                directive,
                "expected string found in input",
                notes,
            ));
        }
    }
}

/// The offset after each line break in a range. A CR next to an LF makes one break with it.
fn line_starts(input: &[u8], mut range: Range<usize>) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        range.start += input[range.clone()]
            .iter()
            .position(|&byte| is_line_break(byte))?;
        range.start += if matches!(
            input[range.clone()],
            [b'\n', b'\r', ..] | [b'\r', b'\n', ..]
        ) {
            2
        } else {
            1
        };
        Some(range.start)
    })
}

/// The word near the start of the region at which the text is most like the pattern, if any is much like it.
fn near_miss(pattern: &[u8], input: &[u8], region: Range<usize>) -> Option<usize> {
    const MAX_SEARCHED: usize = 4096;
    const MAX_COMPARED: usize = 60;
    let pattern = pattern[..pattern.len().min(MAX_COMPARED)].to_vec();
    let distance = |at: usize| {
        let line = input[at..region.end]
            .iter()
            .take(pattern.len())
            .take_while(|&&byte| byte != b'\n');
        strsim::generic_levenshtein(&pattern, &line.copied().collect::<Vec<_>>())
    };
    let starts_word = |&at: &usize| {
        !input[at].is_ascii_whitespace() && (at == 0 || input[at - 1].is_ascii_whitespace())
    };
    let (distance, at) = region
        .clone()
        .take(MAX_SEARCHED)
        .filter(starts_word)
        .map(|at| (distance(at), at))
        .min()?;
    (distance * 3 <= pattern.len() * 2 && at != region.start).then_some(at)
}
