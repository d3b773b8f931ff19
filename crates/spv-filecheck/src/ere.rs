//! POSIX extended regular expressions, in the dialect that LLVM reads.
//!
//! A backslash quotes any character and is itself plain inside brackets. `.` and `[^...]` stop at a line break.
//! POSIX wants the longest match where the `regex` crate takes the first alternative, so an expression can both
//! translate itself for that crate, which finds where a match starts, and list every offset where it can end.

use std::collections::BTreeSet;

use crate::source::{Result, Source, Span};

const MAX_DEPTH: usize = 40;
const BAD_OPERAND: &str = "repetition-operator operand invalid";
const BAD_COUNT: &str = "invalid repetition count(s)";
const OPEN_BRACKET: &str = "brackets ([ ]) not balanced";
const OPEN_PARENTHESIS: &str = "parentheses not balanced";

type Parsed<T> = std::result::Result<T, &'static str>;
type ByteTest = fn(&u8) -> bool;
pub(crate) type Offsets = BTreeSet<usize>;

const CLASSES: [(&str, ByteTest); 12] = [
    ("alnum", u8::is_ascii_alphanumeric),
    ("alpha", u8::is_ascii_alphabetic),
    ("blank", |byte| matches!(byte, b' ' | b'\t')),
    ("cntrl", u8::is_ascii_control),
    ("digit", u8::is_ascii_digit),
    ("graph", u8::is_ascii_graphic),
    ("lower", u8::is_ascii_lowercase),
    ("print", |byte| matches!(byte, b' '..=b'~')),
    ("punct", u8::is_ascii_punctuation),
    ("space", |byte| matches!(byte, b' ' | b'\t'..=b'\r')),
    ("upper", u8::is_ascii_uppercase),
    ("xdigit", u8::is_ascii_hexdigit),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Anchor {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
}

impl Anchor {
    fn holds(self, text: &[u8], at: usize) -> bool {
        let before = text[..at].last();
        let after = text.get(at);
        let in_word = |byte: Option<&u8>| {
            byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        match self {
            Self::LineStart => matches!(before, None | Some(b'\n')),
            Self::LineEnd => matches!(after, None | Some(b'\n')),
            Self::WordStart => !in_word(before) && in_word(after),
            Self::WordEnd => in_word(before) && !in_word(after),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Ere {
    Text {
        bytes: Vec<u8>,
        ignore_case: bool,
    },
    Set(Box<[bool; 256]>),
    Anchor(Anchor),
    Sequence(Vec<Ere>),
    Choice(Vec<Ere>),
    Repeat {
        item: Box<Ere>,
        min: u8,
        max: Option<u8>,
    },
}

impl Ere {
    pub fn parse(text: &Span, ignore_case: bool) -> Result<Self> {
        let mut parser = Parser {
            text: text.clone(),
            ignore_case,
        };
        parser
            .choice(0)
            .map_err(|cause| text.error(format!("invalid regex: {cause}")))
    }

    /// An expression that this crate wrote.
    pub fn built_in(text: &str, ignore_case: bool) -> Result<Self> {
        Self::parse(
            &Span::whole(&Source::new("<built-in>", text.as_bytes(), true)),
            ignore_case,
        )
    }

    /// An expression for the same texts, wherever they stand.
    pub fn without_anchors(&self) -> Self {
        match self {
            Self::Text { .. } | Self::Set(_) => self.clone(),
            Self::Anchor(_) => Self::Sequence(Vec::new()),
            Self::Sequence(items) => {
                Self::Sequence(items.iter().map(Self::without_anchors).collect())
            }
            Self::Choice(items) => Self::Choice(items.iter().map(Self::without_anchors).collect()),
            &Self::Repeat { ref item, min, max } => Self::Repeat {
                item: Box::new(item.without_anchors()),
                min,
                max,
            },
        }
    }

    /// Appends the expression in the syntax of the `regex` crate, for use under `(?m-u)`.
    pub fn translate(&self, out: &mut String) {
        match self {
            Self::Text { bytes, ignore_case } => {
                out.push_str(if *ignore_case { "(?i:" } else { "(?:" });
                out.extend(bytes.iter().map(|byte| format!(r"\x{byte:02x}")));
                out.push(')');
            }
            Self::Set(members) => {
                let bytes: Vec<u8> = (0..=u8::MAX)
                    .filter(|&byte| members[usize::from(byte)])
                    .collect();
                let runs = bytes.chunk_by(|low, high| low + 1 == *high);
                let ranges: String = runs
                    .map(|run| format!(r"\x{:02x}-\x{:02x}", run[0], run[run.len() - 1]))
                    .collect();
                out.push_str(&if bytes.is_empty() {
                    r"[^\x00-\xff]".to_owned()
                } else {
                    format!("[{ranges}]")
                });
            }
            Self::Anchor(Anchor::LineStart) => out.push('^'),
            Self::Anchor(Anchor::LineEnd) => out.push('$'),
            Self::Anchor(Anchor::WordStart) => out.push_str(r"\b{start}"),
            Self::Anchor(Anchor::WordEnd) => out.push_str(r"\b{end}"),
            Self::Sequence(items) => {
                for item in items {
                    item.translate(out);
                }
            }
            Self::Choice(items) => {
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "(?:" } else { "|" });
                    item.translate(out);
                }
                out.push(')');
            }
            Self::Repeat { item, min, max } => {
                out.push_str("(?:");
                item.translate(out);
                out.push_str(&format!(
                    "){{{min},{}}}",
                    max.map(|max| max.to_string()).unwrap_or_default()
                ));
            }
        }
    }

    /// Every offset at which a match can end if it begins at one of `starts`.
    pub fn ends(&self, text: &[u8], starts: &Offsets) -> Offsets {
        let advance = |len: usize, accepts: &dyn Fn(&[u8]) -> bool| {
            starts
                .iter()
                .filter(|&&at| text.get(at..at + len).is_some_and(accepts))
                .map(|at| at + len)
                .collect()
        };
        match self {
            Self::Text {
                bytes,
                ignore_case: false,
            } => advance(bytes.len(), &|found| found == bytes),
            Self::Text {
                bytes,
                ignore_case: true,
            } => advance(bytes.len(), &|found| found.eq_ignore_ascii_case(bytes)),
            Self::Set(members) => advance(1, &|found| members[usize::from(found[0])]),
            Self::Anchor(anchor) => starts
                .iter()
                .copied()
                .filter(|&at| anchor.holds(text, at))
                .collect(),
            Self::Sequence(items) => items
                .iter()
                .fold(starts.clone(), |reached, item| item.ends(text, &reached)),
            Self::Choice(items) => items
                .iter()
                .flat_map(|item| item.ends(text, starts))
                .collect(),
            Self::Repeat { item, min, max } => {
                let mut fresh =
                    (0..*min).fold(starts.clone(), |reached, _| item.ends(text, &reached));
                let mut reached = fresh.clone();
                let mut rounds = max.map_or(usize::MAX, |max| usize::from(max - min));
                while rounds > 0 && !fresh.is_empty() {
                    fresh = item.ends(text, &fresh);
                    fresh.retain(|&end| reached.insert(end));
                    rounds -= 1;
                }
                reached
            }
        }
    }
}

struct Parser {
    text: Span,
    ignore_case: bool,
}

impl Parser {
    fn choice(&mut self, depth: usize) -> Parsed<Ere> {
        let mut branches = Vec::new();
        loop {
            let mut items = Vec::new();
            while self
                .text
                .peek()
                .is_some_and(|byte| byte != b'|' && (byte != b')' || depth == 0))
            {
                items.push(self.repeated(depth)?);
            }
            if items.is_empty() {
                return Err("empty (sub)expression");
            }
            branches.push(Ere::Sequence(items));
            if !self.text.eat("|") {
                return Ok(Ere::Choice(branches));
            }
        }
    }

    /// A brace only opens a count if a digit follows.
    fn at_repetition(&self) -> bool {
        matches!(
            self.text.bytes(),
            [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..]
        )
    }

    fn repeated(&mut self, depth: usize) -> Parsed<Ere> {
        if self.at_repetition() {
            return Err(BAD_OPERAND);
        }
        let repeatable = !self.text.starts_with("^");
        let item = self.atom(depth)?;
        if !self.at_repetition() {
            return Ok(item);
        }
        let (min, max) = match self.text.next_byte() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => self.counts()?,
        };
        repeatable
            .then(|| Ere::Repeat {
                item: Box::new(item),
                min,
                max,
            })
            .ok_or(BAD_OPERAND)
    }

    fn counts(&mut self) -> Parsed<(u8, Option<u8>)> {
        let min = self.text.number().ok_or(BAD_COUNT)?;
        let max = match (self.text.eat(","), self.text.peek()) {
            (false, _) => Some(min),
            (true, Some(b'0'..=b'9')) => Some(
                self.text
                    .number()
                    .filter(|&max| max >= min)
                    .ok_or(BAD_COUNT)?,
            ),
            (true, _) => None,
        };
        let junk = self.text.take_until("}").ok_or("braces not balanced")?;
        junk.is_empty().then_some((min, max)).ok_or(BAD_COUNT)
    }

    fn atom(&mut self, depth: usize) -> Parsed<Ere> {
        let literal = |byte| Ere::Text {
            bytes: vec![byte],
            ignore_case: self.ignore_case,
        };
        Ok(
            match self.text.next_byte().ok_or("empty (sub)expression")? {
                b'(' if self.text.eat(")") => Ere::Sequence(Vec::new()),
                b'(' if self.text.is_empty() => return Err(OPEN_PARENTHESIS),
                b'(' if depth == MAX_DEPTH => return Err("parentheses nested too deeply"),
                b'(' => {
                    let inner = self.choice(depth + 1)?;
                    self.text
                        .eat(")")
                        .then_some(inner)
                        .ok_or(OPEN_PARENTHESIS)?
                }
                b')' => return Err(OPEN_PARENTHESIS),
                b'^' => Ere::Anchor(Anchor::LineStart),
                b'$' => Ere::Anchor(Anchor::LineEnd),
                b'.' => complement(Box::new([false; 256])),
                b'[' if self.text.eat("[:<:]]") => Ere::Anchor(Anchor::WordStart),
                b'[' if self.text.eat("[:>:]]") => Ere::Anchor(Anchor::WordEnd),
                b'[' => self.bracket()?,
                b'\\' => match self.text.next_byte().ok_or("trailing backslash (\\)")? {
                    b'1'..=b'9' => {
                        return Err("invalid backreference number; use a variable instead");
                    }
                    quoted => literal(quoted),
                },
                plain => literal(plain),
            },
        )
    }

    fn bracket(&mut self) -> Parsed<Ere> {
        let negated = self.text.eat("^");
        let mut members = Vec::new();
        // A closing bracket that comes first is a member.
        while members.is_empty() || !self.text.eat("]") {
            if self.text.eat("[:") {
                let name = self.text.take_until(":]").ok_or(OPEN_BRACKET)?;
                let class = CLASSES
                    .iter()
                    .find(|(known, _)| known.as_bytes() == name.bytes());
                members.extend((0..=u8::MAX).filter(class.ok_or("invalid character class")?.1));
                continue;
            }
            let stray_dash = self.at_range_dash() && !members.is_empty();
            let low = self.member()?;
            let high = if self.at_range_dash() && self.text.eat("-") {
                self.member()?
            } else {
                low
            };
            if stray_dash || low > high {
                return Err("invalid character range");
            }
            members.extend(low..=high);
        }
        let mut set = Box::new([false; 256]);
        for byte in members {
            let cases = if self.ignore_case {
                [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()]
            } else {
                [byte; 2]
            };
            for case in cases {
                set[usize::from(case)] = true;
            }
        }
        Ok(if negated {
            complement(set)
        } else {
            Ere::Set(set)
        })
    }

    fn at_range_dash(&self) -> bool {
        matches!(self.text.bytes(), [b'-', next, ..] if *next != b']')
    }

    /// One character, which may be written `[.c.]` or `[=c=]`.
    fn member(&mut self) -> Parsed<u8> {
        match *self.text.bytes() {
            [b'[', open @ (b'.' | b'='), byte, close, b']', ..] if open == close => {
                self.text.take(5);
                Ok(byte)
            }
            [b'[', b'.' | b'=', ..] => Err("invalid collating element"),
            _ => self.text.next_byte().ok_or(OPEN_BRACKET),
        }
    }
}

/// Any other byte but a line break.
fn complement(mut set: Box<[bool; 256]>) -> Ere {
    set[usize::from(b'\n')] = true;
    for member in set.iter_mut() {
        *member = !*member;
    }
    Ere::Set(set)
}
