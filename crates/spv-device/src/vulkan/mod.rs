//! The Vulkan host: finding and opening a device.

mod features;
mod launch;

use anyhow::{Context, Result, anyhow, ensure};
use ash::vk;
use spv_reflect::{Api, Version};

use crate::Support;

const INSTALL: &str =
    "install your GPU's Vulkan driver, or lavapipe for the CPU (Debian: mesa-vulkan-drivers)";

/// The newest version whose rules this host follows.
const NEWEST: u32 = vk::make_api_version(0, 1, 4, 0);

fn version(packed: u32) -> Version {
    Version(vk::api_version_major(packed), vk::api_version_minor(packed))
}

struct Instance {
    raw: ash::Instance,
    version: Version,
    /// Keeps the loader's library open.
    _entry: ash::Entry,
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
        let info = vk::InstanceCreateInfo::default().application_info(&application);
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
            _entry: entry,
        })
    }

    fn adapter(&self, raw: vk::PhysicalDevice) -> Option<Adapter> {
        // SAFETY: `raw` belongs to this instance.
        let (properties, families) = unsafe {
            (
                self.raw.get_physical_device_properties(raw),
                self.raw.get_physical_device_queue_family_properties(raw),
            )
        };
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
        // SAFETY: a `Driver` destroys its device before its fields are dropped.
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

pub struct Driver {
    device: ash::Device,
    queue: vk::Queue,
    memory: vk::PhysicalDeviceMemoryProperties,
    adapter: Adapter,
    _instance: Instance,
}

impl Driver {
    pub fn open(index: usize) -> Result<(Self, Support)> {
        let instance = Instance::new()?;
        let adapter = crate::pick(Api::Vulkan, instance.adapters()?, index)?;
        let (device, support) = features::create_device(&instance.raw, &adapter)
            .with_context(|| format!("cannot open {}", adapter.name()))?;
        // SAFETY: the device was created on this adapter, with one queue of this family.
        let (queue, memory) = unsafe {
            (
                device.get_device_queue(adapter.queue_family, 0),
                instance
                    .raw
                    .get_physical_device_memory_properties(adapter.raw),
            )
        };
        Ok((
            Driver {
                device,
                queue,
                memory,
                adapter,
                _instance: instance,
            },
            support,
        ))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: each launch waits for its work and destroys its objects.
        unsafe { self.device.destroy_device(None) }
    }
}
