//! Variables: their names, what parsing knows of them, their values, and `-D`.

use std::collections::HashMap;

use crate::numeric::{Format, NumericBlock};
use crate::source::{Error, Result, Source, Span};

/// Consumes a name. A leading `$` makes it global, and a leading `@` built in.
pub(crate) fn parse_name(text: &mut Span) -> Result<Span> {
    let start = text.clone();
    let _ = text.eat("$") || text.eat("@");
    match text.peek() {
        None => Err(text.error("empty variable name")),
        Some(first) if first.is_ascii_alphabetic() || first == b'_' => {
            text.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            Ok(start.up_to(text))
        }
        Some(_) => Err(start.error("invalid variable name")),
    }
}

#[derive(Clone, Copy)]
enum Declaration {
    Text,
    /// `line` is where a directive first defines it.
    Number {
        format: Format,
        line: Option<usize>,
    },
}

/// The variables seen so far in parsing. A name stands for text or for a number, never both.
#[derive(Default)]
pub(crate) struct Declarations(HashMap<String, Declaration>);

impl Declarations {
    pub fn define_text(&mut self, name: &Span) -> Result<()> {
        match self.0.entry(name.to_string()).or_insert(Declaration::Text) {
            Declaration::Text => Ok(()),
            Declaration::Number { .. } => Err(name.error(format!(
                "numeric variable with name '{name}' already exists"
            ))),
        }
    }

    pub fn define_number(
        &mut self,
        name: &Span,
        format: Format,
        line: Option<usize>,
    ) -> Result<()> {
        match *self
            .0
            .entry(name.to_string())
            .or_insert(Declaration::Number { format, line })
        {
            Declaration::Text => {
                Err(name.error(format!("string variable with name '{name}' already exists")))
            }
            Declaration::Number {
                format: earlier, ..
            } if earlier == format => Ok(()),
            Declaration::Number { .. } => {
                Err(name.error("format different from previous variable definition"))
            }
        }
    }

    /// The format of a numeric variable that is used on a line. One that is undefined only fails when it is matched.
    pub fn use_number(&self, name: &Span, used_on: Option<usize>) -> Result<Format> {
        match self.0.get(&name.to_string()) {
            Some(&Declaration::Number { line, .. }) if line.is_some() && line == used_on => {
                Err(name.error(format!(
                    "numeric variable '{name}' defined earlier in the same CHECK directive"
                )))
            }
            Some(&Declaration::Number { format, .. }) => Ok(format),
            _ => Ok(Format::default()),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Values {
    pub texts: HashMap<String, Vec<u8>>,
    pub numbers: HashMap<String, i128>,
}

impl Values {
    pub fn forget_locals(&mut self) {
        self.texts.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}

pub(crate) fn lookup<'a, T>(values: &'a HashMap<String, T>, name: &Span) -> Result<&'a T> {
    values
        .get(&name.to_string())
        .ok_or_else(|| name.error(format!("undefined variable: {name}")))
}

/// The variables that `-D` defines.
pub(crate) fn predefine(defines: &[String], declarations: &mut Declarations) -> Result<Values> {
    let mut values = Values::default();
    for define in defines {
        let missing = |what| {
            Error(format!(
                "Missing {what} in command-line definition '-D{define}'"
            ))
        };
        let (name, value) = define
            .split_once('=')
            .ok_or_else(|| missing("equal sign"))?;
        if name.is_empty() {
            return Err(missing("variable name"));
        }
        let span_of =
            |text: &str| Span::whole(&Source::new("Global defines", text.as_bytes(), true));
        if let Some(name) = name.strip_prefix('#') {
            let text = span_of(&format!("{name}:{value}"));
            let block = NumericBlock::parse(text.clone(), None, declarations)?;
            let expression = block
                .expression
                .ok_or_else(|| text.error("missing operand in expression"))?;
            let number = expression.evaluate(&values)?;
            values
                .numbers
                .extend(block.defines.map(|name| (name, number)));
        } else {
            let mut rest = span_of(name);
            let parsed = parse_name(&mut rest)?;
            if !rest.is_empty() || parsed.starts_with("@") {
                return Err(parsed.error(format!(
                    "invalid name in string variable definition '{name}'"
                )));
            }
            declarations.define_text(&parsed)?;
            values.texts.insert(name.to_owned(), value.into());
        }
    }
    Ok(values)
}
