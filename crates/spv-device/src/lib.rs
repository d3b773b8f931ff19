//! Runs SPIR-V kernels on Vulkan and OpenCL drivers, which are loaded at run time.
//!
//! [`Device::open`] a device, compile for its [`Device::support`], [`Device::load`] a kernel, and [`Device::launch`] it
//! as often as needed. With [`Device::upload`] and [`Device::dispatch`], data stays on the device between kernels.
//! Whatever the device lacks is refused with the reason before the driver sees it.

#![warn(missing_docs)]

mod interface;
mod model;
mod opencl;
mod support;
mod vulkan;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use spv_reflect::{Api, Arguments, EntryPoint, Reflection, Value};

pub use model::{LoadedModel, Model, Progress, Returned};
pub use support::{Limits, Matrix, SubgroupSizes, Support};

/// One entry point of a binary.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    /// The binary.
    pub words: &'a [u32],
    /// What describes it.
    pub reflection: &'a Reflection,
    /// One of the reflection's entry points.
    pub entry: &'a EntryPoint,
}

/// A thing that each API has its own kind of.
enum ByApi<V, C> {
    Vulkan(V),
    OpenCl(C),
}

/// An open device.
pub struct Device {
    driver: ByApi<vulkan::Driver, opencl::Driver>,
    support: Support,
}

/// Memory on a device.
pub struct Buffer {
    raw: ByApi<vulkan::Buffer, opencl::Buffer>,
    size: usize,
}

/// A kernel that a device has compiled.
pub struct Program {
    raw: ByApi<vulkan::Pipeline, opencl::Program>,
    /// Its one entry point is the kernel's.
    reflection: Reflection,
}

impl Program {
    /// Describes the kernel.
    pub fn entry(&self) -> &EntryPoint {
        &self.reflection.entry_points[0]
    }
}

/// Describes each device of `api`, the most capable first. Without any, the error says what to install.
pub fn list_devices(api: Api) -> Result<Vec<String>> {
    match api {
        Api::Vulkan => vulkan::list(),
        Api::OpenCl => opencl::list(),
    }
}

/// Sets what a driver needs in the environment to compute right. Call it before any device is opened.
///
/// pocl 7.0 and 7.1 repeat a load after a barrier instead of keeping its value, unless they are told not to.
///
/// # Safety
/// As for [`std::env::set_var`]: no other thread may be using the environment.
pub unsafe fn prepare_environment() {
    // SAFETY: the caller's promise.
    unsafe { std::env::set_var("POCL_PREGION_VALUE_REMAT", "0") }
}

fn pick<T>(api: Api, devices: Vec<T>, index: usize) -> Result<T> {
    let count = devices.len();
    devices.into_iter().nth(index).with_context(|| {
        format!("there is no {api} device {index}; found {count}, numbered from 0")
    })
}

/// The bytes that the kernel ABI gives a buffer of `size` bytes.
fn padded(size: usize) -> usize {
    size.max(1).next_multiple_of(4)
}

const FOREIGN: &str = "a buffer or a program belongs to another device";

impl Device {
    /// Opens the device at `index` in [`list_devices`], with all the features of its [`Support`] enabled.
    pub fn open(api: Api, index: usize) -> Result<Self> {
        Ok(match api {
            Api::Vulkan => {
                let (driver, support) = vulkan::Driver::open(index)?;
                let driver = ByApi::Vulkan(driver);
                Device { driver, support }
            }
            Api::OpenCl => {
                let (driver, support) = opencl::Driver::open(index)?;
                let driver = ByApi::OpenCl(driver);
                Device { driver, support }
            }
        })
    }

    /// What the device can run.
    pub fn support(&self) -> &Support {
        &self.support
    }

    /// A buffer of `size` zeros.
    pub fn allocate(&mut self, size: usize) -> Result<Buffer> {
        self.create_buffer(size, &[])
    }

    /// A buffer that holds `bytes`.
    pub fn upload(&mut self, bytes: &[u8]) -> Result<Buffer> {
        self.create_buffer(bytes.len(), bytes)
    }

    fn create_buffer(&mut self, size: usize, start: &[u8]) -> Result<Buffer> {
        self.support.check_buffer(size)?;
        let raw = match &mut self.driver {
            ByApi::Vulkan(driver) => driver.create_buffer(padded(size), start).map(ByApi::Vulkan),
            ByApi::OpenCl(driver) => driver.create_buffer(padded(size), start).map(ByApi::OpenCl),
        };
        let raw =
            raw.with_context(|| format!("cannot allocate {size} bytes on {}", self.support.name))?;
        Ok(Buffer { raw, size })
    }

    /// What `buffer` holds.
    pub fn download(&mut self, buffer: &Buffer) -> Result<Vec<u8>> {
        let mut bytes = vec![0; buffer.size];
        self.read(buffer, &mut bytes)?;
        Ok(bytes)
    }

    /// Fills `bytes`, which are no more than `buffer` has.
    fn read(&mut self, buffer: &Buffer, bytes: &mut [u8]) -> Result<()> {
        match (&mut self.driver, &buffer.raw) {
            _ if bytes.is_empty() => Ok(()),
            (ByApi::Vulkan(driver), ByApi::Vulkan(raw)) => driver.read(raw, bytes),
            (ByApi::OpenCl(driver), ByApi::OpenCl(raw)) => driver.read(raw, bytes),
            _ => bail!(FOREIGN),
        }
    }

    /// Has the driver compile `kernel`, if its reflection describes it and the device has all that it needs.
    ///
    /// # Safety
    /// The words must be valid SPIR-V. Drivers do not check that, and may crash otherwise.
    pub unsafe fn load(&mut self, kernel: Kernel) -> Result<Program> {
        let reflection = Reflection {
            entry_points: Vec::new(),
            plans: Vec::new(),
            ..kernel.reflection.clone()
        };
        // SAFETY: the caller's promise.
        Ok(unsafe { self.load_each(&[kernel], &reflection) }?.remove(0))
    }

    /// As [`Self::load`], for some kernels of one binary. `common` is its reflection without entry points and plans.
    unsafe fn load_each(
        &mut self,
        kernels: &[Kernel],
        common: &Reflection,
    ) -> Result<Vec<Program>> {
        let Some(&first) = kernels.first() else {
            return Ok(Vec::new());
        };
        for &kernel in kernels {
            self.support
                .check_kernel(kernel)
                .with_context(|| self.refusal(kernel.entry))?;
        }
        let needs = interface::check_reflection(first.words, first.reflection)?;
        self.support
            .check_needs(&needs)
            .with_context(|| self.refusal(first.entry))?;
        let mut built = None;
        let mut programs = Vec::new();
        for &kernel in kernels {
            // SAFETY: the caller vouches for the words, and the checks above for all else.
            let raw = match &self.driver {
                ByApi::Vulkan(driver) => {
                    unsafe { driver.compile(kernel, &self.support) }.map(ByApi::Vulkan)
                }
                ByApi::OpenCl(driver) => {
                    unsafe { driver.compile(kernel, &mut built) }.map(ByApi::OpenCl)
                }
            };
            let entry_points = vec![kernel.entry.clone()];
            programs.push(Program {
                raw: raw.with_context(|| self.refusal(kernel.entry))?,
                reflection: Reflection {
                    entry_points,
                    ..common.clone()
                },
            });
        }
        Ok(programs)
    }

    fn refusal(&self, entry: &EntryPoint) -> String {
        format!("{} cannot run kernel '{}'", self.support.name, entry.name)
    }

    /// Runs `grid` blocks of `program`, and waits for them. The memrefs among `values` view `buffers`.
    /// The kernel's place in a large grid is added to them here.
    /// Returns the kernel's own time, if the device can measure it.
    ///
    /// # Safety
    /// The kernel must stay within its memory. On a driver that computes on the CPU, that is this process's memory.
    pub unsafe fn dispatch(
        &mut self,
        program: &Program,
        grid: [u32; 3],
        values: &[Value],
        buffers: &[&Buffer],
    ) -> Result<Option<Duration>> {
        let entry = program.entry();
        self.support
            .check_grid(entry, grid)
            .with_context(|| self.refusal(entry))?;
        if !entry.allows_large_grids() {
            // SAFETY: the caller's promise.
            return unsafe { self.dispatch_once(program, grid, values, buffers) };
        }
        let most = self.support.limits.grid;
        let [xs, ys, zs] =
            [0, 1, 2].map(|axis| (0..grid[axis]).step_by(most[axis].max(1) as usize));
        let mut total = Some(Duration::ZERO);
        for z in zs {
            for first in ys.clone().flat_map(|y| xs.clone().map(move |x| [x, y, z])) {
                let part = [0, 1, 2].map(|axis| most[axis].min(grid[axis] - first[axis]));
                let place = [first, grid].map(|ids| Value::Scalar(ids.map(u64::from).to_vec()));
                // SAFETY: the caller's promise.
                let time = unsafe {
                    self.dispatch_once(program, part, &[values, &place].concat(), buffers)
                }?;
                total = total.zip(time).map(|(total, time)| total + time);
            }
        }
        Ok(total)
    }

    /// As [`Self::dispatch`], for a grid within the device's limits and with all the kernel's arguments.
    unsafe fn dispatch_once(
        &mut self,
        program: &Program,
        grid: [u32; 3],
        values: &[Value],
        buffers: &[&Buffer],
    ) -> Result<Option<Duration>> {
        let entry = program.entry();
        let sizes = Vec::from_iter(buffers.iter().map(|buffer| buffer.size));
        let packed = program.reflection.pack_values(entry, values, &sizes)?;
        if grid.contains(&0) {
            return Ok(Some(Duration::ZERO));
        }
        let raw_buffers = buffers.iter().map(|buffer| &buffer.raw);
        let time = match (&mut self.driver, &program.raw) {
            (ByApi::Vulkan(driver), ByApi::Vulkan(pipeline)) => {
                let buffers = raw_buffers.map(ByApi::vulkan).collect::<Result<Vec<_>>>()?;
                // SAFETY: the caller's promise, with arguments that fit the reflection.
                unsafe { driver.dispatch(pipeline, grid, packed, &buffers) }
            }
            (ByApi::OpenCl(driver), ByApi::OpenCl(program)) => {
                let buffers = raw_buffers.map(ByApi::opencl).collect::<Result<Vec<_>>>()?;
                // SAFETY: as above.
                unsafe { driver.dispatch(program, grid, packed, &buffers) }
            }
            _ => bail!(FOREIGN),
        };
        time.with_context(|| format!("kernel '{}' failed on {}", entry.name, self.support.name))
    }

    /// Uploads the memories of `arguments`, dispatches `program`, and updates them.
    ///
    /// # Safety
    /// As for [`Self::dispatch`].
    pub unsafe fn launch(
        &mut self,
        program: &Program,
        grid: [u32; 3],
        arguments: &mut Arguments,
    ) -> Result<Option<Duration>> {
        let uploaded = arguments.memories.iter().map(|memory| self.upload(memory));
        let buffers = uploaded.collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's promise.
        let time =
            unsafe { self.dispatch(program, grid, &arguments.values, &Vec::from_iter(&buffers)) }?;
        for (buffer, memory) in buffers.iter().zip(&mut arguments.memories) {
            self.read(buffer, memory)?;
        }
        Ok(time)
    }
}

impl<V, C> ByApi<V, C> {
    fn vulkan(&self) -> Result<&V> {
        match self {
            Self::Vulkan(it) => Ok(it),
            Self::OpenCl(_) => bail!(FOREIGN),
        }
    }

    fn opencl(&self) -> Result<&C> {
        match self {
            Self::OpenCl(it) => Ok(it),
            Self::Vulkan(_) => bail!(FOREIGN),
        }
    }
}
