//! Lists the drivers' devices.

use std::io::Write;

use anyhow::Result;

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
