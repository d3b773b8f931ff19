//! The text after a directive's colon: fixed text, `{{regex}}` blocks and `[[variable]]` blocks.

use std::ops::Range;

use crate::Options;
use crate::ere::{Anchor, Ere};
use crate::numeric::{Expression, Format, NumericBlock};
use crate::search::{self, Regexes, Step};
use crate::source::{Result, Span};
use crate::variables::{Declarations, Values, lookup, parse_name};

enum Piece {
    Fixed(Ere),
    /// A string variable that an earlier directive defines.
    Variable(Span),
    /// A string variable that the piece with this index defines.
    SameAs(usize),
    Number(Expression, Format),
}

/// A variable that takes what one piece matched. Only a number has a format.
struct Capture {
    name: String,
    piece: usize,
    format: Option<Format>,
}

pub(crate) struct Pattern {
    pub text: Span,
    pieces: Vec<Piece>,
    captures: Vec<Capture>,
    ignore_case: bool,
}

impl Pattern {
    /// A pattern that matches nothing but the empty string, until pieces are added.
    fn new(text: Span, options: &Options) -> Self {
        Self {
            text,
            pieces: Vec::new(),
            captures: Vec::new(),
            ignore_case: options.ignore_case,
        }
    }

    pub fn literal(text: Span, options: &Options) -> Self {
        let mut pattern = Self::new(text.clone(), options);
        pattern.push_text(&text);
        pattern
    }

    /// The line break before an empty line.
    pub fn empty_line(text: Span, options: &Options) -> Self {
        let mut pattern = Self::new(text, options);
        pattern.pieces = [pattern.exactly(b"\n"), Ere::Anchor(Anchor::LineEnd)]
            .map(Piece::Fixed)
            .into();
        pattern
    }

    /// `line` is `None` for a pattern from the command line.
    pub fn parse(
        mut text: Span,
        line: Option<usize>,
        full_line: bool,
        options: &Options,
        declarations: &mut Declarations,
    ) -> Result<Self> {
        let mut pattern = Self::new(text.clone(), options);
        let margin = if options.strict_whitespace { "" } else { " *" };
        if full_line {
            pattern
                .pieces
                .push(Piece::Fixed(Ere::built_in(&format!("^{margin}"), false)?));
        }
        while !text.is_empty() {
            let start = text.clone();
            if text.eat("{{") {
                let unclosed = || start.error("found start of regex string with no end '}}'");
                let regex = text.take_until("}}").ok_or_else(unclosed)?;
                pattern
                    .pieces
                    .push(Piece::Fixed(Ere::parse(&regex, options.ignore_case)?));
            } else if text.starts_with("[[") && !text.starts_with("[[[") {
                pattern.push_block(take_block(&mut text)?, line, declarations)?;
            } else {
                let next_block = text.bytes()[1..]
                    .windows(2)
                    .position(|pair| pair == b"{{" || pair == b"[[");
                pattern.push_text(&text.take(next_block.map_or(usize::MAX, |at| at + 1)));
            }
        }
        if full_line {
            pattern
                .pieces
                .push(Piece::Fixed(Ere::built_in(&format!("{margin}$"), false)?));
        }
        Ok(pattern)
    }

    fn exactly(&self, bytes: &[u8]) -> Ere {
        Ere::Text {
            bytes: bytes.to_vec(),
            ignore_case: self.ignore_case,
        }
    }

    fn push_text(&mut self, text: &Span) {
        self.pieces.push(Piece::Fixed(self.exactly(text.bytes())));
    }

    fn push_block(
        &mut self,
        mut block: Span,
        line: Option<usize>,
        declarations: &mut Declarations,
    ) -> Result<()> {
        if block.eat("#") {
            return self.push_number(NumericBlock::parse(block, line, declarations)?);
        }
        let definition = block.take_until(":");
        let head = definition.as_ref().unwrap_or(&block);
        let mut rest = head.clone();
        rest.take_while(|byte| !crate::source::is_blank(byte));
        if !rest.is_empty() {
            return Err(rest.error("unexpected whitespace"));
        }
        if definition.is_none() && block.starts_with("@") {
            return self.push_number(NumericBlock::parse_line_offset(block, line)?);
        }
        let mut rest = head.clone();
        let name = parse_name(&mut rest)?;
        if !rest.is_empty() || name.starts_with("@") {
            let role = if definition.is_some() {
                "definition"
            } else {
                "use"
            };
            return Err(name.error(format!("invalid name in string variable {role}")));
        }
        let piece = if definition.is_some() {
            declarations.define_text(&name)?;
            self.captures.push(Capture {
                name: name.to_string(),
                piece: self.pieces.len(),
                format: None,
            });
            Piece::Fixed(if block.is_empty() {
                self.exactly(b"")
            } else {
                Ere::parse(&block, self.ignore_case)?
            })
        } else {
            let mut texts = self
                .captures
                .iter()
                .filter(|capture| capture.format.is_none());
            let earlier = texts.rfind(|capture| capture.name.as_bytes() == name.bytes());
            earlier.map_or(Piece::Variable(name), |capture| {
                Piece::SameAs(capture.piece)
            })
        };
        self.pieces.push(piece);
        Ok(())
    }

    fn push_number(
        &mut self,
        NumericBlock {
            format,
            defines,
            expression,
        }: NumericBlock,
    ) -> Result<()> {
        self.captures.extend(defines.map(|name| Capture {
            name,
            piece: self.pieces.len(),
            format: Some(format),
        }));
        self.pieces.push(match expression {
            Some(expression) => Piece::Number(expression, format),
            None => Piece::Fixed(Ere::built_in(&format.wildcard(), self.ignore_case)?),
        });
        Ok(())
    }

    pub fn has_variables(&self) -> bool {
        !self.captures.is_empty()
            || self
                .pieces
                .iter()
                .any(|piece| !matches!(piece, Piece::Fixed(_)))
    }

    /// What it searches for, with the values that its variables have now.
    pub fn steps(&self, values: &Values) -> Result<Vec<Step>> {
        let step = |piece: &Piece| {
            Ok(match piece {
                Piece::Fixed(ere) => Step::Match(ere.clone()),
                Piece::Variable(name) => Step::Match(self.exactly(lookup(&values.texts, name)?)),
                Piece::SameAs(index) => Step::SameAs(*index),
                Piece::Number(expression, format) => {
                    Step::Match(self.exactly(expression.write(*format, values)?.as_bytes()))
                }
            })
        };
        self.pieces.iter().map(step).collect()
    }

    /// Finds the first match within a region of the input, and defines the variables that it captures.
    pub fn find(
        &self,
        input: &[u8],
        region: Range<usize>,
        values: &mut Values,
        regexes: &mut Regexes,
    ) -> Result<Option<Range<usize>>> {
        let steps = self.steps(values)?;
        let text = &input[region.clone()];
        let found = search::find(&steps, text, regexes)
            .map_err(|cause| self.text.error(format!("invalid regex: {cause}")))?;
        let Some(bounds) = found else { return Ok(None) };
        for Capture {
            name,
            piece,
            format,
        } in &self.captures
        {
            let captured = &text[bounds[*piece]..bounds[piece + 1]];
            if let Some(format) = format {
                let number = format
                    .read(captured)
                    .ok_or_else(|| self.text.error("unable to represent numeric value"))?;
                values.numbers.insert(name.clone(), number);
            } else {
                values.texts.insert(name.clone(), captured.to_vec());
            }
        }
        Ok(Some(
            region.start + bounds[0]..region.start + bounds[steps.len()],
        ))
    }

    /// Says what each variable or expression in the pattern stands for.
    pub fn substitutions(&self, values: &Values) -> Vec<String> {
        let describe = |piece: &Piece| {
            let (text, value) = match piece {
                Piece::Variable(name) => (
                    name,
                    String::from_utf8_lossy(lookup(&values.texts, name).ok()?).into(),
                ),
                Piece::Number(expression, format) => {
                    (&expression.text, expression.write(*format, values).ok()?)
                }
                Piece::Fixed(_) | Piece::SameAs(_) => return None,
            };
            Some(format!("with \"{text}\" equal to {value:?}"))
        };
        self.pieces.iter().filter_map(describe).collect()
    }
}

/// Consumes `[[...]]` and returns the inside, where a regex may have brackets of its own.
fn take_block(text: &mut Span) -> Result<Span> {
    let opening = text.take(2);
    let start = text.clone();
    let mut depth = 0_usize;
    while depth > 0 || !text.starts_with("]]") {
        let next = text.take(1);
        match next
            .peek()
            .ok_or_else(|| opening.error("Invalid substitution block, no ]] found"))?
        {
            b'\\' => drop(text.take(1)),
            b'[' => depth += 1,
            b']' => {
                depth = depth
                    .checked_sub(1)
                    .ok_or_else(|| next.error("missing closing \"]\" for regex variable"))?
            }
            _ => {}
        }
    }
    Ok(start.up_to(&text.take(2)))
}
