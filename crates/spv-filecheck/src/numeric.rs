//! Numeric blocks, `[[#%format, NAME: == expression]]`. Values are 128-bit signed integers.

use std::fmt;

use crate::source::{Error, Result, Span};
use crate::variables::{Declarations, Values, lookup, parse_name};

/// Bounds the depth of an expression, and with it the recursion over it.
const MAX_OPERANDS: usize = 256;

/// How a number is written: `%#.4x` has a prefix, four digits at least, and the letter `x`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Format {
    letter: u8,
    min_digits: u8,
    prefixed: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self {
            letter: b'u',
            min_digits: 0,
            prefixed: false,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.prefixed { "#" } else { "" };
        let digits = if self.min_digits > 0 {
            format!(".{}", self.min_digits)
        } else {
            String::new()
        };
        write!(f, "%{prefix}{digits}{}", char::from(self.letter))
    }
}

impl Format {
    fn parse(mut text: Span) -> Result<Self> {
        const INVALID: &str = "invalid matching format specification in expression";
        if !text.eat("%") {
            return Err(text.error(INVALID));
        }
        let flag = text.clone();
        let mut format = Self {
            prefixed: text.eat("#"),
            ..Self::default()
        };
        if text.eat(".") {
            format.min_digits = text
                .number()
                .ok_or_else(|| text.error("invalid precision in format specifier"))?;
        }
        let letter = text.take(1);
        format.letter = letter.peek().unwrap_or(b'u');
        if !b"udxX".contains(&format.letter) {
            Err(letter.error("invalid format specifier in expression"))
        } else if format.prefixed && format.radix() != 16 {
            Err(flag.error("alternate form only supported for hex values"))
        } else if !text.skip_blanks().is_empty() {
            Err(text.error(INVALID))
        } else {
            Ok(format)
        }
    }

    fn radix(self) -> u32 {
        if self.letter.eq_ignore_ascii_case(&b'x') {
            16
        } else {
            10
        }
    }

    fn prefix(self) -> &'static str {
        if self.prefixed { "0x" } else { "" }
    }

    /// A regular expression for any number in this format.
    pub fn wildcard(self) -> String {
        let (lead, letters) = match self.letter {
            b'd' => ("-?", ""),
            b'x' => (self.prefix(), "a-f"),
            b'X' => (self.prefix(), "A-F"),
            _ => ("", ""),
        };
        match self.min_digits {
            0 => format!("{lead}[0-9{letters}]+"),
            digits => format!("{lead}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}"),
        }
    }

    /// `None` for a negative number in an unsigned format.
    fn write(self, value: i128) -> Option<String> {
        let prefix = self.prefix();
        let width = usize::from(self.min_digits);
        let magnitude = value.unsigned_abs();
        match self.letter {
            b'd' if value < 0 => Some(format!("-{magnitude:0width$}")),
            _ if value < 0 => None,
            b'x' => Some(format!("{prefix}{magnitude:0width$x}")),
            b'X' => Some(format!("{prefix}{magnitude:0width$X}")),
            _ => Some(format!("{magnitude:0width$}")),
        }
    }

    /// The value of text in this format, if it fits.
    pub fn read(self, text: &[u8]) -> Option<i128> {
        i128::from_str_radix(
            str::from_utf8(text.get(self.prefix().len()..)?).ok()?,
            self.radix(),
        )
        .ok()
    }
}

type Operator = fn(i128, i128) -> Option<i128>;

const FUNCTIONS: [(&str, Operator); 6] = [
    ("add", i128::checked_add),
    ("sub", i128::checked_sub),
    ("mul", i128::checked_mul),
    ("div", i128::checked_div),
    ("min", |left, right| Some(left.min(right))),
    ("max", |left, right| Some(left.max(right))),
];

enum Term {
    Literal(i128),
    Variable(Format),
    Binary(Operator, Box<[Expression; 2]>),
}

pub(crate) struct Expression {
    pub text: Span,
    term: Term,
}

impl Expression {
    pub fn evaluate(&self, values: &Values) -> Result<i128> {
        match &self.term {
            Term::Literal(value) => Ok(*value),
            Term::Variable(_) => lookup(&values.numbers, &self.text).copied(),
            Term::Binary(operator, operands) => {
                operator(operands[0].evaluate(values)?, operands[1].evaluate(values)?)
                    .ok_or_else(|| self.overflow())
            }
        }
    }

    /// The text that the input must have.
    pub fn write(&self, format: Format, values: &Values) -> Result<String> {
        format
            .write(self.evaluate(values)?)
            .ok_or_else(|| self.overflow())
    }

    fn overflow(&self) -> Error {
        self.text
            .error("unable to substitute variable or numeric expression: overflow error")
    }

    /// The format that all its variables share.
    fn implicit_format(&self) -> Result<Option<Format>> {
        let [left, right] = match &self.term {
            Term::Literal(_) => return Ok(self.text.starts_with("@").then(Format::default)),
            Term::Variable(format) => return Ok(Some(*format)),
            Term::Binary(_, operands) => &**operands,
        };
        match (left.implicit_format()?, right.implicit_format()?) {
            (Some(first), Some(second)) if first != second => Err(self.text.error(format!(
                "implicit format conflict between '{}' ({first}) and '{}' ({second}), need an explicit format specifier",
                left.text, right.text
            ))),
            (first, second) => Ok(first.or(second)),
        }
    }
}

pub(crate) struct NumericBlock {
    pub format: Format,
    pub defines: Option<String>,
    /// Without one, any number matches.
    pub expression: Option<Expression>,
}

impl NumericBlock {
    /// Parses what stands between `[[#` and `]]` on a line of the check file, or on the command line.
    pub fn parse(
        mut text: Span,
        line: Option<usize>,
        declarations: &mut Declarations,
    ) -> Result<Self> {
        // A comma after a parenthesis separates arguments.
        let comma = text
            .find(",")
            .filter(|&comma| text.find("(").is_none_or(|open| comma < open));
        let explicit = comma
            .and_then(|_| text.take_until(","))
            .map(|spec| Format::parse(spec.trimmed()))
            .transpose()?;
        let definition = text.take_until(":");
        let constrained = text.skip_blanks().eat("==");
        let text = text.trimmed();
        if text.is_empty() && constrained {
            return Err(text.error("empty numeric expression should not have a constraint"));
        }
        let parser = Parser {
            text,
            line,
            declarations,
            operands: 0,
            constrained,
        };
        let expression = (!parser.text.is_empty())
            .then(|| parser.finish())
            .transpose()?;
        let format = match (explicit, &expression) {
            (None, Some(expression)) => expression.implicit_format()?,
            _ => explicit,
        };
        let format = format.unwrap_or_default();
        let name = definition.map(parse_defined_name).transpose()?;
        if let Some(name) = &name {
            declarations.define_number(name, format, line)?;
        }
        Ok(Self {
            format,
            defines: name.map(|name| name.to_string()),
            expression,
        })
    }

    /// Parses the older `[[@LINE]]`, `[[@LINE+n]]` and `[[@LINE-n]]`.
    pub fn parse_line_offset(mut text: Span, line: Option<usize>) -> Result<Self> {
        let whole = text.clone();
        let mut value = line_number(&parse_name(&mut text)?, line)?;
        if let Some(sign) = [("+", 1), ("-", -1)]
            .into_iter()
            .find_map(|(mark, sign)| text.eat(mark).then_some(sign))
        {
            value += sign
                * i128::from(
                    text.number::<u64>()
                        .ok_or_else(|| text.error("invalid operand format"))?,
                );
        }
        if !text.is_empty() {
            return Err(text.error(format!(
                "unexpected characters at end of expression '{text}'"
            )));
        }
        let expression = Some(Expression {
            text: whole,
            term: Term::Literal(value),
        });
        Ok(Self {
            format: Format::default(),
            defines: None,
            expression,
        })
    }
}

fn parse_defined_name(mut text: Span) -> Result<Span> {
    let name = parse_name(text.skip_blanks())?;
    if name.starts_with("@") {
        Err(name.error("definition of pseudo numeric variable unsupported"))
    } else if !text.skip_blanks().is_empty() {
        Err(text.error("unexpected characters after numeric variable name"))
    } else {
        Ok(name)
    }
}

fn line_number(name: &Span, line: Option<usize>) -> Result<i128> {
    if name.bytes() != b"@LINE" {
        return Err(name.error(format!("invalid pseudo numeric variable '{name}'")));
    }
    line.map(|line| line as i128)
        .ok_or_else(|| name.error("undefined variable: @LINE"))
}

struct Parser<'a> {
    text: Span,
    line: Option<usize>,
    declarations: &'a Declarations,
    operands: usize,
    constrained: bool,
}

impl Parser<'_> {
    fn finish(mut self) -> Result<Expression> {
        self.sum(b"")
    }

    /// Operands joined by `+` and `-`, up to one of the `closers` or the end.
    fn sum(&mut self, closers: &[u8]) -> Result<Expression> {
        let start = self.text.skip_blanks().clone();
        let mut left = self.operand()?;
        loop {
            let operator: Operator = match self
                .text
                .skip_blanks()
                .peek()
                .filter(|byte| !closers.contains(byte))
            {
                None => return Ok(left),
                Some(b'+') => i128::checked_add,
                Some(b'-') => i128::checked_sub,
                Some(other) => {
                    return Err(self
                        .text
                        .error(format!("unsupported operation '{}'", char::from(other))));
                }
            };
            self.text.take(1);
            let term = Term::Binary(operator, Box::new([left, self.operand()?]));
            left = Expression {
                text: start.up_to(&self.text),
                term,
            };
        }
    }

    fn operand(&mut self) -> Result<Expression> {
        let start = self.text.skip_blanks().clone();
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return Err(start.error(format!("expression has more than {MAX_OPERANDS} operands")));
        }
        let term = match start.peek() {
            None => return Err(start.error("missing operand in expression")),
            Some(b'(') => return self.nested(),
            Some(b'$' | b'@' | b'_' | b'a'..=b'z' | b'A'..=b'Z') => self.named()?,
            Some(_) => Term::Literal(self.literal().ok_or_else(|| {
                let or_constraint = if self.operands == 1 && !self.constrained {
                    "matching constraint or "
                } else {
                    ""
                };
                start.error(format!("invalid {or_constraint}operand format"))
            })?),
        };
        Ok(Expression {
            text: start.up_to(&self.text),
            term,
        })
    }

    fn nested(&mut self) -> Result<Expression> {
        self.text.eat("(");
        let inner = self.sum(b")")?;
        self.text
            .eat(")")
            .then_some(inner)
            .ok_or_else(|| self.text.error("missing ')' at end of nested expression"))
    }

    fn literal(&mut self) -> Option<i128> {
        let sign = if self.text.eat("-") { -1 } else { 1 };
        let bare_radix = if self.text.starts_with("0") { 8 } else { 10 };
        let prefixes = [("0x", 16), ("0X", 16), ("0b", 2), ("0B", 2), ("0o", 8)];
        let radix = prefixes
            .into_iter()
            .find(|(prefix, _)| self.text.eat(prefix))
            .map_or(bare_radix, |entry| entry.1);
        let digits = self
            .text
            .take_while(|byte| char::from(byte).is_digit(radix));
        i128::from_str_radix(&digits.to_string(), radix)
            .ok()
            .map(|magnitude| sign * magnitude)
    }

    fn named(&mut self) -> Result<Term> {
        let name = parse_name(&mut self.text)?;
        if self.text.clone().skip_blanks().starts_with("(") {
            self.call(&name)
        } else if name.starts_with("@") {
            line_number(&name, self.line).map(Term::Literal)
        } else {
            self.declarations
                .use_number(&name, self.line)
                .map(Term::Variable)
        }
    }

    fn call(&mut self, name: &Span) -> Result<Term> {
        let function = FUNCTIONS
            .iter()
            .find(|(known, _)| known.as_bytes() == name.bytes());
        let &(_, operator) =
            function.ok_or_else(|| name.error(format!("call to undefined function '{name}'")))?;
        self.text.skip_blanks().eat("(");
        let mut arguments = Vec::new();
        let mut more = !self.text.skip_blanks().starts_with(")");
        while more {
            if matches!(self.text.skip_blanks().peek(), Some(b',' | b')')) {
                return Err(self.text.error("missing argument"));
            }
            arguments.push(self.sum(b",)")?);
            more = self.text.eat(",");
        }
        if !self.text.eat(")") {
            return Err(self.text.error("missing ')' at end of call expression"));
        }
        let given = arguments.len();
        let miscounted = |_| {
            name.error(format!(
                "function '{name}' takes 2 arguments but {given} given"
            ))
        };
        Ok(Term::Binary(
            operator,
            arguments.try_into().map_err(miscounted)?,
        ))
    }
}
