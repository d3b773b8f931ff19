//! The Vulkan host: finding and opening a device, and submitting commands to it.

mod buffer;
mod features;
mod lavapipe;
mod matrices;
mod pipeline;
mod properties;

use std::ffi::CStr;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use ash::{khr, vk};
use spv_reflect::{Api, Version};

use crate::Support;
pub use buffer::Buffer;
pub use pipeline::Pipeline;

const INSTALL: &str =
    "install your GPU's Vulkan driver, or lavapipe for the CPU (Debian: mesa-vulkan-drivers)";

/// The newest version whose rules this host follows.
const NEWEST: u32 = vk::make_api_version(0, 1, 4, 0);

fn version(packed: u32) -> Version {
    Version(vk::api_version_major(packed), vk::api_version_minor(packed))
}

fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions
        .iter()
        .any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

struct Instance {
    raw: ash::Instance,
    version: Version,
    /// Keeps the loader's library open.
    entry: ash::Entry,
}

/// A device that can compute.
struct Adapter {
    raw: vk::PhysicalDevice,
    properties: vk::PhysicalDeviceProperties,
    /// The version that both the device and the instance have.
    version: Version,
    queue_family: u32,
    /// Zero if the queue has no clock.
    timestamp_bits: u32,
}

impl Adapter {
    fn name(&self) -> String {
        self.properties
            .device_name_as_c_str()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    fn spirv_version(&self) -> Version {
        match self.version {
            Version(1, 0) => Version(1, 0),
            Version(1, 1) => Version(1, 3),
            Version(1, 2) => Version(1, 5),
            _ => Version(1, 6),
        }
    }
}

impl Instance {
    fn new() -> Result<Self> {
        // SAFETY: the system's loader is trusted, and `Instance` keeps it open while its functions are in use.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| {
            anyhow!(
                "the Vulkan loader was not found: install it (Debian: libvulkan1); then {INSTALL}"
            )
        })?;
        // SAFETY: a query without arguments.
        let api_version = unsafe { entry.try_enumerate_instance_version() }?
            .unwrap_or(vk::API_VERSION_1_0)
            .min(NEWEST);
        let application = vk::ApplicationInfo::default()
            .application_name(c"spv-run")
            .api_version(api_version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // The loader hides drivers that lie on another API, such as MoltenVK, unless it is asked for them.
        // Their devices need the second extension.
        // SAFETY: a query without arguments.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let portability = khr::portability_enumeration::NAME;
        let wanted = [portability, khr::get_physical_device_properties2::NAME];
        let enabled = wanted.into_iter().filter(|name| lists(&offered, name));
        let enabled = Vec::from_iter(enabled.map(CStr::as_ptr));
        info = info.enabled_extension_names(&enabled);
        if lists(&offered, portability) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        // SAFETY: `info` borrows all that it points to.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => {
                anyhow!("no Vulkan driver was found: {INSTALL}")
            }
            error => anyhow!("cannot start Vulkan: {error}"),
        })?;
        Ok(Instance {
            raw,
            version: version(api_version),
            entry,
        })
    }

    fn adapter(&self, raw: vk::PhysicalDevice) -> Option<Adapter> {
        // SAFETY: `raw` belongs to this instance.
        let properties = unsafe { self.raw.get_physical_device_properties(raw) };
        // SAFETY: as above.
        let families = unsafe { self.raw.get_physical_device_queue_family_properties(raw) };
        let (queue_family, family) = (0..)
            .zip(families)
            .find(|(_, it)| it.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
        let version = version(properties.api_version).min(self.version);
        Some(Adapter {
            raw,
            properties,
            version,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
        })
    }

    fn adapters(&self) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is alive. The loader reports an error when no driver has a device.
        let devices = unsafe { self.raw.enumerate_physical_devices() }.unwrap_or_default();
        let mut adapters: Vec<_> = devices
            .into_iter()
            .filter_map(|raw| self.adapter(raw))
            .collect();
        ensure!(
            !adapters.is_empty(),
            "no Vulkan device was found: {INSTALL}"
        );
        adapters.sort_by_key(|adapter| match adapter.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::CPU => 2,
            _ => 1,
        });
        Ok(adapters)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a `Gpu` destroys its device before its fields are dropped.
        unsafe { self.raw.destroy_instance(None) }
    }
}

pub fn list() -> Result<Vec<String>> {
    let describe = |it: &Adapter| {
        format!(
            "{} (Vulkan {}, SPIR-V {})",
            it.name(),
            it.version,
            it.spirv_version()
        )
    };
    Ok(Instance::new()?.adapters()?.iter().map(describe).collect())
}

/// A logical device, which lives as long as any object that was made on it.
struct Gpu {
    device: ash::Device,
    memory: vk::PhysicalDeviceMemoryProperties,
    adapter: Adapter,
    _instance: Instance,
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each object of the device holds on to it, so none is left.
        unsafe { self.device.destroy_device(None) }
    }
}

/// A device with its one queue.
pub struct Driver {
    gpu: Arc<Gpu>,
    queue: vk::Queue,
    command_pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    /// Two timestamps.
    clock: vk::QueryPool,
}

impl Driver {
    pub fn open(index: usize) -> Result<(Self, Support)> {
        let instance = Instance::new()?;
        let adapter = crate::pick(Api::Vulkan, instance.adapters()?, index)?;
        let (device, mut support) = features::create_device(&instance.raw, &adapter)
            .with_context(|| format!("cannot open {}", adapter.name()))?;
        if support.capabilities.contains("CooperativeMatrixKHR") {
            matrices::add(&instance, &adapter, &mut support)?;
        }
        let family = adapter.queue_family;
        // SAFETY: the device was created on this adapter, with one queue of this family.
        unsafe {
            let mut driver = Driver {
                queue: device.get_device_queue(family, 0),
                gpu: Arc::new(Gpu {
                    device,
                    memory: instance
                        .raw
                        .get_physical_device_memory_properties(adapter.raw),
                    adapter,
                    _instance: instance,
                }),
                command_pool: vk::CommandPool::null(),
                commands: vk::CommandBuffer::null(),
                clock: vk::QueryPool::null(),
            };
            let device = &driver.gpu.device;
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(family);
            driver.command_pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(driver.command_pool)
                .command_buffer_count(1);
            driver.commands = device.allocate_command_buffers(&info)?[0];
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2);
            driver.clock = device.create_query_pool(&info, None)?;
            Ok((driver, support))
        }
    }

    /// Runs the commands that `record` adds, and waits until the host and all later commands see their writes.
    fn submit(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let device = &self.gpu.device;
        let commands = [self.commands];
        let writes = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        let work = Stage::TRANSFER | Stage::COMPUTE_SHADER;
        let submission = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the queue is idle, and `&mut self` keeps it and the command buffer from other threads.
        unsafe {
            device.begin_command_buffer(self.commands, &Default::default())?;
            record(device, self.commands);
            let flags = Default::default();
            device.cmd_pipeline_barrier(
                self.commands,
                work,
                work | Stage::HOST,
                flags,
                &[writes],
                &[],
                &[],
            );
            device.end_command_buffer(self.commands)?;
            device.queue_submit(self.queue, &[submission], vk::Fence::null())?;
            Ok(device.queue_wait_idle(self.queue)?)
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: every submission is waited for, and destroying a null handle does nothing.
        unsafe {
            self.gpu.device.destroy_query_pool(self.clock, None);
            self.gpu
                .device
                .destroy_command_pool(self.command_pool, None);
        }
    }
}
