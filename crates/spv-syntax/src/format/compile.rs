//! Compiling a template, on an op's first use.

use logos::Logos;
use smallvec::SmallVec;
use spv_ir::{Group, OpKind, Prop, SEGMENT_SIZES, Traits, TypeRule};

use super::{Element, Format, PropStyle, Subject, TypeSource};
use crate::Token;

impl Format {
    /// Compiles `template` for `kind`.
    pub fn new(kind: OpKind, template: &'static str) -> Self {
        Self::with_attrs(kind, template, &[])
    }

    /// As [`Self::new`], for a template that may also name these discardable attributes.
    pub fn with_attrs(kind: OpKind, template: &'static str, undeclared: &'static [Prop]) -> Self {
        let segments = kind.find_prop(SEGMENT_SIZES);
        let mut compiler = Compiler {
            kind,
            undeclared,
            rest: template,
            written: SmallVec::new(),
            shown_props: segments.map_or(0, |index| 1 << index),
        };
        let elements = compiler.elements();
        assert!(
            compiler.rest.is_empty(),
            "the format of {kind} has an unbalanced brace"
        );
        let shown_props = compiler.shown_props;
        let has_segments = segments.is_some();
        let mut format = Self {
            kind,
            undeclared,
            elements,
            type_sources: Vec::new(),
            shown_props,
            has_segments,
        };
        format.type_sources = format.plan_types(&compiler.written);
        format
    }

    fn plan_types(&self, written: &[Subject]) -> Vec<TypeSource> {
        let operands = (0..self.kind.operands.len() as u8).map(Group::Operands);
        let groups: SmallVec<[_; 8]> = operands
            .chain((0..self.kind.results.len() as u8).map(Group::Results))
            .collect();
        let given = |&group: &Group| {
            let all = if matches!(group, Group::Operands(_)) {
                Subject::Operands
            } else {
                Subject::Results
            };
            if written.contains(&Subject::Group(group)) || written.contains(&all) {
                return Some(TypeSource::Written);
            }
            self.slot(self.index(group))
                .constraint
                .exact
                .map(|ty| TypeSource::Exact(ty()))
        };
        let mut sources: SmallVec<[_; 8]> = groups.iter().map(given).collect();
        while sources.iter().any(Option::is_none) {
            let known: SmallVec<[_; 8]> = groups
                .iter()
                .copied()
                .filter(|&group| sources[self.index(group)].is_some())
                .collect();
            let mut unknown = groups.iter().filter(|group| !known.contains(group));
            let found = unknown.find_map(|&group| {
                Some((
                    group,
                    known.iter().find_map(|&from| self.infer(group, from))?,
                ))
            });
            let (group, source) = found
                .unwrap_or_else(|| panic!("the format of {} leaves a type unknown", self.kind));
            sources[self.index(group)] = Some(source);
        }
        sources.into_iter().flatten().collect()
    }

    /// How the type of `group` follows from that of `from`, if it does.
    fn infer(&self, group: Group, from: Group) -> Option<TypeSource> {
        let same = Some(TypeSource::Same(self.index(from)));
        let both_operands = matches!((group, from), (Group::Operands(_), Group::Operands(_)));
        if self.kind.has(Traits::SAME_TYPES)
            || both_operands && self.kind.has(Traits::SAME_OPERAND_TYPES)
        {
            return same;
        }
        self.kind
            .rules
            .iter()
            .flatten()
            .find_map(|rule| match *rule {
                TypeRule::Same { groups, .. } => {
                    let has_both = groups.contains(&Some(group)) && groups.contains(&Some(from));
                    if has_both { same } else { None }
                }
                TypeRule::Derived {
                    target,
                    source,
                    derive,
                    ..
                } => (target == group && source == from)
                    .then(|| TypeSource::Derived(self.index(from), derive)),
            })
    }
}

struct Compiler {
    kind: OpKind,
    undeclared: &'static [Prop],
    rest: &'static str,
    /// What the template gives the types of.
    written: SmallVec<[Subject; 4]>,
    shown_props: u64,
}

impl Compiler {
    /// Compiles up to a closing brace, or to the end.
    fn elements(&mut self) -> Vec<Element> {
        let mut elements = Vec::with_capacity(8);
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            if let Some(rest) = self.rest.strip_prefix("{?") {
                self.rest = rest;
                elements.push(Element::Optional(self.elements()));
                self.rest = &self.rest[1..];
            } else if let Some((directive, rest)) = self
                .rest
                .strip_prefix('{')
                .and_then(|rest| split_at_byte(rest, b'}'))
            {
                self.rest = rest;
                elements.push(self.directive(directive));
            } else {
                let text;
                (text, self.rest) = self.rest.split_at(
                    self.rest
                        .bytes()
                        .skip(1)
                        .position(|byte| matches!(byte, b'{' | b'}'))
                        .map_or(self.rest.len(), |at| at + 1),
                );
                let tokens = Token::lexer(text.as_bytes()).spanned();
                let tokens = tokens
                    .map(|(token, span)| (token.unwrap_or(Token::Invalid), &text[span]))
                    .collect();
                elements.push(Element::Literal {
                    text: text.into(),
                    tokens,
                });
            }
        }
        elements
    }

    fn directive(&mut self, directive: &str) -> Element {
        let position = |names: &[&str], name| names.iter().position(|&other| other == name);
        let mut words = SmallVec::<[_; 3]>::new();
        let mut rest = directive;
        while let Some((word, after)) = split_at_byte(rest, b' ') {
            words.push(word);
            rest = after;
        }
        words.push(rest);
        match words[..] {
            ["attrs"] => Element::Attrs { keyword: false },
            ["attributes"] => Element::Attrs { keyword: true },
            ["properties"] => Element::Properties,
            ["signature"] => Element::Signature(self.typed("operands"), self.typed("results")),
            ["signature", inputs, results] => {
                Element::Signature(self.typed(inputs), self.typed(results))
            }
            ["type", name] => Element::Types(self.typed(name)),
            ["symbol", name] => self.prop(name, PropStyle::Symbol),
            ["quoted", name] => self.prop(name, PropStyle::Quoted),
            ["bare", name] => self.prop(name, PropStyle::Bare),
            ["flag", name] => self.prop(name, PropStyle::Flag),
            [name] if self.find_prop(name).is_some() => self.prop(name, PropStyle::Plain),
            [name] if let Some(index) = position(self.kind.regions, name) => Element::Region(index),
            [name] if let Some(index) = position(self.kind.successors, name) => {
                Element::Successor(index)
            }
            _ => Element::Operands(self.subject(directive)),
        }
    }

    fn subject(&self, name: &str) -> Subject {
        match (self.kind.find_group(name), name) {
            (Some(group), _) => Subject::Group(group),
            (_, "operands") => Subject::Operands,
            (_, "results") => Subject::Results,
            _ => panic!(
                "the format of {} names '{name}', which the op does not declare",
                self.kind
            ),
        }
    }

    fn typed(&mut self, name: &str) -> Subject {
        self.written.push(self.subject(name));
        self.subject(name)
    }

    fn find_prop(&self, name: &str) -> Option<usize> {
        self.kind
            .props
            .iter()
            .chain(self.undeclared)
            .position(|prop| prop.name == name)
    }

    fn prop(&mut self, name: &str, style: PropStyle) -> Element {
        let index = self
            .find_prop(name)
            .unwrap_or_else(|| panic!("{} declares no attribute '{name}'", self.kind));
        self.shown_props |= 1 << index;
        Element::Prop(index, style)
    }
}

/// `split_once`, without the preparations that take longer than a search of so few bytes.
fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}
