//! The CPU reference executor: runs verified source IR, and reports undefined behaviour where it happens.
//!
//! It judges the folders and the lowerings, so it calls none of their arithmetic. Each function is translated once,
//! on its first call, into steps over registers. A thread is a stack of such frames that runs until it must meet others,
//! in a large launch together with its neighbours.
//!
//! Arguments are [`spv_reflect::Arguments`], as a device takes them: `docs/kernel-abi.md` gives their bytes.

#![warn(missing_docs)]

mod code;
mod collective;
mod float;
mod gang;
mod grid;
mod host;
mod memory;
mod reach;
mod rows;
mod scalar;
mod special;
mod text;
mod thread;
mod translate;
mod value;
mod workers;

use std::io::Write;
use std::num::NonZero;

use spv_ir::{OpRef, Result};
use spv_reflect::{Arguments, Value};

/// The machine that is simulated, and the limits of a run.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The bits of an `index`: 32 or 64.
    pub index_width: u32,
    /// The lanes of a subgroup.
    pub subgroup_size: u32,
    /// How many bytes may be allocated at a time, besides the arguments.
    pub max_memory: u64,
    /// How many branches all threads together may take, which ends a run that would never end.
    pub max_branches: u64,
    /// How many threads of the host may run blocks. Without it, one for each core. It changes no result or report.
    pub threads: Option<NonZero<usize>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            index_width: 64,
            subgroup_size: 32,
            max_memory: 1 << 30,
            max_branches: u64::MAX,
            threads: None,
        }
    }
}

/// A kernel, and how many threads run it.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// A `gpu.func`.
    pub kernel: OpRef<'a>,
    /// The blocks along each axis.
    pub grid: [u32; 3],
    /// The threads of a block along each axis.
    pub block: [u32; 3],
    /// The bytes of each block's `gpu.dynamic_shared_memory`.
    pub shared_bytes: u32,
}

/// Runs a kernel elsewhere, and updates the memories of its arguments. It is also given the `gpu.launch_func`.
pub type Launcher<'a> = dyn FnMut(OpRef, Launch, &mut Arguments) -> Result + 'a;

/// Where a host function's `gpu.launch_func`s go. A `gpu.launch` must be outlined to get there.
pub struct Device<'a> {
    /// The width of each `index` in the arguments that `launch` gets.
    pub index_width: u32,
    /// Runs each launch.
    pub launch: &'a mut Launcher<'a>,
}

/// Runs one kernel, and updates the memories of `arguments`, which an error takes away. What it prints goes to `out`.
pub fn run_kernel(
    launch: Launch,
    arguments: &mut Arguments,
    options: Options,
    out: &mut dyn Write,
) -> Result {
    let mut machine = thread::Machine::new(launch.kernel, options, out)?;
    machine.with_arguments(launch.kernel, arguments, |machine, lanes| {
        machine.run_grid(launch, lanes)?;
        Ok(Vec::new())
    })?;
    Ok(())
}

/// Runs a host function, such as `@main`. Without a `device`, the kernels that it launches run here too.
///
/// Returns its results. The memories that only they view are added to those of `arguments`.
pub fn run_function(
    function: OpRef,
    arguments: &mut Arguments,
    options: Options,
    out: &mut dyn Write,
    device: Option<Device>,
) -> Result<Vec<Value>> {
    thread::Machine::new(function, options, out)?.with_arguments(
        function,
        arguments,
        |machine, lanes| machine.run_host(function, lanes, device),
    )
}

/// Appends to `out` what a `gpu.printf` with this `format` prints. Each argument is a type and its bits.
pub fn printf(
    format: &[u8],
    arguments: &[(spv_ir::Type, u64)],
    out: &mut Vec<u8>,
) -> std::result::Result<(), String> {
    let described = |&(ty, bits): &(spv_ir::Type, u64)| Ok((value::Format::of(ty, 64)?, bits));
    let arguments: value::Fallible<Vec<_>> = arguments.iter().map(described).collect();
    let printed = arguments.and_then(|arguments| text::printf(format, &arguments, out));
    printed.map_err(|fault| format!("a gpu.printf {}", fault.into_message()))
}
