//! Creates a device with the features that compute kernels can use, and names them in SPIR-V's terms.

use std::ffi::CStr;

use anyhow::Result;
use ash::vk::{self, SubgroupFeatureFlags as Subgroup};
use ash::{ext, khr};
use spv_reflect::{Api, Version};

use super::Adapter;
use crate::{Limits, Support};

/// A device extension, the minor version of Vulkan 1 that includes it, and the SPIR-V extension that it brings.
const EXTENSIONS: &[(&CStr, Option<u32>, Option<&str>)] = &[
    (
        khr::storage_buffer_storage_class::NAME,
        Some(1),
        Some("SPV_KHR_storage_buffer_storage_class"),
    ),
    (
        khr::_16bit_storage::NAME,
        Some(1),
        Some("SPV_KHR_16bit_storage"),
    ),
    (
        khr::variable_pointers::NAME,
        Some(1),
        Some("SPV_KHR_variable_pointers"),
    ),
    (
        khr::_8bit_storage::NAME,
        Some(2),
        Some("SPV_KHR_8bit_storage"),
    ),
    (khr::shader_float16_int8::NAME, Some(2), None),
    (khr::shader_atomic_int64::NAME, Some(2), None),
    (khr::shader_subgroup_extended_types::NAME, Some(2), None),
    (
        khr::shader_float_controls::NAME,
        Some(2),
        Some("SPV_KHR_float_controls"),
    ),
    (
        khr::vulkan_memory_model::NAME,
        Some(2),
        Some("SPV_KHR_vulkan_memory_model"),
    ),
    (
        khr::shader_integer_dot_product::NAME,
        Some(3),
        Some("SPV_KHR_integer_dot_product"),
    ),
    (
        khr::shader_non_semantic_info::NAME,
        Some(3),
        Some("SPV_KHR_non_semantic_info"),
    ),
    (khr::maintenance4::NAME, Some(3), None),
    (
        ext::shader_atomic_float::NAME,
        None,
        Some("SPV_EXT_shader_atomic_float_add"),
    ),
    (
        ext::shader_atomic_float2::NAME,
        None,
        Some("SPV_EXT_shader_atomic_float_min_max"),
    ),
];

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

/// The feature records of [`EXTENSIONS`]. Those that the device lacks stay all false.
#[derive(Default)]
struct Features {
    storage16: vk::PhysicalDevice16BitStorageFeatures<'static>,
    pointers: vk::PhysicalDeviceVariablePointersFeatures<'static>,
    storage8: vk::PhysicalDevice8BitStorageFeatures<'static>,
    narrow: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    atomic64: vk::PhysicalDeviceShaderAtomicInt64Features<'static>,
    subgroup_types: vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures<'static>,
    memory_model: vk::PhysicalDeviceVulkanMemoryModelFeatures<'static>,
    dot: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    maintenance4: vk::PhysicalDeviceMaintenance4Features<'static>,
    float_add: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    float_min_max: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
}

impl Features {
    /// Links the records of the `available` extensions.
    fn chain(&mut self, available: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
        let records: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); _] = [
            (khr::_16bit_storage::NAME, &mut self.storage16),
            (khr::variable_pointers::NAME, &mut self.pointers),
            (khr::_8bit_storage::NAME, &mut self.storage8),
            (khr::shader_float16_int8::NAME, &mut self.narrow),
            (khr::shader_atomic_int64::NAME, &mut self.atomic64),
            (
                khr::shader_subgroup_extended_types::NAME,
                &mut self.subgroup_types,
            ),
            (khr::vulkan_memory_model::NAME, &mut self.memory_model),
            (khr::shader_integer_dot_product::NAME, &mut self.dot),
            (khr::maintenance4::NAME, &mut self.maintenance4),
            (ext::shader_atomic_float::NAME, &mut self.float_add),
            (ext::shader_atomic_float2::NAME, &mut self.float_min_max),
        ];
        let records = records
            .into_iter()
            .filter(|(extension, _)| available.contains(extension));
        records.fold(Default::default(), |chain, (_, record)| {
            chain.push_next(record)
        })
    }

    /// An atomic capability counts only if it holds in both buffers and workgroup memory, which SPIR-V does not
    /// tell apart.
    fn capabilities(
        &self,
        core: &vk::PhysicalDeviceFeatures,
    ) -> impl Iterator<Item = &'static str> {
        let Features {
            storage16,
            storage8,
            atomic64,
            float_add: add,
            float_min_max: order,
            ..
        } = self;
        let table: [(&[&str], vk::Bool32); _] = [
            (&["Shader", "Matrix"], vk::TRUE),
            (&["Int8"], self.narrow.shader_int8),
            (&["Int16"], core.shader_int16),
            (&["Int64"], core.shader_int64),
            (&["Float16"], self.narrow.shader_float16),
            (&["Float64"], core.shader_float64),
            (
                &["StorageBuffer8BitAccess"],
                storage8.storage_buffer8_bit_access,
            ),
            (
                &["UniformAndStorageBuffer8BitAccess"],
                storage8.uniform_and_storage_buffer8_bit_access,
            ),
            (&["StoragePushConstant8"], storage8.storage_push_constant8),
            (
                &["StorageBuffer16BitAccess", "StorageUniformBufferBlock16"],
                storage16.storage_buffer16_bit_access,
            ),
            (
                &["UniformAndStorageBuffer16BitAccess", "StorageUniform16"],
                storage16.uniform_and_storage_buffer16_bit_access,
            ),
            (
                &["StoragePushConstant16"],
                storage16.storage_push_constant16,
            ),
            (&["VariablePointers"], self.pointers.variable_pointers),
            (
                &["VariablePointersStorageBuffer"],
                self.pointers.variable_pointers_storage_buffer,
            ),
            (
                &["VulkanMemoryModel"],
                self.memory_model.vulkan_memory_model,
            ),
            (
                &["VulkanMemoryModelDeviceScope"],
                self.memory_model.vulkan_memory_model_device_scope,
            ),
            (
                &[
                    "DotProduct",
                    "DotProductInputAll",
                    "DotProductInput4x8Bit",
                    "DotProductInput4x8BitPacked",
                ],
                self.dot.shader_integer_dot_product,
            ),
            (
                &["Int64Atomics"],
                atomic64.shader_buffer_int64_atomics & atomic64.shader_shared_int64_atomics,
            ),
            (
                &["AtomicFloat32AddEXT"],
                add.shader_buffer_float32_atomic_add & add.shader_shared_float32_atomic_add,
            ),
            (
                &["AtomicFloat64AddEXT"],
                add.shader_buffer_float64_atomic_add & add.shader_shared_float64_atomic_add,
            ),
            (
                &["AtomicFloat32MinMaxEXT"],
                order.shader_buffer_float32_atomic_min_max
                    & order.shader_shared_float32_atomic_min_max,
            ),
            (
                &["AtomicFloat64MinMaxEXT"],
                order.shader_buffer_float64_atomic_min_max
                    & order.shader_shared_float64_atomic_min_max,
            ),
        ];
        table
            .into_iter()
            .filter(|(_, present)| *present == vk::TRUE)
            .flat_map(|(names, _)| names.iter().copied())
    }
}

/// Adds what the device's properties, unlike its features, grant without being enabled.
fn add_properties(instance: &ash::Instance, adapter: &Adapter, support: &mut Support) {
    let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
    if support.extensions.contains("SPV_KHR_float_controls") {
        chain = chain.push_next(&mut floats);
    }
    // SAFETY: the caller has checked for Vulkan 1.1, and the device knows each record in the chain.
    unsafe { instance.get_physical_device_properties2(adapter.raw, &mut chain) };
    if subgroup
        .supported_stages
        .contains(vk::ShaderStageFlags::COMPUTE)
    {
        support.subgroup_size = Some(subgroup.subgroup_size);
        let present = SUBGROUP_CAPABILITIES
            .iter()
            .filter(|(flag, _)| subgroup.supported_operations.contains(*flag));
        support.capabilities.extend(present.map(|(_, name)| name));
    }
    let controls = [
        (
            "SignedZeroInfNanPreserve",
            floats.shader_signed_zero_inf_nan_preserve_float32,
        ),
        ("DenormPreserve", floats.shader_denorm_preserve_float32),
        ("RoundingModeRTE", floats.shader_rounding_mode_rte_float32),
    ];
    support.capabilities.extend(
        controls
            .iter()
            .filter(|(_, present)| *present == vk::TRUE)
            .map(|(name, _)| name),
    );
}

pub fn create_device(
    instance: &ash::Instance,
    adapter: &Adapter,
) -> Result<(ash::Device, Support)> {
    // SAFETY: the adapter belongs to the instance.
    let (offered, core) = unsafe {
        (
            instance.enumerate_device_extension_properties(adapter.raw)?,
            instance.get_physical_device_features(adapter.raw),
        )
    };
    // Vulkan 1.0 cannot be asked about feature records, so it gets only the one extension that needs none.
    let has_records = adapter.version >= Version(1, 1);
    let usable = if has_records {
        EXTENSIONS
    } else {
        &EXTENSIONS[..1]
    };
    let mut available = Vec::new();
    let mut enabled = Vec::new();
    let mut extensions = Vec::new();
    for &(name, included, spirv_name) in usable {
        if included.is_none_or(|minor| adapter.version < Version(1, minor)) {
            if !offered
                .iter()
                .any(|extension| extension.extension_name_as_c_str() == Ok(name))
            {
                continue;
            }
            enabled.push(name.as_ptr());
        }
        available.push(name);
        extensions.extend(spirv_name);
    }
    if has_records {
        extensions.push("SPV_KHR_no_integer_wrap_decoration");
    }

    // Robust access keeps a kernel's stray index within its buffer.
    let core = vk::PhysicalDeviceFeatures {
        robust_buffer_access: core.robust_buffer_access,
        shader_int16: core.shader_int16,
        shader_int64: core.shader_int64,
        shader_float64: core.shader_float64,
        ..Default::default()
    };
    let mut features = Features::default();
    let mut chain = features.chain(&available);
    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(adapter.queue_family)
        .queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&enabled);
    if has_records {
        // SAFETY: the device knows each record in the chain.
        unsafe { instance.get_physical_device_features2(adapter.raw, &mut chain) };
        chain.features = core;
        info = info.push_next(&mut chain);
    } else {
        info = info.enabled_features(&core);
    }
    // SAFETY: `info` borrows all that it points to, and asks only for what the device has reported.
    let device = unsafe { instance.create_device(adapter.raw, &info, None) }?;

    let limits = &adapter.properties.limits;
    let mut support = Support {
        name: adapter.name(),
        api: Api::Vulkan,
        api_version: adapter.version,
        spirv_version: adapter.spirv_version(),
        capabilities: features.capabilities(&core).collect(),
        extensions: extensions.into_iter().collect(),
        subgroup_size: None,
        limits: Limits {
            block_size: limits.max_compute_work_group_size,
            block_threads: limits.max_compute_work_group_invocations,
            grid: limits.max_compute_work_group_count,
            workgroup_memory: limits.max_compute_shared_memory_size.into(),
            buffer_size: limits.max_storage_buffer_range.into(),
        },
    };
    if has_records {
        add_properties(instance, adapter, &mut support);
    }
    Ok((device, support))
}
