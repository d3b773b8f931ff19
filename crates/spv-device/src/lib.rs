//! Runs SPIR-V kernels on Vulkan and OpenCL drivers, which are loaded at run time.
//!
//! [`Device::open`] a device, compile for its [`Device::support`], and [`Device::launch`] as often as needed.
//! Whatever the device lacks is refused with the reason before the driver sees it.

mod opencl;
mod support;
mod vulkan;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use spv_reflect::{Api, Arguments, EntryPoint, Packed, Reflection};

pub use support::{Limits, Support};

/// One entry point of a binary.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    /// Valid SPIR-V that agrees with `reflection`. Drivers do not check that, and may crash otherwise.
    pub words: &'a [u32],
    pub reflection: &'a Reflection,
    pub entry: &'a EntryPoint,
}

/// A launch that has passed every check. Each memory's length is a nonzero multiple of 4.
struct Launch<'a> {
    kernel: Kernel<'a>,
    grid: [u32; 3],
    packed: Packed,
    memories: &'a mut [Vec<u8>],
}

enum Driver {
    Vulkan(Box<vulkan::Driver>),
    OpenCl(opencl::Driver),
}

pub struct Device {
    driver: Driver,
    support: Support,
}

/// Describes each device of `api`, the most capable first. Without any, the error says what to install.
pub fn list_devices(api: Api) -> Result<Vec<String>> {
    match api {
        Api::Vulkan => vulkan::list(),
        Api::OpenCl => opencl::list(),
    }
}

fn pick<T>(api: Api, devices: Vec<T>, index: usize) -> Result<T> {
    let count = devices.len();
    devices.into_iter().nth(index).with_context(|| {
        format!("there is no {api} device {index}; found {count}, numbered from 0")
    })
}

impl Device {
    /// Opens the device at `index` in [`list_devices`], with all the features of its [`Support`] enabled.
    pub fn open(api: Api, index: usize) -> Result<Self> {
        match api {
            Api::Vulkan => vulkan::Driver::open(index).map(|(driver, support)| Device {
                driver: Driver::Vulkan(Box::new(driver)),
                support,
            }),
            Api::OpenCl => opencl::Driver::open(index).map(|(driver, support)| Device {
                driver: Driver::OpenCl(driver),
                support,
            }),
        }
    }

    pub fn support(&self) -> &Support {
        &self.support
    }

    /// Runs `grid` blocks of `kernel`, and updates the memories of `arguments`.
    /// Returns the kernel's own time, if the device can measure it.
    pub fn launch(
        &mut self,
        kernel: Kernel,
        grid: [u32; 3],
        arguments: &mut Arguments,
    ) -> Result<Option<Duration>> {
        let refusal = || {
            format!(
                "{} cannot run kernel '{}'",
                self.support.name, kernel.entry.name
            )
        };
        self.support
            .check(kernel, grid, arguments)
            .with_context(refusal)?;
        check_binary(kernel)?;
        let packed = kernel.reflection.pack(kernel.entry, arguments)?;
        if grid.contains(&0) {
            return Ok(Some(Duration::ZERO));
        }

        let memories = &mut arguments.memories[..];
        let lengths: Vec<_> = memories.iter().map(Vec::len).collect();
        for memory in memories.iter_mut() {
            memory.resize(padded(memory.len()), 0);
        }
        let launch = Launch {
            kernel,
            grid,
            packed,
            memories,
        };
        let time = match &self.driver {
            Driver::Vulkan(driver) => driver.launch(launch),
            Driver::OpenCl(driver) => driver.launch(launch),
        };
        for (memory, length) in arguments.memories.iter_mut().zip(lengths) {
            memory.truncate(length);
        }
        time.with_context(|| {
            format!(
                "kernel '{}' failed on {}",
                kernel.entry.name, self.support.name
            )
        })
    }
}

/// The bytes that the kernel ABI gives a buffer of `length` bytes.
fn padded(length: usize) -> usize {
    length.max(1).next_multiple_of(4)
}

/// Catches the commonest mix-ups that crash drivers: a cut-off binary, and a reflection of some other binary.
fn check_binary(kernel: Kernel) -> Result<()> {
    const MAGIC: u32 = 0x0723_0203;
    const OP_ENTRY_POINT: u32 = 15;
    const OP_FUNCTION_END: u32 = 56;
    const MODEL_GL_COMPUTE: u32 = 5;
    const MODEL_KERNEL: u32 = 6;

    let Some(([MAGIC, ..], mut rest)) = kernel.words.split_first_chunk::<5>() else {
        bail!("the binary is not SPIR-V");
    };
    let api = kernel.reflection.api;
    let model = if api == Api::Vulkan {
        MODEL_GL_COMPUTE
    } else {
        MODEL_KERNEL
    };
    let mut found = false;
    let mut has_function = false;
    while let Some(first) = rest.first() {
        let Some(([_, operands @ ..], tail)) = rest.split_at_checked((first >> 16) as usize) else {
            bail!(
                "the binary is damaged at word {}",
                kernel.words.len() - rest.len()
            );
        };
        if let (OP_ENTRY_POINT, [its_model, _, name @ ..]) = (first & 0xffff, operands) {
            let name = name
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .take_while(|&byte| byte != 0);
            found |= *its_model == model && name.eq(kernel.entry.name.bytes());
        }
        has_function |= first & 0xffff == OP_FUNCTION_END;
        rest = tail;
    }
    if !(found && has_function) {
        bail!(
            "the binary has no {api} kernel '{}', which its reflection names",
            kernel.entry.name
        );
    }
    Ok(())
}
