//! Finds the directives in a check file.

use std::collections::HashSet;
use std::sync::Arc;

use crate::Options;
use crate::pattern::Pattern;
use crate::source::{Error, Result, Source, Span, is_line_break};
use crate::variables::Declarations;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A plain directive is a count of 1.
    Count(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

impl Kind {
    pub fn suffix(self) -> Option<&'static str> {
        let named = SUFFIXES
            .iter()
            .find(|(_, kind)| *kind == self)
            .map(|(suffix, _)| *suffix);
        named.or((self != Self::Count(1)).then_some("COUNT"))
    }

    /// Whether it must match after the previous ordered directive. The others apply to the gaps between those.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }
}

pub(crate) struct Directive {
    /// As in messages: `CHECK-NEXT`.
    pub name: String,
    pub kind: Kind,
    pub pattern: Pattern,
}

pub(crate) struct Directives {
    pub written: Vec<Directive>,
    /// These precede every ordered directive, and the end of the input.
    pub implicit_nots: Vec<Directive>,
}

struct Prefix<'a> {
    text: &'a str,
    is_comment: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// All prefixes, the longest first.
fn prefixes(options: &Options) -> Result<Vec<Prefix<'_>>> {
    let roles = [
        (false, &options.check_prefixes, &["CHECK"][..]),
        (true, &options.comment_prefixes, &["COM", "RUN"]),
    ];
    let defaults = roles.iter().filter(|(_, given, _)| given.is_empty());
    let mut all: Vec<_> = defaults
        .flat_map(|&(is_comment, _, texts)| {
            texts.iter().map(move |text| Prefix { text, is_comment })
        })
        .collect();
    for (is_comment, given, _) in roles {
        for text in given {
            let rule = if text.is_empty() {
                "not be the empty string".to_owned()
            } else if !text.bytes().all(is_word_byte) {
                format!(
                    "start with a letter and contain only alphanumeric characters, hyphens, and underscores: '{text}'"
                )
            } else if all.iter().any(|prefix| prefix.text == text) {
                format!("be unique among check and comment prefixes: '{text}'")
            } else {
                all.push(Prefix { text, is_comment });
                continue;
            };
            let role = if is_comment { "comment" } else { "check" };
            return Err(Error(format!("error: supplied {role} prefix must {rule}")));
        }
    }
    all.sort_by_key(|prefix| std::cmp::Reverse(prefix.text.len()));
    Ok(all)
}

pub(crate) fn read(
    source: &Arc<Source>,
    options: &Options,
    declarations: &mut Declarations,
) -> Result<Directives> {
    let prefixes = prefixes(options)?;
    let implicit_nots = options
        .implicit_check_not
        .iter()
        .map(|text| implicit_not(text, options, declarations))
        .collect::<Result<_>>()?;
    let mut written: Vec<Directive> = Vec::new();
    let mut used = HashSet::new();
    let mut text = Span::whole(source);
    while !text.is_empty() {
        text.take_while(|byte| !is_word_byte(byte));
        let mut rest = text.clone();
        let word = text.take_while(is_word_byte);
        let Some(prefix) = prefixes.iter().find(|prefix| rest.eat(prefix.text)) else {
            continue;
        };
        if prefix.is_comment {
            if rest.eat(":") {
                text.take_while(|byte| byte != b'\n');
            }
            continue;
        }
        let Some(head) = Head::parse(prefix.text, &word, &mut rest)? else {
            continue;
        };
        if matches!(head.kind, Kind::Next | Kind::Same | Kind::Empty)
            && !written.iter().any(|it| it.kind.is_ordered())
        {
            return Err(word.error(format!(
                "found '{}' without previous '{}: line",
                head.name(),
                prefix.text
            )));
        }
        let directive = head.directive(
            rest.take_while(|byte| !is_line_break(byte)),
            Some(word.line()),
            options,
            declarations,
        )?;
        if directive.kind == Kind::Label && directive.pattern.has_variables() {
            return Err(word.error(format!(
                "found '{}:' with variable definition or use",
                directive.name
            )));
        }
        written.push(directive);
        used.insert(prefix.text);
        text = rest;
    }
    require_use(&prefixes, &used, options)?;
    Ok(Directives {
        written,
        implicit_nots,
    })
}

fn implicit_not(
    pattern: &str,
    options: &Options,
    declarations: &mut Declarations,
) -> Result<Directive> {
    const FLAG: &str = "-implicit-check-not='";
    let mut text = Span::whole(&Source::new(
        "command line",
        format!("{FLAG}{pattern}'").as_bytes(),
        true,
    ));
    text.eat(FLAG);
    let head = Head {
        prefix: "IMPLICIT-CHECK",
        kind: Kind::Not,
        literal: false,
    };
    head.directive(text.take(pattern.len()), None, options, declarations)
}

fn require_use(prefixes: &[Prefix], used: &HashSet<&str>, options: &Options) -> Result<()> {
    let unused = prefixes
        .iter()
        .filter(|prefix| !prefix.is_comment && !used.contains(prefix.text));
    let mut unused: Vec<_> = unused.map(|prefix| format!("'{}:'", prefix.text)).collect();
    let only_implicit = !options.implicit_check_not.is_empty() && options.check_prefixes.is_empty();
    if unused.is_empty() || only_implicit || (options.allow_unused_prefixes && !used.is_empty()) {
        return Ok(());
    }
    unused.sort();
    let plural = if unused.len() > 1 { "es" } else { "" };
    Err(Error(format!(
        "error: no check strings found with prefix{plural} {}",
        unused.join(", ")
    )))
}

/// A directive up to its colon.
struct Head<'a> {
    prefix: &'a str,
    kind: Kind,
    literal: bool,
}

impl<'a> Head<'a> {
    /// Consumes what follows the prefix. `None` if the word turns out to be no directive.
    fn parse(prefix: &'a str, word: &Span, text: &mut Span) -> Result<Option<Self>> {
        let misspelled = text.eat("_");
        let kind = if misspelled || text.eat("-") {
            parse_suffix(prefix, text)?
        } else {
            Some(Kind::Count(1))
        };
        let Some(kind) = kind else { return Ok(None) };
        let literal = text.eat("{");
        if (literal && !eat_modifiers(text)) || !text.eat(":") {
            return Ok(None);
        }
        if misspelled {
            return Err(word.error(format!("misspelled directive '{}'", word.up_to(text))));
        }
        Ok(Some(Self {
            prefix,
            kind,
            literal,
        }))
    }

    fn name(&self) -> String {
        self.kind.suffix().map_or_else(
            || self.prefix.to_owned(),
            |suffix| format!("{}-{suffix}", self.prefix),
        )
    }

    fn directive(
        &self,
        text: Span,
        line: Option<usize>,
        options: &Options,
        declarations: &mut Declarations,
    ) -> Result<Directive> {
        let Self {
            prefix,
            kind,
            literal,
        } = *self;
        let text = if options.strict_whitespace && options.match_full_lines {
            text
        } else {
            text.trimmed()
        };
        let pattern = match (kind, text.is_empty()) {
            (Kind::Empty, true) => Pattern::empty_line(text, options),
            (Kind::Empty, false) => {
                return Err(text.error(format!(
                    "found non-empty check string for empty check with prefix '{prefix}:'"
                )));
            }
            (_, true) => {
                return Err(text.error(format!("found empty check string with prefix '{prefix}:'")));
            }
            _ if literal => Pattern::literal(text, options),
            _ => Pattern::parse(
                text,
                line,
                options.match_full_lines && kind != Kind::Not,
                options,
                declarations,
            )?,
        };
        Ok(Directive {
            name: self.name() + if literal { "{LITERAL}" } else { "" },
            kind,
            pattern,
        })
    }
}

fn parse_suffix(prefix: &str, text: &mut Span) -> Result<Option<Kind>> {
    if text.eat("COUNT-") {
        let count = text
            .number()
            .filter(|&count| count > 0 && matches!(text.peek(), Some(b':' | b'{')));
        let invalid = || {
            text.error(format!(
                "invalid count in -COUNT specification on prefix '{prefix}'"
            ))
        };
        return count
            .map(|count| Some(Kind::Count(count)))
            .ok_or_else(invalid);
    }
    let with_not = |other| {
        text.starts_with(&format!("{other}-NOT:")) || text.starts_with(&format!("NOT-{other}:"))
    };
    if ["DAG", "NEXT", "SAME", "EMPTY"].into_iter().any(with_not) {
        return Err(text.error(format!("unsupported -NOT combo on prefix '{prefix}'")));
    }
    Ok(SUFFIXES
        .into_iter()
        .find(|(suffix, _)| text.eat(suffix))
        .map(|(_, kind)| kind))
}

/// Consumes the rest of `{LITERAL}`, which is a list, though of one known modifier.
fn eat_modifiers(text: &mut Span) -> bool {
    while text.skip_blanks().eat("LITERAL") {
        if !text.skip_blanks().eat(",") {
            return text.eat("}");
        }
    }
    false
}
