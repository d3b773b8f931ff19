//! Compiling for a device that is at hand.

use spv_device::Support;
use spv_driver::Target;
use spv_reflect::{Api, Version};

const NEWEST_VULKAN: Version = Version(1, 4);

/// The target with all that a device offers to kernels of this block size.
pub fn device_target(support: &Support, block: [u32; 3]) -> Target {
    let is_recent = support.api_version >= Version(2, 0) && support.spirv_version >= Version(1, 2);
    let name = match support.api {
        Api::Vulkan => format!("vulkan{}", support.api_version.min(NEWEST_VULKAN)),
        Api::OpenCl if is_recent => "opencl2.2".into(),
        Api::OpenCl => "opencl1.2".into(),
    };
    let features = support.names().filter(|name| Target::is_feature(name));
    Target {
        name,
        features: features.map(|name| format!("+{name}")).collect(),
        block: Some(block),
        device_subgroup_sizes: Some(support.subgroup_sizes(block)),
        ..Target::default()
    }
}
