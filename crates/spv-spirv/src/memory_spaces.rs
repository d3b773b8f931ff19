//! The storage classes that the numbers of memory spaces stand for.

use spv_grammar::StorageClass::{self, *};

/// Vulkan's numbering grew out of the common one, and keeps its start.
macro_rules! up_to_ten_then {
    ($($row:expr,)*) => {
        &[
            (0, StorageBuffer),
            (1, Generic),
            (3, Workgroup),
            (4, Uniform),
            (5, Private),
            (6, Function),
            (7, PushConstant),
            (8, UniformConstant),
            (9, Input),
            (10, Output),
            $($row,)*
        ]
    };
}

/// The storage class of each memory space, for Vulkan.
pub const VULKAN_MEMORY_SPACES: &[(u64, StorageClass)] =
    up_to_ten_then![(11, PhysicalStorageBuffer), (12, Image),];

/// The storage class of each memory space, for OpenCL.
pub const OPENCL_MEMORY_SPACES: &[(u64, StorageClass)] = &[
    (0, CrossWorkgroup),
    (1, Generic),
    (3, Workgroup),
    (4, UniformConstant),
    (5, Private),
    (6, Function),
    (7, Image),
];

/// What the numbers meant, for every client API, up to LLVM 15.
pub const COMMON_MEMORY_SPACES: &[(u64, StorageClass)] = up_to_ten_then![
    (11, CrossWorkgroup),
    (12, AtomicCounter),
    (13, Image),
    (14, CallableDataKHR),
    (15, IncomingCallableDataKHR),
    (16, RayPayloadKHR),
    (17, HitAttributeKHR),
    (18, IncomingRayPayloadKHR),
    (19, ShaderRecordBufferKHR),
    (20, PhysicalStorageBuffer),
];
