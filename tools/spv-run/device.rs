//! Lists the drivers' devices, and runs binaries on them.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use spv_device::{Device, Kernel, Program};
use spv_reflect::Arguments;

use crate::binary::Binary;
use crate::messages::with_messages;
use crate::options::{APIS, Options, api_name};
use crate::watchdog;

/// How long a driver may take without `--timeout`.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Has `device` compile the kernel `name` of `binary`, or its only one.
pub fn load(
    device: &mut Device,
    binary: &Binary,
    name: Option<&str>,
    options: &Options,
) -> Result<Program> {
    let kernel = Kernel {
        words: &binary.words,
        reflection: &binary.reflection,
        entry: binary
            .reflection
            .entry_point(name)
            .context("cannot choose a kernel (see --kernel)")?,
    };
    let what = format!("compiling kernel '{}'", kernel.entry.name);
    let limit = options.timeout.unwrap_or_default().max(DEFAULT_TIMEOUT);
    // SAFETY: the binary is ours, or the one that the user asked to have run.
    watchdog::within(Some(limit), &what, || unsafe { device.load(kernel) })
}

/// Runs `program`, and updates the memories of `arguments`. Returns its time, if the device measures that.
pub fn launch(
    device: &mut Device,
    program: &Program,
    grid: [u32; 3],
    arguments: &mut Arguments,
    options: &Options,
) -> Result<Option<Duration>> {
    let what = format!("kernel '{}'", program.entry().name);
    let limit = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
    with_messages(program.entry(), arguments, |arguments| {
        // SAFETY: running the user's kernel is this program's purpose; `--check` shows first that it stays in bounds.
        watchdog::within(Some(limit), &what, || unsafe {
            device.launch(program, grid, arguments)
        })
    })
}

/// Prints a line for each device, starting with its `--device`. A missing API is noted on standard error.
pub fn list(out: &mut impl Write) -> Result<()> {
    writeln!(out, "cpu       the reference executor")?;
    for api in APIS {
        match spv_device::list_devices(api) {
            Ok(devices) => {
                for (index, description) in devices.iter().enumerate() {
                    writeln!(out, "{}:{index}  {description}", api_name(api))?;
                }
            }
            Err(error) => writeln!(std::io::stderr(), "note: {error:#}")?,
        }
    }
    Ok(())
}
