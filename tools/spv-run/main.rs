//! `spv-run`: runs a kernel or a host program, and shows or saves its results.

mod argument;
mod array;
mod binary;
mod compare;
mod device;
mod messages;
mod model;
mod npy;
mod number;
mod offload;
mod options;
mod report;
mod source;
mod watchdog;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, Parser};
use spv_device::Device;
use spv_driver::Diagnostics;
use spv_driver::source::{func, gpu};
use spv_exec::Launch;
use spv_ir::OpRef;
use spv_reflect::{Arguments, Value};

use argument::Argument;
use binary::Binary;
use offload::Offload;
use options::{DeviceChoice, Options};
use report::Outcome;
use source::{Source, located};

fn main() -> ExitCode {
    // SAFETY: there is no other thread yet.
    unsafe { spv_device::prepare_environment() };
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
    let binary = Binary::read(path, bytes, options.reflect.as_deref())?;
    let reflection = &binary.reflection;
    ensure!(
        !options.check,
        "--check runs the kernel's source on the CPU; compare a binary's results with --expect"
    );
    ensure!(
        !options.names_target() && options.block.is_none() && options.subgroup_size.is_none(),
        "a binary's target, features, block size and subgroup size are fixed"
    );
    let DeviceChoice::Driver(api, index) = options.device else {
        bail!(
            "the cpu device runs only source; pass --device={} for this binary",
            options::api_name(reflection.api)
        );
    };
    if !reflection.plans.is_empty() && options.grid.is_none() {
        let outcome = model::run_binary(path, &binary, &mut Device::open(api, index)?, options)?;
        return report::finish(&outcome, options);
    }
    let entry = reflection
        .entry_point(options.kernel.as_deref())
        .context("cannot choose a kernel (see --kernel)")?;
    let grid = options.grid.context("a binary needs --grid")?;
    let signature: Vec<_> = entry
        .arguments
        .iter()
        .filter(|argument| argument.role.is_none())
        .map(|argument| argument.ty.clone())
        .collect();
    let mut arguments = argument::parse_all(&signature, &options.arguments, options.seed)?;

    let mut device = Device::open(api, index)?;
    let program = device::load(&mut device, &binary, Some(&entry.name), options)?;
    let launch =
        |values: &mut Arguments| device::launch(&mut device, &program, grid, values, options);
    let time = argument::pass(&mut arguments, reflection.index_width, launch)?;
    let outcome = Outcome {
        arguments,
        results: Vec::new(),
        time,
    };
    report::finish(&outcome, options)
}

/// Runs a kernel or a host function of an MLIR file.
fn run_source(source: &Source, options: &Options) -> Result<()> {
    if let Some(outcome) = model::run_source(source, options)? {
        return report::finish(&outcome, options);
    }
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
            shared_bytes: entry
                .attr(spv_driver::SHARED_MEMORY)
                .and_then(|bytes| bytes.as_i64()?.try_into().ok())
                .unwrap_or(0),
        })
    } else {
        source::check_launches(entry, [options.grid, options.block])?;
        None
    };
    let arguments =
        argument::parse_all(&source::signature(entry)?, &options.arguments, options.seed)?;
    let outcome = match options.device {
        DeviceChoice::Cpu => run_on_cpu(entry, launch, arguments, options)?,
        DeviceChoice::Driver(api, index) => {
            let mut offload = Offload::new(source, options, Device::open(api, index)?);
            let mut outcome = if let Some(launch) = launch {
                call(entry, arguments, offload.index_width(), |values| {
                    offload.launch(launch, values).map(|()| Vec::new())
                })?
            } else {
                let outlined = source.outlined()?;
                let function =
                    source::choose(outlined.op(), Some(&source::full_name(entry)), false)?;
                call(entry, arguments, options.index_width, |values| {
                    run_host(function, values, &mut offload, options)
                })?
            };
            offload.warn_if_idle();
            outcome.time = offload.time;
            outcome
        }
    };
    report::finish(&outcome, options)
}

/// Passes `arguments` to `run`, which returns the results of `function`.
fn call(
    function: OpRef,
    mut arguments: Vec<Argument>,
    index_width: u32,
    run: impl FnOnce(&mut Arguments) -> Result<Vec<Value>>,
) -> Result<Outcome> {
    let types = source::result_types(function)?;
    let (results, time) = argument::pass(&mut arguments, index_width, |passed| {
        let start = Instant::now();
        let values = run(passed)?;
        let time = start.elapsed();
        Ok((
            argument::results(&types, &values, &passed.memories, index_width),
            time,
        ))
    })?;
    model::hide_tensors(
        &mut arguments,
        func::signature(function).0.iter().map(|ty| ty.is_tensor()),
    );
    Ok(Outcome {
        arguments,
        results,
        time: Some(time),
    })
}

fn run_on_cpu(
    entry: OpRef,
    launch: Option<Launch>,
    arguments: Vec<Argument>,
    options: &Options,
) -> Result<Outcome> {
    ensure!(
        !options.check,
        "--check compares a device with the CPU; pass --device=vulkan or --device=opencl"
    );
    ensure!(
        !options.names_target(),
        "--target and --features need --device=vulkan or --device=opencl"
    );
    let reference = options.reference(entry);
    call(entry, arguments, options.index_width, |values| {
        let mut run = || match launch {
            Some(launch) => {
                spv_exec::run_kernel(launch, values, reference, &mut Printed).map(|()| Vec::new())
            }
            None => spv_exec::run_function(entry, values, reference, &mut Printed, None),
        };
        let what = format!("'{}'", source::full_name(entry));
        let stage = format!("running {what} on the CPU reference").into();
        let is_silent = func::signature(entry).1.iter().any(|ty| ty.is_tensor());
        let run = || {
            if is_silent {
                model::showing_progress(&stage, run)
            } else {
                run()
            }
        };
        watchdog::within(options.timeout, &what, run).map_err(|error| located(entry, error))
    })
}

/// Runs `function` on the CPU, and its launches on a device.
fn run_host(
    function: OpRef,
    values: &mut Arguments,
    offload: &mut Offload,
    options: &Options,
) -> Result<Vec<Value>> {
    let index_width = offload.index_width();
    let mut compiler_error = None;
    let mut launch = |op: OpRef, launch: Launch, values: &mut Arguments| {
        offload.launch(launch, values).map_err(|error| {
            let failure = op.plain_error(format!("{error:#}"));
            if error.is::<Diagnostics>() {
                compiler_error = Some(error);
            }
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
        options.reference(function),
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
