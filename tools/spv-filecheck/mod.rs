//! `spv-filecheck`: checks text against `CHECK` directives, with the flags and exit statuses of LLVM's FileCheck.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{ArgAction, CommandFactory, Parser, ValueEnum};
use spv_filecheck::{Checker, DumpFilter, Options};

const DUMP_HELP: &str = "\
The dump shows the input between <<<<<< and >>>>>>, each line after its number.
Under a line stands what was matched or searched from there: the directive's kind
and its line in the check file, ^~~ under the text, and the outcome.
`...` replaces lines that --dump-input-filter and --dump-input-context leave out.
Add -v to see the directives that matched, and -vv for CHECK-NOT as well.
";

/// Checks standard input against the CHECK directives in a file.
///
/// Flags take one dash or two, and FILECHECK_OPTS may hold more of them. The exit status is 0 if the input passes,
/// 1 if it does not, and 2 if the check file is faulty or a file cannot be read.
#[derive(Parser)]
#[command(name = "spv-filecheck", version, args_override_self = true)]
struct Arguments {
    /// The file with the directives
    check_file: PathBuf,
    /// Check this file instead of standard input
    #[arg(long, value_name = "FILE", default_value = "-")]
    input_file: PathBuf,
    /// The prefixes that mark directives [default: CHECK]
    #[arg(
        long,
        visible_alias = "check-prefix",
        value_name = "PREFIXES",
        value_delimiter = ','
    )]
    check_prefixes: Vec<String>,
    /// The prefixes that hide the rest of their line [default: COM,RUN]
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    comment_prefixes: Vec<String>,
    /// Forbid a pattern between all matches
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    implicit_check_not: Vec<String>,
    /// Define a string variable, or with #NAME=EXPRESSION a numeric one
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Accept an empty input
    #[arg(long)]
    allow_empty: bool,
    /// Accept prefixes that no directive has, as long as one is used
    #[arg(long)]
    allow_unused_prefixes: bool,
    /// Let CHECK-DAG directives share a match
    #[arg(long)]
    allow_deprecated_dag_overlap: bool,
    /// Forget variables at each CHECK-LABEL, unless their names start with $
    #[arg(long)]
    enable_var_scope: bool,
    /// Match letters of either case
    #[arg(long)]
    ignore_case: bool,
    /// Make every pattern but CHECK-NOT's cover a whole line
    #[arg(long)]
    match_full_lines: bool,
    /// Tell one run of spaces and tabs from another
    #[arg(long)]
    strict_whitespace: bool,
    /// When to print the annotated input; of several, the one that prints most holds [default: fail]
    #[arg(long, value_name = "WHEN")]
    dump_input: Vec<Dump>,
    /// Which lines to dump [default: error, or all with --dump-input=always]
    #[arg(long, value_name = "LINES")]
    dump_input_filter: Vec<Filter>,
    /// How many lines to dump around those [default: 5]
    #[arg(long, value_name = "N")]
    dump_input_context: Vec<usize>,
    /// Also report what matched; twice, also what CHECK-NOT did not find
    #[arg(short, action = ArgAction::Count)]
    verbose: u8,
    #[arg(long, hide = true)]
    vv: bool,
    /// Accepted for compatibility: the output has no colour
    #[arg(long)]
    color: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Dump {
    Never,
    Fail,
    Always,
    Help,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Filter {
    Error,
    Annotation,
    AnnotationFull,
    All,
}

/// The arguments as clap wants them: two dashes before a long flag, and no `=true` or `=false` after a switch.
fn command_line(given: Vec<OsString>) -> Vec<OsString> {
    let command = Arguments::command();
    let mut given = given.into_iter();
    let mut line: Vec<_> = given.next().into_iter().collect();
    let inherited = std::env::var("FILECHECK_OPTS").unwrap_or_default();
    for argument in inherited
        .split_whitespace()
        .map(OsString::from)
        .chain(given)
    {
        let flag = argument
            .to_str()
            .and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')))
            .unwrap_or("");
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let names = |known: &&clap::Arg| {
            known
                .get_long_and_visible_aliases()
                .is_some_and(|spellings| spellings.contains(&name))
        };
        let switch = OsString::from(format!("--{name}"));
        match (
            command
                .get_arguments()
                .find(names)
                .map(|known| known.get_action().takes_values()),
            value,
        ) {
            (Some(false), "true" | "1") => line.push(switch),
            (Some(false), "false" | "0") => line.retain(|earlier| *earlier != switch),
            (None, _) if name != "help" && name != "version" => line.push(argument),
            _ => line.push(format!("--{flag}").into()),
        }
    }
    line
}

/// A file's name for messages, and its contents.
fn read(path: &Path, role: &str) -> Result<(String, Vec<u8>)> {
    let (name, contents) = if path == "-" {
        let mut bytes = Vec::new();
        (
            "<stdin>".to_owned(),
            std::io::stdin().read_to_end(&mut bytes).map(|_| bytes),
        )
    } else {
        (path.display().to_string(), std::fs::read(path))
    };
    let contents = contents.with_context(|| format!("Could not open {role} file '{name}'"))?;
    Ok((name, contents))
}

/// Whether the input passes, and what there is to say about it.
fn check(arguments: Arguments) -> Result<(bool, String)> {
    let options = Options {
        check_prefixes: arguments.check_prefixes,
        comment_prefixes: arguments.comment_prefixes,
        implicit_check_not: arguments.implicit_check_not,
        defines: arguments.defines,
        allow_unused_prefixes: arguments.allow_unused_prefixes,
        allow_deprecated_dag_overlap: arguments.allow_deprecated_dag_overlap,
        enable_var_scope: arguments.enable_var_scope,
        ignore_case: arguments.ignore_case,
        match_full_lines: arguments.match_full_lines,
        strict_whitespace: arguments.strict_whitespace,
        verbosity: if arguments.vv { 2 } else { arguments.verbose },
    };
    let (check_name, checks) = read(&arguments.check_file, "check")?;
    let checker = Checker::new(options, &check_name, &checks)?;
    let (input_name, input) = read(&arguments.input_file, "input")?;
    ensure!(
        arguments.allow_empty || !input.is_empty(),
        "FileCheck error: '{input_name}' is empty."
    );
    let report = checker.check(&input_name, &input);

    let dump = arguments.dump_input.into_iter().max().unwrap_or(Dump::Fail);
    let mut output = report.messages(dump == Dump::Never);
    if dump == Dump::Always || (dump == Dump::Fail && !report.passed()) {
        let filter = match arguments.dump_input_filter.into_iter().max() {
            None if dump == Dump::Always => DumpFilter::All,
            None | Some(Filter::Error) => DumpFilter::Error,
            Some(Filter::Annotation) => DumpFilter::Annotation,
            Some(Filter::AnnotationFull) => DumpFilter::AnnotationFull,
            Some(Filter::All) => DumpFilter::All,
        };
        let context = arguments.dump_input_context.into_iter().max().unwrap_or(5);
        output += &format!(
            "\nInput file: {input_name}\nCheck file: {check_name}\n\n{}",
            report.dump(filter, context)
        );
    }
    Ok((report.passed(), output))
}

/// Runs the tool on a command line, and returns its exit status.
pub fn main(line: Vec<OsString>) -> u8 {
    let line = command_line(line);
    // This needs no check file, so it cannot wait for clap.
    let outcome = if line.iter().any(|argument| argument == "--dump-input=help") {
        Ok((true, DUMP_HELP.to_owned()))
    } else {
        match Arguments::try_parse_from(line) {
            Ok(arguments) if arguments.dump_input.contains(&Dump::Help) => {
                Ok((true, DUMP_HELP.to_owned()))
            }
            Ok(arguments) => check(arguments),
            Err(usage) if usage.use_stderr() => Ok((false, usage.to_string())),
            Err(help) => help.exit(),
        }
    };
    let (status, output) = match outcome {
        Ok((passed, output)) => (u8::from(!passed), output),
        Err(error) => (2, format!("{error:#}\n")),
    };
    // A closed pipe must not change the verdict.
    let _ = std::io::stderr().write_all(output.as_bytes());
    status
}
