//! Enums that the dialect has and Khronos's grammar lacks.

use crate::Enumerant;
use crate::enumerant::define_enums;

define_enums! {
    /// A SPIR-V version. Its word is the minor number; see [`Version::header_word`] for binaries.
    Version "version" {
        V1_0 = "v1.0", V1_1 = "v1.1", V1_2 = "v1.2", V1_3 = "v1.3", V1_4 = "v1.4", V1_5 = "v1.5", V1_6 = "v1.6",
    }
    /// Who makes the target device.
    Vendor "vendor" { AMD, Apple, ARM, Broadcom, Imagination, Intel, NVIDIA, Qualcomm, SwiftShader, Unknown }
    /// What sort of device the target is.
    DeviceType "device_type" { Other, IntegratedGPU, DiscreteGPU, CPU, Unknown }
    /// The API through which a module is run.
    ClientAPI "client_api" { Metal, OpenCL, Vulkan, WebGPU, Unknown }
    /// How a joint matrix lies in memory.
    MatrixLayout "matrixLayout" { ColumnMajor, RowMajor, PackedA, PackedB }
    /// The Depth operand of `OpTypeImage`.
    ImageDepthInfo "image_depth_info" { NoDepth, IsDepth, DepthUnknown }
    /// The Arrayed operand of `OpTypeImage`.
    ImageArrayedInfo "image_arrayed_info" { NonArrayed, Arrayed }
    /// The MS operand of `OpTypeImage`.
    ImageSamplingInfo "image_sampling_info" { SingleSampled, MultiSampled }
    /// The Sampled operand of `OpTypeImage`.
    ImageSamplerUseInfo "image_sampler_use_info" { SamplerUnknown, NeedSampler, NoSampler }
}

impl Version {
    /// The newest version.
    pub const LATEST: Self = Self::V1_6;

    /// The second word of a binary.
    pub fn header_word(self) -> u32 {
        1 << 16 | self.word() << 8
    }

    /// Reads the second word of a binary.
    pub fn from_header_word(word: u32) -> Option<Self> {
        Self::values().find(|version| version.header_word() == word)
    }
}
