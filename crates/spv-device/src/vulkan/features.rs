//! Creates a device with every feature that compute kernels can use, and names them.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};

use anyhow::Result;
use ash::{ext, khr, vk};
use spv_reflect::vulkan::{ATOMIC_FEATURES, CAPABILITY_FEATURES, FloatControl};
use spv_reflect::{Api, Version};

use super::{Adapter, properties};
use crate::{Limits, Support};

const SHADER_FMA: &CStr = c"VK_KHR_shader_fma";

/// A device extension, the minor version of Vulkan 1 that includes it, and the SPIR-V extension that it brings.
/// The first two need no feature record, which Vulkan 1.0 cannot be asked about.
#[rustfmt::skip]
const EXTENSIONS: &[(&CStr, Option<u32>, Option<&str>)] = &[
    // A driver that lies on another API, as MoltenVK does, must be told that its user knows.
    (khr::portability_subset::NAME, None, None),
    (khr::storage_buffer_storage_class::NAME, Some(1), Some("SPV_KHR_storage_buffer_storage_class")),
    (khr::_16bit_storage::NAME, Some(1), Some("SPV_KHR_16bit_storage")),
    (khr::variable_pointers::NAME, Some(1), Some("SPV_KHR_variable_pointers")),
    (khr::_8bit_storage::NAME, Some(2), Some("SPV_KHR_8bit_storage")),
    (khr::shader_float16_int8::NAME, Some(2), None),
    (khr::shader_atomic_int64::NAME, Some(2), None),
    (khr::shader_subgroup_extended_types::NAME, Some(2), None),
    (khr::shader_float_controls::NAME, Some(2), Some("SPV_KHR_float_controls")),
    (khr::vulkan_memory_model::NAME, Some(2), Some("SPV_KHR_vulkan_memory_model")),
    (khr::shader_integer_dot_product::NAME, Some(3), Some("SPV_KHR_integer_dot_product")),
    (khr::shader_non_semantic_info::NAME, Some(3), Some("SPV_KHR_non_semantic_info")),
    (khr::maintenance4::NAME, Some(3), None),
    (ext::subgroup_size_control::NAME, Some(3), None),
    (ext::shader_atomic_float::NAME, None, Some("SPV_EXT_shader_atomic_float_add")),
    (ext::shader_atomic_float2::NAME, None, Some("SPV_EXT_shader_atomic_float_min_max")),
    (khr::cooperative_matrix::NAME, None, Some("SPV_KHR_cooperative_matrix")),
    (SHADER_FMA, None, Some("SPV_KHR_fma")),
];

/// `VkPhysicalDeviceShaderFmaFeaturesKHR`, which is newer than ash.
#[repr(C)]
struct FmaFeatures {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    by_width: [vk::Bool32; 3],
}

// SAFETY: it starts as every Vulkan record does, and its extension lets it extend this one.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for FmaFeatures {}

impl Default for FmaFeatures {
    fn default() -> Self {
        FmaFeatures {
            s_type: vk::StructureType::from_raw(1_000_579_000),
            p_next: std::ptr::null_mut(),
            by_width: [vk::FALSE; 3],
        }
    }
}

/// The feature records of [`EXTENSIONS`]. Those that the device lacks stay all false.
#[derive(Default)]
struct Features {
    storage16: vk::PhysicalDevice16BitStorageFeatures<'static>,
    pointers: vk::PhysicalDeviceVariablePointersFeatures<'static>,
    /// It must stand in for the next five, and it alone has `subgroupBroadcastDynamicId`.
    vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    storage8: vk::PhysicalDevice8BitStorageFeatures<'static>,
    narrow: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    atomic64: vk::PhysicalDeviceShaderAtomicInt64Features<'static>,
    subgroup_types: vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures<'static>,
    memory_model: vk::PhysicalDeviceVulkanMemoryModelFeatures<'static>,
    dot: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    maintenance4: vk::PhysicalDeviceMaintenance4Features<'static>,
    subgroup_size: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    float_add: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    float_order: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    fma: FmaFeatures,
}

type Record<'a> = (
    &'static CStr,
    &'a mut dyn vk::ExtendsPhysicalDeviceFeatures2,
);

impl Features {
    /// Links the records of the `available` extensions.
    fn chain(&mut self, version: Version, available: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default();
        let mut records: Vec<Record> = vec![
            (khr::_16bit_storage::NAME, &mut self.storage16),
            (khr::variable_pointers::NAME, &mut self.pointers),
            (khr::shader_integer_dot_product::NAME, &mut self.dot),
            (khr::maintenance4::NAME, &mut self.maintenance4),
            (ext::subgroup_size_control::NAME, &mut self.subgroup_size),
            (ext::shader_atomic_float::NAME, &mut self.float_add),
            (ext::shader_atomic_float2::NAME, &mut self.float_order),
            (khr::cooperative_matrix::NAME, &mut self.matrices),
            (SHADER_FMA, &mut self.fma),
        ];
        if version >= Version(1, 2) {
            chain = chain.push_next(&mut self.vulkan12);
        } else {
            records.extend::<[Record; _]>([
                (khr::_8bit_storage::NAME, &mut self.storage8),
                (khr::shader_float16_int8::NAME, &mut self.narrow),
                (khr::shader_atomic_int64::NAME, &mut self.atomic64),
                (
                    khr::shader_subgroup_extended_types::NAME,
                    &mut self.subgroup_types,
                ),
                (khr::vulkan_memory_model::NAME, &mut self.memory_model),
            ]);
        }
        for (extension, record) in records {
            if available.contains(&extension) {
                chain = chain.push_next(record);
            }
        }
        chain
    }

    /// The names of those that are set, here or in `core`.
    fn names(&self, core: &vk::PhysicalDeviceFeatures) -> BTreeSet<String> {
        /// A feature of Vulkan 1.2, or of the extension that it came from.
        macro_rules! promoted {
            ($record:ident.$field:ident) => {
                self.vulkan12.$field | self.$record.$field
            };
        }
        #[rustfmt::skip]
        let table = [
            ("shaderInt16", core.shader_int16),
            ("shaderInt64", core.shader_int64),
            ("shaderFloat64", core.shader_float64),
            ("storageBuffer16BitAccess", self.storage16.storage_buffer16_bit_access),
            ("uniformAndStorageBuffer16BitAccess", self.storage16.uniform_and_storage_buffer16_bit_access),
            ("storagePushConstant16", self.storage16.storage_push_constant16),
            ("variablePointers", self.pointers.variable_pointers),
            ("variablePointersStorageBuffer", self.pointers.variable_pointers_storage_buffer),
            ("storageBuffer8BitAccess", promoted!(storage8.storage_buffer8_bit_access)),
            ("uniformAndStorageBuffer8BitAccess", promoted!(storage8.uniform_and_storage_buffer8_bit_access)),
            ("storagePushConstant8", promoted!(storage8.storage_push_constant8)),
            ("shaderInt8", promoted!(narrow.shader_int8)),
            ("shaderFloat16", promoted!(narrow.shader_float16)),
            ("shaderBufferInt64Atomics", promoted!(atomic64.shader_buffer_int64_atomics)),
            ("shaderSharedInt64Atomics", promoted!(atomic64.shader_shared_int64_atomics)),
            ("shaderSubgroupExtendedTypes", promoted!(subgroup_types.shader_subgroup_extended_types)),
            ("vulkanMemoryModel", promoted!(memory_model.vulkan_memory_model)),
            ("vulkanMemoryModelDeviceScope", promoted!(memory_model.vulkan_memory_model_device_scope)),
            ("subgroupBroadcastDynamicId", self.vulkan12.subgroup_broadcast_dynamic_id),
            ("shaderIntegerDotProduct", self.dot.shader_integer_dot_product),
            ("subgroupSizeControl", self.subgroup_size.subgroup_size_control),
            ("computeFullSubgroups", self.subgroup_size.compute_full_subgroups),
            ("shaderBufferFloat32Atomics", self.float_add.shader_buffer_float32_atomics),
            ("shaderSharedFloat32Atomics", self.float_add.shader_shared_float32_atomics),
            ("shaderBufferFloat64Atomics", self.float_add.shader_buffer_float64_atomics),
            ("shaderSharedFloat64Atomics", self.float_add.shader_shared_float64_atomics),
            ("shaderBufferFloat32AtomicAdd", self.float_add.shader_buffer_float32_atomic_add),
            ("shaderSharedFloat32AtomicAdd", self.float_add.shader_shared_float32_atomic_add),
            ("shaderBufferFloat64AtomicAdd", self.float_add.shader_buffer_float64_atomic_add),
            ("shaderSharedFloat64AtomicAdd", self.float_add.shader_shared_float64_atomic_add),
            ("shaderBufferFloat32AtomicMinMax", self.float_order.shader_buffer_float32_atomic_min_max),
            ("shaderSharedFloat32AtomicMinMax", self.float_order.shader_shared_float32_atomic_min_max),
            ("shaderBufferFloat64AtomicMinMax", self.float_order.shader_buffer_float64_atomic_min_max),
            ("shaderSharedFloat64AtomicMinMax", self.float_order.shader_shared_float64_atomic_min_max),
            ("cooperativeMatrix", self.matrices.cooperative_matrix),
            ("shaderFmaFloat16", self.fma.by_width[0]),
            ("shaderFmaFloat32", self.fma.by_width[1]),
            ("shaderFmaFloat64", self.fma.by_width[2]),
        ];
        let set = table.into_iter().filter(|&(_, flag)| flag == vk::TRUE);
        set.map(|(name, _)| name.into()).collect()
    }
}

/// The capabilities that `features` bring. One for atomics counts only if it holds in both buffers and workgroup
/// memory, which SPIR-V does not tell apart.
fn capabilities(features: &BTreeSet<String>) -> Vec<&'static str> {
    let mut capabilities = vec!["Shader", "Matrix"];
    for &(capability, feature) in CAPABILITY_FEATURES {
        if features.contains(feature) {
            capabilities.push(capability);
        }
    }
    for &(capability, ending) in ATOMIC_FEATURES {
        let holds_in = |memory| features.contains(&format!("shader{memory}{ending}"));
        if holds_in("Buffer") && holds_in("Shared") {
            capabilities.push(capability);
        }
    }
    for control in FloatControl::ALL {
        let holds_at = |width| features.contains(&control.feature(width));
        if FloatControl::WIDTHS.into_iter().any(holds_at) {
            capabilities.push(control.capability());
        }
    }
    capabilities
}

pub fn create_device(
    instance: &ash::Instance,
    adapter: &Adapter,
) -> Result<(ash::Device, Support)> {
    // Choose the extensions.
    // SAFETY: the adapter belongs to the instance.
    let offered = unsafe { instance.enumerate_device_extension_properties(adapter.raw) }?;
    let has_records = adapter.version >= Version(1, 1);
    let usable = if has_records {
        EXTENSIONS
    } else {
        &EXTENSIONS[..2]
    };
    let mut available = Vec::new();
    let mut enabled = Vec::new();
    let mut extensions = BTreeSet::new();
    for &(name, included, spirv_name) in usable {
        if included.is_none_or(|minor| adapter.version < Version(1, minor)) {
            if !super::lists(&offered, name) {
                continue;
            }
            enabled.push(name.as_ptr());
        }
        available.push(name);
        extensions.extend(spirv_name);
    }

    // Enable each feature that they have. Robust access keeps a kernel's stray index within its buffer.
    // SAFETY: as above.
    let core = unsafe { instance.get_physical_device_features(adapter.raw) };
    let core = vk::PhysicalDeviceFeatures {
        robust_buffer_access: core.robust_buffer_access,
        shader_int16: core.shader_int16,
        shader_int64: core.shader_int64,
        shader_float64: core.shader_float64,
        ..Default::default()
    };
    let mut features = Features::default();
    let mut chain = features.chain(adapter.version, &available);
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

    // Describe the device.
    let limits = &adapter.properties.limits;
    let mut support = Support {
        name: adapter.name(),
        api: Api::Vulkan,
        api_version: adapter.version,
        spirv_version: adapter.spirv_version(),
        capabilities: BTreeSet::new(),
        extensions,
        features: features.names(&core),
        index_width: Api::Vulkan.index_width(),
        subgroups: None,
        matrices: Vec::new(),
        square_products: Vec::new(),
        limits: Limits {
            block_size: limits.max_compute_work_group_size,
            block_threads: limits.max_compute_work_group_invocations,
            grid: limits.max_compute_work_group_count,
            workgroup_memory: limits.max_compute_shared_memory_size.into(),
            buffer_size: limits.max_storage_buffer_range.into(),
        },
    };
    if has_records {
        properties::add(instance, adapter, &available, &mut support);
    }
    support.capabilities.extend(capabilities(&support.features));
    Ok((device, support))
}
