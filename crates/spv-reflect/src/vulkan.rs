//! What a kernel asks of a Vulkan device, by the names of the Vulkan specification.

use std::collections::BTreeMap;

use crate::{ArgumentType, EntryPoint, View};

/// Each SPIR-V capability that comes with a feature, and that feature.
pub const CAPABILITY_FEATURES: &[(&str, &str)] = &[
    ("Int8", "shaderInt8"),
    ("Int16", "shaderInt16"),
    ("Int64", "shaderInt64"),
    ("Float16", "shaderFloat16"),
    ("Float64", "shaderFloat64"),
    ("StorageBuffer8BitAccess", "storageBuffer8BitAccess"),
    (
        "UniformAndStorageBuffer8BitAccess",
        "uniformAndStorageBuffer8BitAccess",
    ),
    ("StoragePushConstant8", "storagePushConstant8"),
    ("StorageBuffer16BitAccess", "storageBuffer16BitAccess"),
    ("StorageUniformBufferBlock16", "storageBuffer16BitAccess"),
    (
        "UniformAndStorageBuffer16BitAccess",
        "uniformAndStorageBuffer16BitAccess",
    ),
    ("StorageUniform16", "uniformAndStorageBuffer16BitAccess"),
    ("StoragePushConstant16", "storagePushConstant16"),
    ("VariablePointers", "variablePointers"),
    (
        "VariablePointersStorageBuffer",
        "variablePointersStorageBuffer",
    ),
    ("VulkanMemoryModel", "vulkanMemoryModel"),
    (
        "VulkanMemoryModelDeviceScope",
        "vulkanMemoryModelDeviceScope",
    ),
    ("DotProduct", "shaderIntegerDotProduct"),
    ("DotProductInputAll", "shaderIntegerDotProduct"),
    ("DotProductInput4x8Bit", "shaderIntegerDotProduct"),
    ("DotProductInput4x8BitPacked", "shaderIntegerDotProduct"),
    ("CooperativeMatrixKHR", "cooperativeMatrix"),
    ("GroupNonUniformRotateKHR", "shaderSubgroupRotate"),
    ("ExpectAssumeKHR", "shaderExpectAssume"),
    ("FloatControls2", "shaderFloatControls2"),
    ("BFloat16TypeKHR", "shaderBFloat16Type"),
    ("BFloat16DotProductKHR", "shaderBFloat16DotProduct"),
    (
        "BFloat16CooperativeMatrixKHR",
        "shaderBFloat16CooperativeMatrix",
    ),
];

/// The capabilities for atomics, and how their features end. Each has one for buffers, which starts with
/// `shaderBuffer`, and one for workgroup memory, which starts with `shaderShared`.
pub const ATOMIC_FEATURES: &[(&str, &str)] = &[
    ("Int64Atomics", "Int64Atomics"),
    ("AtomicFloat32AddEXT", "Float32AtomicAdd"),
    ("AtomicFloat64AddEXT", "Float64AtomicAdd"),
    ("AtomicFloat32MinMaxEXT", "Float32AtomicMinMax"),
    ("AtomicFloat64MinMaxEXT", "Float64AtomicMinMax"),
];

/// The features with which a host asks for full subgroups of one size.
pub const SUBGROUP_FEATURES: [&str; 2] = ["subgroupSizeControl", "computeFullSubgroups"];

/// A promise about floats that a device makes for each width apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatControl {
    /// It keeps signed zeros, infinities and NaNs.
    SignedZeroInfNanPreserve,
    /// It keeps subnormals.
    DenormPreserve,
    /// It rounds to the nearest, and ties to even.
    RoundingModeRte,
    /// It has a multiply-add that rounds once.
    Fma,
}

impl FloatControl {
    /// The widths that Vulkan tells apart.
    pub const WIDTHS: [u32; 3] = [16, 32, 64];

    /// Every control.
    pub const ALL: [Self; 4] = [
        Self::SignedZeroInfNanPreserve,
        Self::DenormPreserve,
        Self::RoundingModeRte,
        Self::Fma,
    ];

    /// The name of its SPIR-V capability, and of its execution mode if it has one.
    pub fn capability(self) -> &'static str {
        match self {
            Self::SignedZeroInfNanPreserve => "SignedZeroInfNanPreserve",
            Self::DenormPreserve => "DenormPreserve",
            Self::RoundingModeRte => "RoundingModeRTE",
            Self::Fma => "FMAKHR",
        }
    }

    /// Vulkan's name for it at one width, such as `shaderDenormPreserveFloat32`.
    pub fn feature(self, width: u32) -> String {
        let name = match self {
            Self::Fma => "Fma",
            _ => self.capability(),
        };
        format!("shader{name}Float{width}")
    }

    /// The control that [`Self::feature`] calls `name`.
    pub fn from_feature(name: &str) -> Option<Self> {
        let is_named = |control: &Self| Self::WIDTHS.iter().any(|&w| control.feature(w) == name);
        Self::ALL.into_iter().find(is_named)
    }
}

impl EntryPoint {
    /// The limits of which the kernel needs more than every Vulkan device has, and how much it needs.
    pub fn vulkan_limits(&self) -> BTreeMap<String, u64> {
        let [x, y, z] = self.block_size.map(u64::from);
        let buffers = self.bindings().count() as u64;
        let buffer_sizes = self.arguments.iter().filter_map(|argument| {
            let ArgumentType::Buffer(ty) = &argument.ty else {
                return None;
            };
            let shape = Vec::from_iter(ty.shape.iter().map(|size| size.unwrap_or(0)));
            let elements = View::for_type(ty, &shape, 0)?.span()?.end.max(0) as u64;
            Some(elements.saturating_mul(argument.element_size.into()))
        });
        let scalar_bytes = self.scalar_block.map(|block| block.size.into());
        let largest_buffer = buffer_sizes.chain(scalar_bytes).max().unwrap_or(0);
        // The name, what Vulkan 1.0 guarantees, and what is needed.
        let limits = [
            ("maxComputeWorkGroupInvocations", 128, x * y * z),
            ("maxComputeWorkGroupSize[0]", 128, x),
            ("maxComputeWorkGroupSize[1]", 128, y),
            ("maxComputeWorkGroupSize[2]", 64, z),
            ("maxComputeSharedMemorySize", 16384, self.workgroup_memory),
            ("maxPerStageDescriptorStorageBuffers", 4, buffers),
            ("maxDescriptorSetStorageBuffers", 24, buffers),
            ("maxPerStageResources", 128, buffers),
            ("maxStorageBufferRange", 1 << 27, largest_buffer),
        ];
        limits
            .into_iter()
            .filter(|(_, guaranteed, needed)| needed > guaranteed)
            .map(|(name, _, needed)| (name.into(), needed))
            .collect()
    }
}
