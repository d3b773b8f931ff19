//! The OpenCL host.

use std::collections::BTreeSet;
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use cl3::program::{CL_PROGRAM_BUILD_LOG, build_program, get_program_build_info, release_program};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::kernel::Kernel;
use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::{Platform, get_platforms};
use opencl3::types::{CL_BLOCKING, cl_context, cl_int, cl_program};
use spv_reflect::{Api, Packed, Parameter, Version};

use crate::{Limits, Support};

pub type Buffer = opencl3::memory::Buffer<u8>;

const INSTALL: &str = "install your GPU's OpenCL driver, or pocl 7 for the CPU (conda-forge's pocl-cpu, with \
                       OCL_ICD_VENDORS set to its etc/OpenCL/vendors)";

/// What the OpenCL environment specification grants every device that reads SPIR-V.
const BASE_CAPABILITIES: &[&str] = &[
    "Addresses",
    "Float16Buffer",
    "Int8",
    "Int16",
    "Kernel",
    "Linkage",
    "Vector16",
];

/// An OpenCL extension or feature, and the SPIR-V capabilities and extensions that it brings.
#[rustfmt::skip]
const OPTIONAL: &[(&str, &[&str])] = &[
    ("cl_khr_fp16", &["Float16"]),
    ("cl_khr_fp64", &["Float64"]),
    ("cles_khr_int64", &["Int64"]),
    ("cl_khr_int64_extended_atomics", &["Int64Atomics"]),
    ("cl_khr_subgroups", &["Groups"]),
    ("__opencl_c_subgroups", &["Groups"]),
    ("__opencl_c_generic_address_space", &["GenericPointer"]),
    ("cl_khr_subgroup_non_uniform_vote", &["GroupNonUniform", "GroupNonUniformVote"]),
    ("cl_khr_subgroup_ballot", &["GroupNonUniform", "GroupNonUniformBallot"]),
    ("cl_khr_subgroup_non_uniform_arithmetic", &["GroupNonUniform", "GroupNonUniformArithmetic"]),
    ("cl_khr_subgroup_shuffle", &["GroupNonUniform", "GroupNonUniformShuffle"]),
    ("cl_khr_subgroup_shuffle_relative", &["GroupNonUniform", "GroupNonUniformShuffleRelative"]),
    ("cl_khr_subgroup_clustered_reduce", &["GroupNonUniform", "GroupNonUniformClustered"]),
    ("cl_khr_extended_bit_ops", &["BitInstructions", "SPV_KHR_bit_instructions"]),
    ("cl_khr_expect_assume", &["ExpectAssumeKHR", "SPV_KHR_expect_assume"]),
    ("cl_khr_spirv_no_integer_wrap_decoration", &["SPV_KHR_no_integer_wrap_decoration"]),
    ("__opencl_c_ext_fp32_global_atomic_add", &["AtomicFloat32AddEXT", "SPV_EXT_shader_atomic_float_add"]),
    ("__opencl_c_ext_fp64_global_atomic_add", &["AtomicFloat64AddEXT", "SPV_EXT_shader_atomic_float_add"]),
];

/// The newest version in a list such as `SPIR-V_1.0 SPIR-V_1.4`.
fn spirv_version(device: &Device) -> Option<Version> {
    device
        .il_version()
        .ok()?
        .split_whitespace()
        .filter_map(|name| name.strip_prefix("SPIR-V_")?.parse().ok())
        .max()
}

/// Reads the version from `OpenCL 3.0 <the vendor's words>`.
fn api_version(device: &Device) -> Result<Version> {
    Ok(device
        .version()?
        .split_whitespace()
        .nth(1)
        .unwrap_or_default()
        .parse()?)
}

fn devices() -> Result<Vec<Device>> {
    let platforms = match get_platforms() {
        Err(error) if error.0 == DLOPEN_RUNTIME_LOAD_FAILED => {
            bail!(
                "the OpenCL loader was not found: install it (Debian: ocl-icd-libopencl1); then {INSTALL}"
            )
        }
        // The loader reports an error when it knows no platform.
        platforms => platforms.unwrap_or_default(),
    };
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let mut devices: Vec<_> = ids.map(Device::new).collect();
    ensure!(!devices.is_empty(), "no OpenCL device was found: {INSTALL}");
    let is_gpu = |device: &Device| {
        device
            .dev_type()
            .is_ok_and(|kind| kind & CL_DEVICE_TYPE_GPU != 0)
    };
    devices.sort_by_key(|device| (spirv_version(device).is_none(), !is_gpu(device)));
    Ok(devices)
}

pub fn list() -> Result<Vec<String>> {
    let describe = |device: &Device| {
        let spirv = spirv_version(device).map_or("reads no SPIR-V".into(), |version| {
            format!("SPIR-V {version}")
        });
        Ok(format!(
            "{} (OpenCL {}, {spirv})",
            device.name()?,
            api_version(device)?
        ))
    };
    devices()?.iter().map(describe).collect()
}

fn support(device: &Device) -> Result<Support> {
    let name = device.name()?;
    let spirv_version =
        spirv_version(device).with_context(|| format!("{name} reads no SPIR-V: {INSTALL}"))?;
    let api_version = api_version(device)?;

    let mut offered: BTreeSet<String> = device
        .extensions()?
        .split_whitespace()
        .map(Into::into)
        .collect();
    // Devices older than OpenCL 3.0 list no features.
    for feature in device.opencl_c_features().unwrap_or_default() {
        offered.insert(
            feature
                .name
                .iter()
                .take_while(|&&byte| byte != 0)
                .map(|&byte| char::from(byte))
                .collect(),
        );
    }
    let mut names = BASE_CAPABILITIES.to_vec();
    names.extend(
        OPTIONAL
            .iter()
            .filter(|(source, _)| offered.contains(*source))
            .flat_map(|(_, names)| *names),
    );
    if device.profile()? == "FULL_PROFILE" {
        names.push("Int64");
    }
    if api_version.0 == 2 {
        names.extend(["GenericPointer", "Groups"]);
    }
    let (extensions, capabilities) = names.into_iter().partition(|name| name.starts_with("SPV_"));

    let index_width = device.address_bits()?;
    let mut features = BTreeSet::new();
    if index_width == 32 {
        features.insert("Physical32".into());
    }

    let clamp = |size: usize| u32::try_from(size).unwrap_or(u32::MAX);
    let sizes = device.max_work_item_sizes()?;
    let limits = Limits {
        block_size: std::array::from_fn(|axis| sizes.get(axis).map_or(1, |&size| clamp(size))),
        block_threads: clamp(device.max_work_group_size()?),
        grid: [u32::MAX; 3],
        workgroup_memory: device.local_mem_size()?,
        buffer_size: device.max_mem_alloc_size()?,
    };
    Ok(Support {
        name,
        api: Api::OpenCl,
        api_version,
        spirv_version,
        capabilities,
        extensions,
        features,
        index_width,
        subgroups: None,
        matrices: Vec::new(),
        square_products: Vec::new(),
        limits,
    })
}

fn is_pocl(device: &Device) -> Result<bool> {
    Ok(Platform::new(device.platform()?).name()? == "Portable Computing Language")
}

/// pocl links CPU kernels with the system's linker. Without one, every call succeeds and nothing is computed.
fn check_linker(device: &Device) -> Result<()> {
    if cfg!(unix) && is_pocl(device)? && device.dev_type()? & CL_DEVICE_TYPE_GPU == 0 {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path).any(|folder| folder.join("ld").is_file());
        ensure!(
            found,
            "pocl computes nothing without the linker `ld` on PATH: install binutils"
        );
    }
    Ok(())
}

pub struct Driver {
    queue: CommandQueue,
    context: Context,
    device: Device,
}

pub struct Program {
    kernel: Kernel,
    block_size: [usize; 3],
}

/// A kernel keeps its program alive, so this is needed only while building.
pub struct Binary(cl_program);

impl Drop for Binary {
    fn drop(&mut self) {
        // SAFETY: this holds one reference to the program.
        let _ = unsafe { release_program(self.0) };
    }
}

impl Driver {
    pub fn open(index: usize) -> Result<(Self, Support)> {
        let device = crate::pick(Api::OpenCl, devices()?, index)?;
        let support = support(&device)?;
        check_linker(&device)?;
        let context = Context::from_device(&device).context("cannot create an OpenCL context")?;
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)
            .context("cannot create a queue")?;
        let driver = Driver {
            queue,
            context,
            device,
        };
        Ok((driver, support))
    }

    /// A buffer of `size` bytes, a nonzero multiple of 4, that holds `start` and then zeros.
    pub fn create_buffer(&mut self, size: usize, start: &[u8]) -> Result<Buffer> {
        let rest = size - start.len();
        // SAFETY: both parts lie within the buffer, and each call ends before its source does.
        unsafe {
            let mut buffer = Buffer::create(&self.context, CL_MEM_READ_WRITE, size, null_mut())?;
            if !start.is_empty() {
                self.queue
                    .enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, start, &[])?;
            }
            if rest > 0 {
                self.queue
                    .enqueue_fill_buffer(&mut buffer, &[0], start.len(), rest, &[])?
                    .wait()?;
            }
            Ok(buffer)
        }
    }

    /// Fills `bytes`, which are some and no more than `buffer` has.
    pub fn read(&mut self, buffer: &Buffer, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the read ends before the call returns.
        unsafe {
            self.queue
                .enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[])
        }?;
        Ok(())
    }

    /// Before OpenCL 2.1, SPIR-V comes only through `cl_khr_il_program`, whose function the loader does not export.
    fn create_program(&self, binary: &[u8]) -> Result<Binary> {
        type Create =
            unsafe extern "system" fn(cl_context, *const c_void, usize, *mut cl_int) -> cl_program;
        if api_version(&self.device)? >= Version(2, 1) {
            let program = cl3::program::create_program_with_il(self.context.get(), binary);
            return Ok(Binary(program.map_err(ClError)?));
        }
        let loader = cl3::load_library()
            .as_ref()
            .map_err(|error| anyhow!("{error}"))?;
        let name = c"clCreateProgramWithILKHR";
        let address =
            loader.clGetExtensionFunctionAddressForPlatform(self.device.platform()?, name.as_ptr());
        let address = address.filter(|address| !address.is_null());
        let address = address.context("the driver lacks clCreateProgramWithILKHR")?;
        let mut status = 0;
        // SAFETY: the extension gives the function this signature, and the driver copies the binary.
        let program = unsafe {
            let create = std::mem::transmute::<*mut c_void, Create>(address);
            create(
                self.context.get(),
                binary.as_ptr().cast(),
                binary.len(),
                &mut status,
            )
        };
        ensure!(status == 0, ClError(status));
        Ok(Binary(program))
    }

    fn build(&self, words: &[u32]) -> Result<Binary> {
        let device = self.device.id();
        let binary = Vec::from_iter(words.iter().flat_map(|word| word.to_ne_bytes()));
        let program = self
            .create_program(&binary)
            .context("the driver refuses the binary")?;
        // pocl's cache heeds options, but not what `prepare_environment` sets. This keeps others' builds away.
        let options = if is_pocl(&self.device)? {
            c"-DKEEPS_LOADS"
        } else {
            c""
        };
        if let Err(error) = build_program(program.0, &[device], options, None, null_mut()) {
            let log =
                get_program_build_info(program.0, device, CL_PROGRAM_BUILD_LOG).map_err(ClError)?;
            bail!(
                "the driver cannot build the binary ({}): {}",
                ClError(error),
                String::from(log).trim()
            );
        }
        Ok(program)
    }

    /// `built` keeps the binary for its other kernels.
    ///
    /// # Safety
    /// The binary must be valid, and agree with its reflection.
    pub unsafe fn compile(
        &self,
        source: crate::Kernel,
        built: &mut Option<Binary>,
    ) -> Result<Program> {
        let device = self.device.id();
        let program = match built {
            Some(program) => program,
            None => built.insert(self.build(source.words)?),
        };
        let name = CString::new(source.entry.name.as_str())?;
        let kernel = cl3::kernel::create_kernel(program.0, &name).map_err(ClError);
        let kernel = Kernel::new(kernel.context("the driver does not find the kernel")?);

        let block_size = source.entry.block_size.map(|size| size as usize);
        let threads = block_size.iter().product::<usize>();
        let most = kernel.get_work_group_size(device)?;
        ensure!(
            threads <= most,
            "its block has {threads} threads, and the device's limit for this kernel is {most}"
        );
        Ok(Program { kernel, block_size })
    }

    /// # Safety
    /// `packed` must fit the program's kernel, and that must stay within its memory.
    pub unsafe fn dispatch(
        &mut self,
        program: &Program,
        grid: [u32; 3],
        packed: Packed,
        buffers: &[&Buffer],
    ) -> Result<Option<Duration>> {
        let kernel = &program.kernel;
        for (&index, &parameter) in &packed.parameters {
            // SAFETY: the parameter is of this kind, and the driver checks its size.
            let result = unsafe {
                match parameter {
                    Parameter::Memory(memory) => kernel.set_arg(index, &buffers[memory].get()),
                    Parameter::Scalar { bits, size: 1 } => kernel.set_arg(index, &(bits as u8)),
                    Parameter::Scalar { bits, size: 2 } => kernel.set_arg(index, &(bits as u16)),
                    Parameter::Scalar { bits, size: 4 } => kernel.set_arg(index, &(bits as u32)),
                    Parameter::Scalar { bits, .. } => kernel.set_arg(index, &bits),
                }
            };
            result.map_err(|error| {
                anyhow!("parameter {index} does not match the reflection: {error}")
            })?;
        }

        let local = program.block_size;
        let global = [0, 1, 2].map(|axis| local[axis].saturating_mul(grid[axis] as usize));
        // SAFETY: both sizes have three dimensions, and every parameter is set.
        let event = unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                3,
                null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        };
        let event = event.context("the driver refuses the launch")?;
        event.wait()?;
        let start = event.profiling_command_start().ok();
        let end = event.profiling_command_end().ok();
        Ok(start
            .zip(end)
            .map(|(start, end)| Duration::from_nanos(end.saturating_sub(start))))
    }
}
