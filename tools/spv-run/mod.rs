//! `spv-run`: runs a kernel or a host program, and shows or saves its results.

mod argument;
mod binary;
mod console;
mod npy;
mod options;
mod report;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use spv_driver::{Diagnostics, Module};
use spv_runner::{APIS, DeviceChoice, Runner};

use console::Console;
use options::Options;

/// Runs the tool on a command line, and returns its exit status. [`spv_device::prepare_environment`] comes first.
pub fn main(line: Vec<OsString>) -> u8 {
    crate::exit_status("spv-run", || {
        match run(&Options::try_parse_from(line)?).map_err(anyhow::Error::downcast::<Diagnostics>) {
            Ok(()) => Ok(true),
            Err(Ok(diagnostics)) => {
                crate::show(&diagnostics, None);
                Ok(false)
            }
            Err(Err(error)) => Err(error),
        }
    })
}

fn run(flags: &Options) -> Result<()> {
    if let Some(generate) = flags.generate {
        return Ok(generate.write(Options::command())?);
    }
    let Some(path) = &flags.input else {
        return list_devices(&mut io::stdout());
    };
    let (name, bytes) = read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut runner = if binary::is_binary(path, &bytes) || flags.reflect.is_some() {
        let binary = binary::read(path, &bytes, flags)?;
        ensure!(
            !flags.check,
            "--check runs the kernel's source on the CPU; compare a binary's results with --expect"
        );
        Runner::of_binary(binary)
    } else {
        Runner::of_source(Module::parse(&name, bytes)?)
    };
    let options = flags.for_runner();
    let console = Console::new(flags.timeout);
    let signature = runner.signature(&options, &console)?;
    let arguments = argument::parse_all(&signature.parameters, &flags.arguments, flags.seed)?;
    let outcome = console.showing_progress(|| runner.run(arguments, &options, &console))?;
    report::finish(&outcome, flags)
}

/// The input's name for messages, and its contents.
fn read(path: &Path) -> io::Result<(String, Vec<u8>)> {
    if path != "-" {
        return Ok((path.display().to_string(), std::fs::read(path)?));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(("<stdin>".into(), bytes))
}

/// Prints a line for each device, starting with its `--device`. A missing API is noted on standard error.
fn list_devices(out: &mut impl Write) -> Result<()> {
    writeln!(out, "cpu       the reference executor")?;
    for api in APIS {
        match spv_device::list_devices(api) {
            Ok(devices) => {
                for (index, description) in devices.iter().enumerate() {
                    writeln!(out, "{}  {description}", DeviceChoice::Driver(api, index))?;
                }
            }
            Err(error) => writeln!(io::stderr(), "note: {error:#}")?,
        }
    }
    Ok(())
}
