//! Turns a command line in LLVM's style into one that clap reads.
//!
//! LLVM's tools take a long flag with one dash or two, `=true` or `=false` after a switch, and `@file`.

use std::ffi::OsString;
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, ArgAction, Command, Parser};

const MAX_RESPONSE_DEPTH: usize = 16;

/// A flag that the tool does not declare to clap, such as a pass.
pub struct Unknown {
    pub name: String,
    /// What follows the `=`.
    pub value: String,
}

impl Unknown {
    /// The error for a flag that is neither one of `T` nor among `others`.
    pub fn error<'a, T: Parser>(&self, others: impl Iterator<Item = &'a str>) -> anyhow::Error {
        let command = T::command();
        let mut names: Vec<&str> = command.get_arguments().filter_map(Arg::get_long).collect();
        names.extend(others.map(|name| -> &str { name }));
        match spv_ir::did_you_mean(&self.name, names.into_iter().chain(["help", "version"])) {
            Some(near) => {
                anyhow::anyhow!("unknown flag '--{}'; did you mean '--{near}'?", self.name)
            }
            None => anyhow::anyhow!("unknown flag '--{}'; see --help", self.name),
        }
    }
}

/// Reads the process's arguments into `T`, and returns in order the flags that it lacks.
pub fn parse_arguments<T: Parser>() -> Result<(T, Vec<Unknown>)> {
    let command = T::command().args_override_self(true);
    let mut given = Vec::new();
    expand(std::env::args_os().skip(1), &mut given, 0)?;

    let mut known = vec![OsString::from(command.get_name())];
    let mut unknown = Vec::new();
    let mut given = given.into_iter();
    while let Some(argument) = given.next() {
        let Some(flag) = argument
            .to_str()
            .and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')))
        else {
            known.push(argument);
            continue;
        };
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        match find_flag(&command, name) {
            _ if argument == "--" => known.extend([argument].into_iter().chain(&mut given)),
            _ if matches!(name, "" | "h" | "V") => known.push(argument),
            _ if matches!(name, "help" | "version") => known.push(format!("--{name}").into()),
            Some(declared) => known.extend(spell(declared, value, &mut given)?),
            None => unknown.push(Unknown {
                name: name.into(),
                value: value.unwrap_or_default().into(),
            }),
        }
    }
    Ok((
        T::from_arg_matches_mut(&mut command.try_get_matches_from(known)?)?,
        unknown,
    ))
}

/// Reads the `X[,Y[,Z]]` of a grid or a block.
pub fn parse_extent(text: &str) -> Result<[u32; 3], &'static str> {
    const EXPECTED: &str = "expected one to three positive numbers, with commas between them";
    let mut extent = [1; 3];
    for (axis, number) in text.split(',').enumerate() {
        *extent.get_mut(axis).ok_or(EXPECTED)? = number
            .trim()
            .parse()
            .ok()
            .filter(|&size| size > 0)
            .ok_or(EXPECTED)?;
    }
    Ok(extent)
}

fn find_flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    let is_short = |short| name.chars().eq([short]);
    command
        .get_arguments()
        .find(|arg| arg.get_long() == Some(name) || arg.get_short().is_some_and(is_short))
}

/// The one argument, if any, that gives clap `flag` with its value, which may be the next of `rest`.
fn spell(
    flag: &Arg,
    value: Option<&str>,
    rest: &mut impl Iterator<Item = OsString>,
) -> Result<Option<OsString>> {
    let name = flag.get_long().unwrap_or_default();
    let value = match (flag.get_action(), value) {
        (ArgAction::SetTrue, None | Some("true" | "True" | "TRUE" | "1")) => None,
        (ArgAction::SetTrue, Some("false" | "False" | "FALSE" | "0")) => return Ok(None),
        (ArgAction::SetTrue, Some(other)) => bail!("--{name} takes true or false, not '{other}'"),
        (_, Some(value)) => Some(value.into()),
        (_, None) if flag.is_require_equals_set() => None,
        (_, None) => Some(
            rest.next()
                .with_context(|| format!("--{name} needs a value"))?,
        ),
    };
    let mut spelled = OsString::from(format!("--{name}"));
    spelled.extend(value.into_iter().flat_map(|value| ["=".into(), value]));
    Ok(Some(spelled))
}

/// Appends `arguments` to `expanded`, with the words of a file in place of each `@file`.
fn expand(
    arguments: impl Iterator<Item = OsString>,
    expanded: &mut Vec<OsString>,
    depth: usize,
) -> Result<()> {
    for argument in arguments {
        // As in LLVM, `@x` stands for itself when there is no such file.
        match argument
            .to_str()
            .and_then(|text| text.strip_prefix('@'))
            .filter(|path| fs::metadata(path).is_ok())
        {
            Some(path) => {
                ensure!(
                    depth < MAX_RESPONSE_DEPTH,
                    "response file '{path}' includes itself"
                );
                let bytes = fs::read(path)
                    .with_context(|| format!("cannot read response file '{path}'"))?;
                let text = spv_driver::Input::new(path, bytes)?;
                expand(
                    words(&text.source().text).into_iter().map(OsString::from),
                    expanded,
                    depth + 1,
                )?;
            }
            None => expanded.push(argument),
        }
    }
    Ok(())
}

/// Splits `text` at white space, with a shell's quotes and backslashes.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}
