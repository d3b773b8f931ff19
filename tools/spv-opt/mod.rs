//! `spv-opt`: reads MLIR, runs passes on it, and writes the result.

mod companions;
mod emit;
mod listing;
mod options;
mod watch;

use std::ffi::OsString;
use std::io::{self, Write};

use crate::{Section, Tool};
use anyhow::Result;
use spv_driver::WriteError;
use spv_driver::pass::{Pipeline, Runner};
use spv_driver::{Diagnostics, Era, Input, Module, PrintOptions, SPLIT_MARKER};
use spv_ir::{Error, Loc};

use emit::Emit;
use options::Options;
use watch::Watcher;

/// Runs the tool on a command line, and returns its exit status.
pub fn main(line: Vec<OsString>) -> u8 {
    crate::exit_status("spv-opt", || run(line))
}

fn run(line: Vec<OsString>) -> Result<bool> {
    let (options, pass_flags) = crate::parse_arguments::<Options>(line)?;
    if let Some(generate) = options.common.generate {
        generate.write(Options::command_with_passes())?;
        return Ok(true);
    }
    // Passes that only an old input can name are refused once the input turns out to be modern.
    let modern = options.pipeline(&pass_flags, false, Era::V22);
    let pipeline = match &modern {
        Ok(pipeline) => pipeline,
        Err(_) => &options.pipeline(&pass_flags, true, Era::V22)?,
    };
    if options.list_passes || options.show_dialects {
        let text = if options.list_passes {
            listing::passes()
        } else {
            listing::dialects()
        };
        io::stdout().write_all(text.as_bytes())?;
        return Ok(true);
    }
    if options.dump_pass_pipeline {
        crate::tell(listing::pipeline(pipeline));
    }
    let emit = Emit::choose(options.emit(), &options.common)?;
    let tool = Tool {
        flags: &options.common,
        decode: Input::new,
        separator: SPLIT_MARKER,
    };
    crate::process(tool, &|section| {
        let input = section.input;
        let asked = options.common.read_options().era;
        let era = input.era(asked);
        let is_old = era.is_old() || input.old_era().is_some();
        match &modern {
            Ok(pipeline) if !is_old => compile(&options, pipeline, emit, section),
            _ => {
                let pipeline = options
                    .pipeline(&pass_flags, is_old, era)
                    .map_err(|problem| {
                        Diagnostics::new(
                            input.source(),
                            Error::new(Loc::UNKNOWN, problem.to_string()).into_diagnostics(),
                        )
                    })?;
                compile(&options, &pipeline, emit, section)
            }
        }
    })
}

fn compile(
    options: &Options,
    pipeline: &Pipeline,
    emit: Emit,
    section: &mut Section,
) -> Result<Module, WriteError> {
    // Only a whole module is translated for a later release, so dumps are in the syntax of LLVM 22 then.
    let era = section.input.era(options.common.read_options().era);
    let release = era.is_old().then(|| era.syntax());
    let print = PrintOptions {
        release,
        ..options.common.print_options()
    };
    let mut watcher = Watcher::new(&options.watch, &print, options.verify_each);
    let mut module = section.read(&options.common.read_options())?;
    if options.verify_roundtrip {
        module.verify_roundtrip()?;
    }
    watcher.lap("Parser");

    let mut observer = watcher.observer(section.log);
    let observer = options.watch.watch_passes().then_some(&mut observer as _);
    let mut runner = Runner {
        skip_verification: !options.verify_each,
        observer,
        ..Runner::default()
    };
    let result = module.run(pipeline, &mut runner);
    let Runner {
        diagnostics,
        report,
        ..
    } = runner;
    section.diagnostics.extend(diagnostics);
    if emit == Emit::Mlir {
        section.out.write_all(report.as_bytes())
    } else {
        section.log.write_all(report.as_bytes())
    }?;
    result?;

    emit.write(&module, &options.common, section.out)?;
    if matches!(emit, Emit::Spv | Emit::Header) {
        companions::write(&module, &options.common.output)?;
    }
    watcher.lap("Output");
    watcher.write_times(section.log)?;
    Ok(module)
}
