//! Turns a command line in LLVM's style into one that clap reads.
//!
//! LLVM's tools take a long flag with one dash or two, `=true` or `=false` after a switch, and `@file`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bstr::{ByteSlice, ByteVec};
use clap::{Arg, ArgAction, Command, Parser};
use clap_lex::OsStrExt;

const MAX_RESPONSE_DEPTH: usize = 16;

/// A flag that the tool does not declare to clap, such as a pass.
pub struct Unknown {
    /// The flag, without its dashes.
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

/// Reads a command line into `T`, and returns in order the flags that it lacks.
pub fn parse_arguments<T: Parser>(line: Vec<OsString>) -> Result<(T, Vec<Unknown>)> {
    let command = T::command().args_override_self(true);
    let mut given = Vec::new();
    expand(line.into_iter().skip(1), &mut given, 0)?;

    let mut known = vec![OsString::from(command.get_name())];
    let mut unknown = Vec::new();
    let mut given = given.into_iter();
    while let Some(argument) = given.next() {
        let Some(flag) = argument.strip_prefix("--").or(argument.strip_prefix("-")) else {
            known.push(argument);
            continue;
        };
        let (name, value) = match flag.split_once("=") {
            Some((name, value)) => (name, Some(value)),
            None => (flag, None),
        };
        let name = &*name.to_string_lossy();
        match find_flag(&command, name) {
            _ if argument == "--" => known.extend([argument.clone()].into_iter().chain(&mut given)),
            _ if matches!(name, "" | "h" | "V") => known.push(argument.clone()),
            _ if matches!(name, "help" | "version") => known.push(format!("--{name}").into()),
            Some(declared) => known.extend(spell(declared, value, &mut given)?),
            None => {
                let value = value.unwrap_or_default().to_str();
                let value = value.with_context(|| format!("the value of --{name} is not UTF-8"))?;
                unknown.push(Unknown {
                    name: name.into(),
                    value: value.into(),
                });
            }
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
    value: Option<&OsStr>,
    rest: &mut impl Iterator<Item = OsString>,
) -> Result<Option<OsString>> {
    let name = flag.get_long().unwrap_or_default();
    let text = value.map(OsStr::to_string_lossy);
    let value = match (flag.get_action(), text.as_deref()) {
        (ArgAction::SetTrue, None | Some("true" | "True" | "TRUE" | "1")) => None,
        (ArgAction::SetTrue, Some("false" | "False" | "FALSE" | "0")) => return Ok(None),
        (ArgAction::SetTrue, Some(other)) => bail!("--{name} takes true or false, not '{other}'"),
        (_, Some(_)) => value.map(OsString::from),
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
        let path = argument.strip_prefix("@").map(Path::new);
        let Some(path) = path.filter(|path| path.exists()) else {
            expanded.push(argument);
            continue;
        };
        let name = path.display();
        ensure!(
            depth < MAX_RESPONSE_DEPTH,
            "response file '{name}' includes itself"
        );
        let words =
            read_words(path).with_context(|| format!("cannot read response file '{name}'"))?;
        expand(words.into_iter(), expanded, depth + 1)?;
    }
    Ok(())
}

/// The words of a file, split as a shell would.
fn read_words(path: &Path) -> Result<Vec<OsString>> {
    let text = spv_driver::decode_text(fs::read(path)?).replace("\r\n", "\n");
    let words = shlex::bytes::split(&text).context("a quote is not closed")?;
    words
        .into_iter()
        .map(|word| Ok(word.into_os_string()?))
        .collect()
}
