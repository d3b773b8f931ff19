//! Lists the drivers' devices, and carries arguments to a run and back.

use std::io::Write;

use anyhow::{Context, Result};
use spv_reflect::{Arguments, Value};

use crate::argument::Argument;
use crate::options::{APIS, api_name};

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

/// Lays `arguments` out in memory for `run`, and then updates the arrays among them.
pub fn run<T>(
    arguments: &mut [Argument],
    index_width: u32,
    run: impl FnOnce(&mut Arguments) -> Result<T>,
) -> Result<T> {
    let mut launch = Arguments::default();
    for (index, argument) in arguments.iter().enumerate() {
        launch.values.push(match argument {
            Argument::Scalar(lanes) => Value::Scalar(lanes.clone()),
            Argument::Array(array) => {
                let laid_out = array.to_memory(launch.memories.len(), index_width);
                let (view, bytes) = laid_out.with_context(|| format!("argument {index}, of type {}", array.ty))?;
                launch.memories.push(bytes);
                Value::Buffer(view)
            }
        });
    }
    let outcome = run(&mut launch)?;
    for pair in arguments.iter_mut().zip(&launch.values) {
        if let (Argument::Array(array), Value::Buffer(view)) = pair {
            array.load_memory(view, &launch.memories[view.memory], index_width);
        }
    }
    Ok(outcome)
}
