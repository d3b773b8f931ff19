//! What a device's properties, unlike its features, grant without being enabled: subgroups and float controls.

use std::ffi::CStr;

use ash::vk::{
    self, ShaderFloatControlsIndependence as Independence, SubgroupFeatureFlags as Subgroup,
};
use ash::{ext, khr};
use spv_reflect::vulkan::FloatControl;

use super::Adapter;
use crate::{SubgroupSizes, Support};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

const SUBGROUP_CAPABILITIES: &[(Subgroup, &str)] = &[
    (Subgroup::BASIC, "GroupNonUniform"),
    (Subgroup::VOTE, "GroupNonUniformVote"),
    (Subgroup::ARITHMETIC, "GroupNonUniformArithmetic"),
    (Subgroup::BALLOT, "GroupNonUniformBallot"),
    (Subgroup::SHUFFLE, "GroupNonUniformShuffle"),
    (Subgroup::SHUFFLE_RELATIVE, "GroupNonUniformShuffleRelative"),
    (Subgroup::CLUSTERED, "GroupNonUniformClustered"),
    (Subgroup::QUAD, "GroupNonUniformQuad"),
];

/// Adds to `support`, which has the features already. The device must have Vulkan 1.1, and the `available` extensions.
pub fn add(
    instance: &ash::Instance,
    adapter: &Adapter,
    available: &[&CStr],
    support: &mut Support,
) {
    let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
    let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
    if available.contains(&ext::subgroup_size_control::NAME) {
        chain = chain.push_next(&mut sizes);
    }
    if available.contains(&khr::shader_float_controls::NAME) {
        chain = chain.push_next(&mut floats);
    }
    // SAFETY: the device knows each record in the chain.
    unsafe { instance.get_physical_device_properties2(adapter.raw, &mut chain) };

    if subgroup.supported_stages.contains(COMPUTE) {
        for &(flag, capability) in SUBGROUP_CAPABILITIES {
            if subgroup.supported_operations.contains(flag) {
                support.capabilities.insert(capability);
            }
        }
        support.subgroups = subgroup_sizes(&sizes, support);
    }
    support.features.extend(float_controls(&floats));
}

fn subgroup_sizes(
    sizes: &vk::PhysicalDeviceSubgroupSizeControlProperties,
    support: &Support,
) -> Option<SubgroupSizes> {
    let needed = spv_reflect::vulkan::SUBGROUP_FEATURES;
    if !needed.iter().all(|&name| support.features.contains(name)) {
        return None;
    }
    let min = sizes.min_subgroup_size;
    let max = sizes.max_subgroup_size;
    // The limit on the number of subgroups holds only where a size is asked for.
    let max_per_block = if min == max {
        u32::MAX
    } else if sizes.required_subgroup_size_stages.contains(COMPUTE) {
        sizes.max_compute_workgroup_subgroups
    } else {
        return None;
    };
    Some(SubgroupSizes {
        min,
        max,
        max_per_block,
    })
}

/// The names of the controls that a kernel can ask for all at once.
fn float_controls(floats: &vk::PhysicalDeviceFloatControlsProperties) -> Vec<String> {
    let controls = [
        (
            FloatControl::SignedZeroInfNanPreserve,
            Independence::ALL,
            [
                floats.shader_signed_zero_inf_nan_preserve_float16,
                floats.shader_signed_zero_inf_nan_preserve_float32,
                floats.shader_signed_zero_inf_nan_preserve_float64,
            ],
        ),
        (
            FloatControl::DenormPreserve,
            floats.denorm_behavior_independence,
            [
                floats.shader_denorm_preserve_float16,
                floats.shader_denorm_preserve_float32,
                floats.shader_denorm_preserve_float64,
            ],
        ),
        (
            FloatControl::RoundingModeRte,
            floats.rounding_mode_independence,
            [
                floats.shader_rounding_mode_rte_float16,
                floats.shader_rounding_mode_rte_float32,
                floats.shader_rounding_mode_rte_float64,
            ],
        ),
    ];
    let mut names = Vec::new();
    for (control, independence, offered) in controls {
        let [half, single, double] = offered.map(|flag| flag == vk::TRUE);
        // Widths that must have one setting have it only if each of them can.
        let usable = match independence {
            Independence::ALL => [half, single, double],
            Independence::TYPE_32_ONLY => [half && double, single, half && double],
            _ => [half && single && double; 3],
        };
        for (width, is_usable) in FloatControl::WIDTHS.into_iter().zip(usable) {
            if is_usable {
                names.push(control.feature(width));
            }
        }
    }
    names
}
