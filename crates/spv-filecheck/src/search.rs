//! Finds a pattern as POSIX asks: the leftmost match, then the longest, then each step in turn as long as it can be.
//!
//! The `regex` crate finds where a match can start. It has neither that rule nor back-references, so from there a
//! walk over the steps settles the rest.

use std::collections::{HashMap, HashSet};

use regex::bytes::Regex;

use crate::ere::{Ere, Offsets};

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Match(Ere),
    /// The very text that an earlier step matched.
    SameAs(usize),
}

/// The offset at which each step starts, and then the offset at which the last one ends.
type Bounds = Vec<usize>;

/// The expressions that were compiled lately. Compiling takes longer than most searches, and directives repeat.
#[derive(Default)]
pub(crate) struct Regexes(HashMap<String, Regex>);

impl Regexes {
    fn compile(&mut self, ere: &Ere) -> Result<&Regex, regex::Error> {
        const MOST_KEPT: usize = 256;
        let mut translation = String::from("(?m-u)");
        ere.translate(&mut translation);
        if !self.0.contains_key(&translation) {
            if self.0.len() >= MOST_KEPT {
                self.0.clear();
            }
            self.0
                .insert(translation.clone(), Regex::new(&translation)?);
        }
        Ok(&self.0[&translation])
    }
}

pub(crate) fn find(
    steps: &[Step],
    text: &[u8],
    regexes: &mut Regexes,
) -> Result<Option<Bounds>, regex::Error> {
    if let [
        Step::Match(Ere::Text {
            bytes,
            ignore_case: false,
        }),
    ] = steps
    {
        return Ok(memchr::memmem::find(text, bytes).map(|start| vec![start, start + bytes.len()]));
    }
    let approximation = approximate(steps);
    let candidates = regexes.compile(&approximation)?;
    let mut from = 0;
    while from <= text.len()
        && let Some(candidate) = candidates.find_at(text, from)
    {
        let furthest = approximation
            .ends(text, &Offsets::from([candidate.start()]))
            .pop_last();
        if let Some(bounds) = longest_at(steps, text, candidate.start(), furthest) {
            return Ok(Some(bounds));
        }
        from = candidate.start() + 1;
    }
    Ok(None)
}

/// An expression that matches wherever the steps do: a back-reference becomes whatever its step could have matched.
fn approximate(steps: &[Step]) -> Ere {
    let mut items: Vec<Ere> = Vec::new();
    for step in steps {
        items.push(match step {
            Step::Match(ere) => ere.clone(),
            Step::SameAs(index) => items[*index].without_anchors(),
        });
    }
    Ere::Sequence(items)
}

/// Walks depth first, longer steps first, so that the first path to reach an end is the one that POSIX prefers.
/// No match ends beyond `furthest`, so one that ends there stops the walk.
fn longest_at(
    steps: &[Step],
    text: &[u8],
    start: usize,
    furthest: Option<usize>,
) -> Option<Bounds> {
    let repeated: Vec<usize> = steps
        .iter()
        .filter_map(|step| {
            if let Step::SameAs(index) = step {
                Some(*index)
            } else {
                None
            }
        })
        .collect();
    let mut best: Option<Bounds> = None;
    let mut visited = HashSet::new();
    let mut path = Bounds::new();
    let mut pending = vec![(0, start)];
    while let Some((index, at)) = pending.pop() {
        path.truncate(index);
        path.push(at);
        // What can follow depends only on the place, and on the texts that later steps repeat.
        let texts: Vec<_> = repeated
            .iter()
            .filter(|&&step| step < index)
            .map(|&step| path[step]..path[step + 1])
            .collect();
        if !visited.insert((index, at, texts)) {
            continue;
        }
        match steps.get(index) {
            Some(Step::Match(ere)) => {
                pending.extend(
                    ere.ends(text, &Offsets::from([at]))
                        .into_iter()
                        .map(|end| (index + 1, end)),
                );
            }
            Some(&Step::SameAs(step)) => {
                let earlier = &text[path[step]..path[step + 1]];
                pending.extend(
                    text[at..]
                        .starts_with(earlier)
                        .then_some((index + 1, at + earlier.len())),
                );
            }
            None if Some(at) == furthest => return Some(path),
            None if best.as_ref().is_none_or(|best| at > best[index]) => best = Some(path.clone()),
            None => {}
        }
    }
    best
}
