//! What to run, where and how. Each option means what the flag of its name means to spv-run.

use spv_ir::OpRef;

use crate::{DeviceChoice, Tolerance};

/// The options of one run.
#[derive(Clone, Default)]
pub struct Options {
    /// The kernel or the host function to run, if there are several.
    pub kernel: Option<String>,
    /// The number of blocks. Without it, `@main` runs.
    pub grid: Option<[u32; 3]>,
    /// The threads of a block, if the kernel does not state them.
    pub block: Option<[u32; 3]>,
    /// Where kernels run.
    pub on: DeviceOptions,
    /// With it, each launch on a device is compared with the CPU reference.
    pub check: Option<Tolerance>,
    /// How the CPU reference runs, but for the size of its subgroups.
    pub reference: spv_exec::Options,
}

/// A device, and how kernels are compiled for it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct DeviceOptions {
    /// The device.
    pub device: DeviceChoice,
    /// The target, such as `vulkan1.0`. Without it, kernels may use all that the device reports.
    pub target: Option<String>,
    /// Capabilities and extensions to add to the target, or to take away.
    pub features: Vec<String>,
    /// Whether every op may be as inexact as the fastmath flags allow.
    pub fast_math: bool,
    /// The lanes of a subgroup, unless a kernel needs more.
    pub subgroup_size: Option<u32>,
}

impl DeviceOptions {
    pub(crate) fn names_target(&self) -> bool {
        self.target.is_some() || !self.features.is_empty() || self.fast_math
    }
}

impl Options {
    /// How the CPU reference runs `function`.
    pub(crate) fn reference_for(&self, function: OpRef) -> spv_exec::Options {
        let subgroup_size = self
            .on
            .subgroup_size
            .unwrap_or(self.reference.subgroup_size);
        spv_exec::Options {
            subgroup_size: subgroup_size.max(spv_driver::least_subgroup_size(function)),
            ..self.reference
        }
    }
}
