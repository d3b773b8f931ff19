//! Choosing a device, compiling for it, and running kernels on it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use spv_device::{Device, Kernel, LoadedModel, Program, Support};
use spv_driver::Target;
use spv_reflect::{Api, Arguments, Version};

use crate::host::Job;
use crate::messages::with_messages;
use crate::{DeviceOptions, Work};

/// The APIs that have devices.
pub const APIS: [Api; 2] = [Api::Vulkan, Api::OpenCl];

const NEWEST_VULKAN: Version = Version(1, 4);

/// A device that runners take turns on.
pub type SharedDevice = Arc<Mutex<Device>>;

/// Where kernels run. It reads and displays as `cpu`, `vulkan` or `opencl:1`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum DeviceChoice {
    /// The CPU reference.
    #[default]
    Cpu,
    /// A device by its position in its API's list.
    Driver(Api, usize),
}

pub(crate) fn api_name(api: Api) -> String {
    api.to_string().to_lowercase()
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Cpu => f.write_str("cpu"),
            Self::Driver(api, index) => write!(f, "{}:{index}", api_name(api)),
        }
    }
}

impl FromStr for DeviceChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "cpu" {
            return Ok(Self::Cpu);
        }
        let (name, index) = text.split_once(':').unwrap_or((text, "0"));
        let api = APIS.into_iter().find(|&api| api_name(api) == name);
        let api = api.ok_or("expected cpu, vulkan or opencl")?;
        let index = index.parse().ok();
        let index = index.ok_or("expected a device's number after ':'")?;
        Ok(Self::Driver(api, index))
    }
}

/// The target with all that a device offers to kernels of this block size.
pub fn device_target(support: &Support, block: [u32; 3]) -> Target {
    let is_recent = support.api_version >= Version(2, 0) && support.spirv_version >= Version(1, 2);
    let name = match support.api {
        Api::Vulkan => format!("vulkan{}", support.api_version.min(NEWEST_VULKAN)),
        Api::OpenCl if is_recent => "opencl2.2".into(),
        Api::OpenCl => "opencl1.2".into(),
    };
    // A device has matrices of a few shapes only, and their emulation takes any.
    let is_usable = |name: &&str| Target::is_feature(name) && *name != "CooperativeMatrixKHR";
    let features = support.names().filter(is_usable);
    Target {
        name,
        features: features.map(|name| format!("+{name}")).collect(),
        block: Some(block),
        device_subgroup_sizes: Some(support.subgroup_sizes(block)),
        ..Target::default()
    }
}

/// Which kernel a device has compiled, and for what launches.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct KernelKey {
    pub name: String,
    pub block: [u32; 3],
    /// Whether the grid takes several dispatches.
    pub is_large: bool,
}

pub(crate) struct LoadedKernel {
    pub program: Program,
    pub keeps_subnormals: bool,
}

/// What one device has compiled of one program, with one set of options.
#[derive(Default)]
pub(crate) struct Loaded {
    pub kernels: HashMap<KernelKey, LoadedKernel>,
    /// By the function's name. `None` is a function that gets no launch plan.
    pub models: HashMap<String, Option<LoadedModel>>,
}

#[derive(Default)]
pub(crate) struct Sessions(HashMap<DeviceOptions, (Loaded, SharedDevice)>);

impl Sessions {
    /// The device of `job`, once it is free, and what it has compiled so far. `None` is the CPU.
    pub fn resume<'a>(&'a mut self, job: Job<'a>) -> Result<Option<(Session<'a>, &'a mut Loaded)>> {
        let DeviceChoice::Driver(api, index) = job.options.on.device else {
            return Ok(None);
        };
        let (loaded, device) = match self.0.entry(job.options.on.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert((Loaded::default(), job.host.open(api, index)?)),
        };
        // Every submission is waited for, so a panic leaves no work on the device.
        let device = device.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Some((Session { device, job }, loaded)))
    }
}

/// One run's turn on a device.
pub(crate) struct Session<'a> {
    pub device: MutexGuard<'a, Device>,
    pub job: Job<'a>,
}

impl Session<'_> {
    pub fn index_width(&self) -> u32 {
        self.device.support().index_width
    }

    /// All that the device offers, changed by the options.
    pub fn target(&self, block: [u32; 3]) -> Target {
        let options = &self.job.options.on;
        let mut target = device_target(self.device.support(), block);
        if let Some(name) = &options.target {
            target.name = name.clone();
            target.features.retain(|feature| feature == "+Physical32");
        }
        target.features.extend_from_slice(&options.features);
        target.fast_math = options.fast_math;
        target.subgroup_size = options.subgroup_size;
        if let Some(size) = options.subgroup_size
            && let Some(offered) = &mut target.device_subgroup_sizes
        {
            *offered = size.max(*offered.start())..=size.min(*offered.end());
        }
        target
    }

    /// Has the driver compile `kernel`.
    pub fn load(&mut self, kernel: Kernel) -> Result<LoadedKernel> {
        let what = format!("compiling kernel '{}'", kernel.entry.name);
        let _watch = self.job.host.watch(Work::Compiling, &what);
        let keeping = spv_reflect::vulkan::FloatControl::DenormPreserve.feature(32);
        Ok(LoadedKernel {
            // SAFETY: the binary is ours, or the one that the user asked to have run.
            program: unsafe { self.device.load(kernel) }?,
            keeps_subnormals: kernel.reflection.features.contains(&keeping),
        })
    }

    /// Runs `program`, and updates the memories of `arguments`. Returns its time, if the device measures that.
    pub fn launch(
        &mut self,
        program: &Program,
        grid: [u32; 3],
        arguments: &mut Arguments,
    ) -> Result<Option<Duration>> {
        let host = self.job.host;
        let what = format!("kernel '{}'", program.entry().name);
        with_messages(program.entry(), arguments, host, |arguments| {
            let _watch = host.watch(Work::OnDevice, &what);
            // SAFETY: the user asked to have this kernel run; `Options::check` shows first that it stays in bounds.
            unsafe { self.device.launch(program, grid, arguments) }
        })
    }
}
