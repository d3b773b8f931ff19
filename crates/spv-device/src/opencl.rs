//! The OpenCL host.

use std::collections::BTreeSet;
use std::ptr::null;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::{Platform, get_platforms};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use spv_reflect::{Api, Parameter, Version};

use crate::{Launch, Limits, Support};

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
const OPTIONAL: &[(&str, &[&str])] = &[
    ("cl_khr_fp16", &["Float16"]),
    ("cl_khr_fp64", &["Float64"]),
    ("cles_khr_int64", &["Int64"]),
    ("cl_khr_int64_extended_atomics", &["Int64Atomics"]),
    ("cl_khr_subgroups", &["Groups"]),
    ("__opencl_c_subgroups", &["Groups"]),
    ("__opencl_c_generic_address_space", &["GenericPointer"]),
    (
        "cl_khr_subgroup_non_uniform_vote",
        &["GroupNonUniform", "GroupNonUniformVote"],
    ),
    (
        "cl_khr_subgroup_ballot",
        &["GroupNonUniform", "GroupNonUniformBallot"],
    ),
    (
        "cl_khr_subgroup_non_uniform_arithmetic",
        &["GroupNonUniform", "GroupNonUniformArithmetic"],
    ),
    (
        "cl_khr_subgroup_shuffle",
        &["GroupNonUniform", "GroupNonUniformShuffle"],
    ),
    (
        "cl_khr_subgroup_shuffle_relative",
        &["GroupNonUniform", "GroupNonUniformShuffleRelative"],
    ),
    (
        "cl_khr_subgroup_clustered_reduce",
        &["GroupNonUniform", "GroupNonUniformClustered"],
    ),
    (
        "cl_khr_extended_bit_ops",
        &["BitInstructions", "SPV_KHR_bit_instructions"],
    ),
    (
        "cl_khr_expect_assume",
        &["ExpectAssumeKHR", "SPV_KHR_expect_assume"],
    ),
    (
        "cl_khr_spirv_no_integer_wrap_decoration",
        &["SPV_KHR_no_integer_wrap_decoration"],
    ),
    (
        "__opencl_c_ext_fp32_global_atomic_add",
        &["AtomicFloat32AddEXT", "SPV_EXT_shader_atomic_float_add"],
    ),
    (
        "__opencl_c_ext_fp64_global_atomic_add",
        &["AtomicFloat64AddEXT", "SPV_EXT_shader_atomic_float_add"],
    ),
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
        subgroup_size: None,
        limits,
    })
}

/// pocl links CPU kernels with the system's linker. Without one, every call succeeds and nothing is computed.
fn check_linker(device: &Device) -> Result<()> {
    let is_pocl = Platform::new(device.platform()?).name()? == "Portable Computing Language";
    if cfg!(unix) && is_pocl && device.dev_type()? & CL_DEVICE_TYPE_GPU == 0 {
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
}

impl Driver {
    pub fn open(index: usize) -> Result<(Self, Support)> {
        let device = crate::pick(Api::OpenCl, devices()?, index)?;
        let support = support(&device)?;
        check_linker(&device)?;
        let context = Context::from_device(&device).context("cannot create an OpenCL context")?;
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)
            .context("cannot create a queue")?;
        Ok((Driver { queue, context }, support))
    }

    fn build(&self, kernel: crate::Kernel) -> Result<Kernel> {
        let device = self.context.default_device();
        let bytes: Vec<u8> = kernel
            .words
            .iter()
            .flat_map(|word| word.to_ne_bytes())
            .collect();
        let mut program = Program::create_from_il(&self.context, &bytes)
            .context("the driver refuses the binary")?;
        if let Err(error) = program.build(&[device], "") {
            bail!(
                "the driver cannot build the binary ({error}): {}",
                program.get_build_log(device)?.trim()
            );
        }
        Kernel::create(&program, &kernel.entry.name).context("the driver does not find the kernel")
    }

    pub fn launch(&self, launch: Launch) -> Result<Option<Duration>> {
        let Launch {
            kernel: source,
            grid,
            packed,
            memories,
        } = launch;
        let kernel = self.build(source)?;
        let expected = kernel.num_args()? as usize;
        let given = packed.parameters.len();
        ensure!(
            expected == given,
            "it has {expected} parameters, but its reflection lists {given}"
        );
        let local = source.entry.block_size.map(|size| size as usize);
        let threads = local.iter().product::<usize>();
        let most = kernel.get_work_group_size(self.context.default_device())?;
        ensure!(
            threads <= most,
            "its block has {threads} threads, and the device's limit for this kernel is {most}"
        );
        let global: [usize; 3] =
            std::array::from_fn(|axis| local[axis].saturating_mul(grid[axis] as usize));

        let mut buffers = Vec::with_capacity(memories.len());
        for memory in memories.iter_mut() {
            let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
            // SAFETY: the driver copies `memory`, whose length it is given, before it returns.
            let buffer = unsafe {
                Buffer::<u8>::create(
                    &self.context,
                    flags,
                    memory.len(),
                    memory.as_mut_ptr().cast(),
                )
            };
            buffers
                .push(buffer.with_context(|| format!("cannot allocate {} bytes", memory.len()))?);
        }
        for (&index, &parameter) in &packed.parameters {
            // SAFETY: the reflection gives the parameter's kind, and the driver checks its size.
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
        for (buffer, memory) in buffers.iter().zip(memories) {
            // SAFETY: the buffer is as long as `memory`, and the read ends before the call returns.
            unsafe {
                self.queue
                    .enqueue_read_buffer(buffer, CL_BLOCKING, 0, memory, &[])
            }?;
        }
        let times = event
            .profiling_command_start()
            .ok()
            .zip(event.profiling_command_end().ok());
        Ok(times.map(|(start, end)| Duration::from_nanos(end.saturating_sub(start))))
    }
}
