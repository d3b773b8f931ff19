//! `spv-run`: runs a kernel on given arguments, and shows or saves its results.

mod argument;
mod array;
mod binary;
mod compare;
mod device;
mod npy;
mod number;
mod options;
mod report;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use spv_device::{Device, Kernel};

use binary::Binary;
use options::{DeviceChoice, Options};

fn main() -> ExitCode {
    let options = match Options::try_parse() {
        Ok(options) => options,
        Err(error) => return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr())),
    };
    let result = match &options.input {
        Some(input) => run_binary(input, &options),
        None => device::list(&mut io::stdout()),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // With standard error closed there is no one left to tell.
    let _ = writeln!(io::stderr(), "spv-run: error: {error:#}");
    ExitCode::FAILURE
}

/// Runs a `.spv` file by its reflection.
fn run_binary(path: &Path, options: &Options) -> Result<()> {
    let Binary { words, reflection } = Binary::read(path, options.reflect.as_deref())?;
    ensure!(!options.check, "--check runs the kernel's source on the CPU; compare a binary's results with --expect");
    let DeviceChoice::Driver(api, index) = options.device else {
        bail!("the cpu device runs only source; pass --device={} for this binary", options::api_name(reflection.api));
    };
    let entry = reflection.entry_point(options.kernel.as_deref()).context("cannot choose a kernel (see --kernel)")?;
    let grid = options.grid.context("a binary needs --grid")?;
    let signature: Vec<_> = entry.arguments.iter().map(|argument| argument.ty.clone()).collect();
    let mut arguments = argument::parse_all(&signature, &options.arguments, options.seed)?;

    let kernel = Kernel { words: &words, reflection: &reflection, entry };
    let time = device::run(&mut Device::open(api, index)?, kernel, grid, &mut arguments)?;
    report::finish(&arguments, time, options)
}
