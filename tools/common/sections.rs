//! Takes each section of the input through a tool's work, and reports the diagnostics.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use spv_driver::{Diagnostics, Input, Module, ReadOptions, WriteError};
use spv_ir::parallel::{self, BYTES_PER_OP};
use spv_ir::{Diagnostic, Severity};

use crate::flags::{Expected, Flags, Verbosity};
use crate::output::Output;

/// How many sections' outputs wait in memory at once.
const BATCH: usize = 256;

/// One section of the input, and where its results go.
pub struct Section<'a> {
    /// The whole input.
    pub input: &'a Input,
    /// Its place among the sections, from 0.
    pub index: usize,
    /// Where its output goes.
    pub out: &'a mut dyn Write,
    /// Text for standard error, such as dumps of the IR.
    pub log: &'a mut dyn Write,
    /// Warnings and remarks.
    pub diagnostics: Vec<Diagnostic>,
    range: Range<usize>,
}

impl Section<'_> {
    /// Reads and verifies it.
    pub fn read(&self, options: &ReadOptions) -> spv_driver::Result<Module> {
        Module::read(self.input, self.range.clone(), options)
    }
}

/// A tool's work. It hands its module back, so that the last one need not be freed.
type Work<'a> = &'a (dyn Fn(&mut Section) -> Result<Module, WriteError> + Sync);

/// Makes an [`Input`] of a file's name and content.
type Decode = fn(&str, Vec<u8>) -> spv_driver::Result<Input>;

/// How a tool takes its input apart and puts its output together.
pub struct Tool<'a> {
    /// The tool's flags.
    pub flags: &'a Flags,
    /// Makes the input of the bytes of its file.
    pub decode: Decode,
    /// The line between the sections' outputs, unless the flags give one.
    pub separator: &'a str,
}

/// Reads the input, does `work` on each section, and says whether all went well.
pub fn process(
    Tool {
        flags,
        decode,
        separator,
    }: Tool,
    work: Work,
) -> Result<bool> {
    parallel::set_threads(flags.thread_limit());
    if let Some(ops) = flags.min_parallel_ops {
        parallel::set_min_ops(ops);
    }
    let (name, bytes) = read(flags)?;
    let Ok(input) = decode(&name, bytes).inspect_err(|refusal| show(refusal, flags.color)) else {
        return Ok(false);
    };
    let mut sections = vec![input.whole()];
    if let Some(marker) = &flags.split_input_file {
        let warnings;
        (sections, warnings) = input.split(marker);
        show(&warnings, flags.color);
    }

    let separator = flags.output_split_marker.as_deref().unwrap_or(separator);
    let mut job = Job {
        flags,
        input: &input,
        work,
        separator,
        kept: Vec::new(),
        succeeded: true,
    };
    let mut output = Output::new(&flags.output);
    let written = job.run(&sections, &mut output);
    if written.is_ok()
        && let Some(expected) = flags.verify_diagnostics
    {
        let checked = Diagnostics::new(input.source(), job.kept)
            .check_expected(expected == Expected::OnlyExpected);
        job.succeeded = checked
            .inspect_err(|problems| show(problems, flags.color))
            .is_ok();
    }
    match written.and_then(|()| output.finish(job.succeeded)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            Ok(job.succeeded || flags.verify_diagnostics.is_some())
        }
        Err(error) if flags.output == *"-" => Err(error).context("cannot write the output"),
        finished => finished
            .map(|()| job.succeeded)
            .with_context(|| format!("cannot write '{}'", flags.output.display())),
    }
}

fn read(flags: &Flags) -> Result<(String, Vec<u8>)> {
    if flags.input != *"-" {
        let name = flags.input.to_string_lossy();
        let bytes =
            fs::read(&flags.input).with_context(|| format!("cannot open input file '{name}'"))?;
        return Ok((name.into(), bytes));
    }
    if io::stdin().is_terminal() {
        crate::tell("(reading standard input; end it with Ctrl-D, or see --help)\n");
    }
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    Ok(("<stdin>".into(), bytes))
}

/// Writes diagnostics to standard error: drawn on a terminal, and as plain lines elsewhere.
pub fn show(diagnostics: &Diagnostics, color: Option<bool>) {
    if diagnostics.items.is_empty() {
        return;
    }
    let mut err = BufWriter::new(io::stderr());
    let is_terminal = io::stderr().is_terminal();
    let color = color.unwrap_or(
        is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    );
    // With standard error closed there is no one left to tell.
    let _ = if is_terminal || color {
        diagnostics.draw(&mut err, color)
    } else {
        write!(err, "{diagnostics}")
    };
}

struct Job<'a> {
    flags: &'a Flags,
    input: &'a Input,
    work: Work<'a>,
    separator: &'a str,
    /// The diagnostics that wait to be checked against the expected ones.
    kept: Vec<Diagnostic>,
    succeeded: bool,
}

impl Job<'_> {
    fn run(&mut self, sections: &[Range<usize>], output: &mut Output) -> io::Result<()> {
        if let [only] = sections {
            let (diagnostics, module) = self.section(0, only.clone(), output, &mut io::stderr())?;
            // The process is about to end, which frees the IR faster.
            std::mem::forget(module);
            self.report(diagnostics);
            return Ok(());
        }
        for batch in Vec::from_iter(sections.iter().enumerate()).chunks(BATCH) {
            let buffered = |_: &mut (), &(index, range): &(usize, &Range<usize>)| {
                let mut out = Vec::new();
                let mut log = Vec::new();
                if index > 0 {
                    writeln!(out, "{}", self.separator)?;
                }
                let (diagnostics, _) = self.section(index, range.clone(), &mut out, &mut log)?;
                io::Result::Ok((out, log, diagnostics))
            };
            for outcome in parallel::map(
                batch,
                self.input.whole().len() / BYTES_PER_OP,
                || (),
                buffered,
            ) {
                let (out, log, diagnostics) = outcome?;
                crate::tell(String::from_utf8_lossy(&log));
                self.report(diagnostics);
                output.write_all(&out)?;
            }
        }
        Ok(())
    }

    fn section(
        &self,
        index: usize,
        range: Range<usize>,
        out: &mut dyn Write,
        log: &mut dyn Write,
    ) -> io::Result<(Vec<Diagnostic>, Option<Module>)> {
        let mut section = Section {
            input: self.input,
            index,
            out,
            log,
            diagnostics: Vec::new(),
            range,
        };
        match (self.work)(&mut section) {
            Ok(module) => Ok((section.diagnostics, Some(module))),
            Err(WriteError::Module(errors)) => {
                Ok(([section.diagnostics, errors.items].concat(), None))
            }
            Err(WriteError::Io(error)) => Err(error),
        }
    }

    fn report(&mut self, mut diagnostics: Vec<Diagnostic>) {
        self.succeeded &= diagnostics
            .iter()
            .all(|item| item.severity != Severity::Error);
        diagnostics.retain(|item| match item.severity {
            Severity::Warning => self.flags.mlir_diagnostic_verbosity_level >= Verbosity::Warnings,
            Severity::Remark => self.flags.mlir_diagnostic_verbosity_level >= Verbosity::Remarks,
            _ => true,
        });
        if self.flags.mlir_disable_diagnostic_notes {
            for item in diagnostics.iter_mut() {
                item.notes.clear();
            }
        }
        match self.flags.verify_diagnostics {
            Some(_) => self.kept.extend(diagnostics),
            None => show(
                &Diagnostics::new(self.input.source(), diagnostics),
                self.flags.color,
            ),
        }
    }
}
