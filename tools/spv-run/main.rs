//! `spv-run`: runs a kernel or a host program, and shows or saves its results.

mod argument;
mod array;
mod binary;
mod compare;
mod device;
mod npy;
mod number;
mod offload;
mod options;
mod report;
mod source;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, Parser};
use spv_device::{Device, Kernel};
use spv_driver::Diagnostics;
use spv_driver::source::gpu;
use spv_exec::Launch;
use spv_ir::OpRef;
use spv_reflect::Arguments;

use binary::Binary;
use offload::Offload;
use options::{DeviceChoice, Options};
use source::{Source, located};

fn main() -> ExitCode {
    spv_tools::run("spv-run", || {
        match run(&Options::try_parse()?).map_err(anyhow::Error::downcast::<Diagnostics>) {
            Ok(()) => Ok(true),
            Err(Ok(diagnostics)) => {
                spv_tools::show(&diagnostics, None);
                Ok(false)
            }
            Err(Err(error)) => Err(error),
        }
    })
}

fn run(options: &Options) -> Result<()> {
    if let Some(generate) = options.generate {
        return Ok(generate.write(Options::command())?);
    }
    let Some(path) = &options.input else {
        return device::list(&mut io::stdout());
    };
    let (name, bytes) = read(path).with_context(|| format!("cannot read {}", path.display()))?;
    if binary::is_binary(path, &bytes) || options.reflect.is_some() {
        run_binary(path, &bytes, options)
    } else {
        run_source(&Source::new(&name, bytes)?, options)
    }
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

/// Runs a `.spv` file by its reflection.
fn run_binary(path: &Path, bytes: &[u8], options: &Options) -> Result<()> {
    let Binary { words, reflection } = Binary::read(path, bytes, options.reflect.as_deref())?;
    ensure!(
        !options.check,
        "--check runs the kernel's source on the CPU; compare a binary's results with --expect"
    );
    ensure!(
        !options.names_target() && options.block.is_none(),
        "a binary's target, features and block size are fixed"
    );
    let DeviceChoice::Driver(api, index) = options.device else {
        bail!(
            "the cpu device runs only source; pass --device={} for this binary",
            options::api_name(reflection.api)
        );
    };
    let entry = reflection
        .entry_point(options.kernel.as_deref())
        .context("cannot choose a kernel (see --kernel)")?;
    let grid = options.grid.context("a binary needs --grid")?;
    let signature: Vec<_> = entry
        .arguments
        .iter()
        .map(|argument| argument.ty.clone())
        .collect();
    let mut arguments = argument::parse_all(&signature, &options.arguments, options.seed)?;

    let kernel = Kernel {
        words: &words,
        reflection: &reflection,
        entry,
    };
    let launch = |values: &mut Arguments| Device::open(api, index)?.launch(kernel, grid, values);
    let time = argument::pass(&mut arguments, reflection.index_width, launch)?;
    report::finish(&arguments, time, options)
}

/// Runs a kernel or a host function of an MLIR file.
fn run_source(source: &Source, options: &Options) -> Result<()> {
    let module = source.parse()?;
    let entry = source::choose(
        module.op(),
        options.kernel.as_deref(),
        options.grid.is_some(),
    )?;
    let launch = if entry.is(gpu::Func) {
        let grid = options
            .grid
            .with_context(|| format!("kernel '{}' needs --grid", source::full_name(entry)))?;
        Some(Launch {
            kernel: entry,
            grid,
            block: source.block_size(entry, options.block)?,
        })
    } else {
        source::check_launches(entry, [options.grid, options.block])?;
        None
    };
    let mut arguments =
        argument::parse_all(&source::signature(entry)?, &options.arguments, options.seed)?;
    let time = match options.device {
        DeviceChoice::Cpu => {
            ensure!(
                !options.check,
                "--check compares a device with the CPU; pass --device=vulkan or --device=opencl"
            );
            ensure!(
                !options.names_target(),
                "--target and --features need --device=vulkan or --device=opencl"
            );
            argument::pass(&mut arguments, options.index_width, |values| {
                run_on_cpu(entry, launch, values, options)
            })?
        }
        DeviceChoice::Driver(api, index) => {
            let mut offload = Offload::new(source, options, Device::open(api, index)?);
            if let Some(launch) = launch {
                argument::pass(&mut arguments, offload.index_width(), |values| {
                    offload.launch(launch, values)
                })?;
            } else {
                let outlined = source.outlined()?;
                let function =
                    source::choose(outlined.op(), Some(&source::full_name(entry)), false)?;
                argument::pass(&mut arguments, options.index_width, |values| {
                    run_host(function, values, &mut offload, options)
                })?;
            }
            offload.time
        }
    };
    report::finish(&arguments, time, options)
}

fn run_on_cpu(
    entry: OpRef,
    launch: Option<Launch>,
    values: &mut Arguments,
    options: &Options,
) -> Result<Option<Duration>> {
    let start = Instant::now();
    let ran = match launch {
        Some(launch) => spv_exec::run_kernel(launch, values, options.reference(), &mut Printed),
        None => spv_exec::run_function(entry, values, options.reference(), &mut Printed, None),
    };
    ran.map(|()| Some(start.elapsed()))
        .map_err(|error| located(entry, error))
}

/// Runs `function` on the CPU, and its launches on a device.
fn run_host(
    function: OpRef,
    values: &mut Arguments,
    offload: &mut Offload,
    options: &Options,
) -> Result<()> {
    let index_width = offload.index_width();
    let mut compiler_error = None;
    let mut launch = |op: OpRef, launch: Launch, values: &mut Arguments| {
        offload.launch(launch, values).map_err(|error| {
            let failure = op.plain_error(format!("{error:#}"));
            compiler_error = error.is::<Diagnostics>().then_some(error);
            failure
        })
    };
    let device = spv_exec::Device {
        index_width,
        launch: &mut launch,
    };
    let ran = spv_exec::run_function(
        function,
        values,
        options.reference(),
        &mut Printed,
        Some(device),
    );
    ran.map_err(|error| compiler_error.unwrap_or_else(|| located(function, error)))
}

/// Standard output for what a program prints. Once its reader has left, the run ends quietly.
struct Printed;

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stdout().write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
