//! The options of a pass.

use std::fmt;

use spv_ir::did_you_mean;

/// What an option's value may be.
#[derive(Clone, Copy)]
pub enum OptionKind {
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Int,
    /// Any text.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Items with commas between them.
    List,
}

/// An option that a pass declares.
#[derive(Clone, Copy)]
pub struct OptionDef {
    /// What stands before the `=`.
    pub name: &'static str,
    /// What its value may be.
    pub kind: OptionKind,
    /// As it would be written on the command line.
    pub default: &'static str,
    /// One line for `--help`.
    pub help: &'static str,
}

impl OptionDef {
    /// An option that is on or off.
    pub const fn flag(name: &'static str, default: bool, help: &'static str) -> Self {
        Self {
            name,
            kind: OptionKind::Flag,
            default: if default { "true" } else { "false" },
            help,
        }
    }

    /// An option that is a whole number.
    pub const fn int(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self {
            name,
            kind: OptionKind::Int,
            default,
            help,
        }
    }

    /// An option that is any text.
    pub const fn text(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self {
            name,
            kind: OptionKind::Text,
            default,
            help,
        }
    }

    /// The first choice is the default.
    pub const fn choice(
        name: &'static str,
        choices: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self {
            name,
            kind: OptionKind::Choice(choices),
            default: choices[0],
            help,
        }
    }

    /// A list, which is empty by default.
    pub const fn list(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            kind: OptionKind::List,
            default: "",
            help,
        }
    }

    /// `value` in the spelling that [`Options`] keeps.
    fn normalize(&self, value: Option<&str>) -> Result<String, String> {
        let name = self.name;
        let text = unwrap_value(value.unwrap_or_default());
        let wanted = match self.kind {
            OptionKind::Flag if matches!(text, "" | "1" | "true" | "True" | "TRUE") => {
                return Ok("true".into());
            }
            OptionKind::Flag if matches!(text, "0" | "false" | "False" | "FALSE") => {
                return Ok("false".into());
            }
            OptionKind::Flag => "true or false".into(),
            OptionKind::Int if text.parse::<i64>().is_err() => "an integer".into(),
            OptionKind::Choice(choices) if !choices.contains(&text) => {
                format!("one of {}", choices.join(", "))
            }
            _ => return Ok(text.into()),
        };
        Err(format!(
            "invalid value '{text}' for option {name}: expected {wanted}"
        ))
    }
}

/// The values of a pass's options. Asking for one that the pass does not declare gives an empty value.
#[derive(Clone, Default)]
pub struct Options {
    defs: &'static [OptionDef],
    values: Vec<Option<String>>,
}

impl Options {
    /// Reads `a=1 b c={x,y}`.
    pub fn parse(defs: &'static [OptionDef], text: &str) -> Result<Self, String> {
        let mut values = vec![None::<String>; defs.len()];
        for setting in split_outside_brackets(text, char::is_whitespace) {
            let (name, value) = setting
                .split_once('=')
                .map_or((setting, None), |(name, value)| (name, Some(value)));
            let Some(index) = defs.iter().position(|def| def.name == name) else {
                let near = did_you_mean(name, defs.iter().map(|def| def.name));
                return Err(format!(
                    "no such option {name}{}",
                    near.map(|near| format!("; did you mean '{near}'?"))
                        .unwrap_or_default()
                ));
            };
            let value = defs[index].normalize(value)?;
            values[index] = Some(match (defs[index].kind, values[index].take()) {
                (OptionKind::List, Some(earlier)) => format!("{earlier},{value}"),
                _ => value,
            });
        }
        Ok(Self { defs, values })
    }

    /// Gives option `name` this value, if the pass has the option and it was not set.
    pub fn set_default(&mut self, name: &str, value: &str) {
        if let Some(index) = self.defs.iter().position(|def| def.name == name) {
            self.values[index].get_or_insert_with(|| value.into());
        }
    }

    /// The value of option `name`, if the pass has that option.
    pub fn get(&self, name: &str) -> Option<&str> {
        let index = self.defs.iter().position(|def| def.name == name)?;
        Some(
            self.values[index]
                .as_deref()
                .unwrap_or(self.defs[index].default),
        )
    }

    /// The value of option `name` as it is written.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    /// Whether the flag `name` is on.
    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }

    /// The number of option `name`.
    pub fn int(&self, name: &str) -> i64 {
        self.text(name).parse().unwrap_or(0)
    }

    /// The items of the list `name`.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        split_outside_brackets(self.text(name), |c| c == ',').map(unwrap_value)
    }
}

impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut settings =
            Vec::from_iter(
                self.defs
                    .iter()
                    .map(|def| match (def.name, self.text(def.name)) {
                        (name, value) if value.contains([',', ' ']) => {
                            format!("{name}={{{value}}}")
                        }
                        (name, value) => format!("{name}={value}"),
                    }),
            );
        settings.sort();
        f.write_str(&settings.join(" "))
    }
}

/// `value` without the quotes or the braces around it.
fn unwrap_value(value: &str) -> &str {
    let unwrap = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
    [('{', '}'), ('"', '"'), ('\'', '\'')]
        .into_iter()
        .find_map(unwrap)
        .unwrap_or(value)
        .trim()
}

/// A test that is true of the characters outside braces and quotes, when it is given a text's characters in order.
pub(crate) fn outside_brackets() -> impl FnMut(char) -> bool {
    let mut depth = 0usize;
    let mut quote = None;
    move |c| {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && quote.is_none()
    }
}

fn split_outside_brackets(
    text: &str,
    is_separator: fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let mut is_outside = outside_brackets();
    text.split(move |c| is_outside(c) && is_separator(c))
        .map(str::trim)
        .filter(|part| !part.is_empty())
}
