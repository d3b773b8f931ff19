//! [`Enumerant`] for the enums of the `spirv` crate.
//!
//! Names and requirements come from `spirv` and `rspirv`. A row lists only the names that MLIR spells otherwise
//! (`Mlir = Khronos`, or the bare name where `spirv` has it as an alias), and a function amends the requirements.

use std::fmt::Debug;

use rspirv::dr::Operand;

use crate::enumerant::last;
use crate::memo::Memo;
use crate::*;

/// Implements the trait for enums that are not masks.
macro_rules! value_enums {
    ($($enum:ident $(as $kind:ident)? $mnemonic:literal $(, $amend:ident)? {
        $($name:ident $(= $variant:ident)?),* $(,)?
    })*) => {$(
        const _: () = {
            const RESPELLED: &[(&str, $enum)] = &[$((stringify!($name), last!($enum::$name $(, $enum::$variant)?))),*];

            impl Enumerant for $enum {
                const KIND: &'static str = last!(stringify!($enum) $(, stringify!($kind))?);
                const MNEMONIC: &'static str = $mnemonic;

                fn from_word(word: u32) -> Option<Self> {
                    Self::from_u32(word)
                }

                fn word(self) -> u32 {
                    self as u32
                }

                fn from_spelling(name: &str) -> Option<Self> {
                    name.parse().ok().or_else(|| value_named(RESPELLED, name))
                }

                fn name(self) -> Option<&'static str> {
                    static NAMES: Memo<&str> = Memo::new();
                    Some(NAMES.get(self.word(), || name_of(RESPELLED, self).unwrap_or_else(|| variant_name(&self))))
                }

                fn requirement(self) -> Requirement {
                    static REQUIREMENTS: Memo<Requirement> = Memo::new();
                    *REQUIREMENTS.get(self.word(), || {
                        let listed = listed_requirement(self.into());
                        last!(listed $(, $amend(self, listed))?)
                    })
                }
            }
        };
    )*};
}

/// Implements the trait for masks. `spirv` has no usable names for bits, so a row lists all, in the order of printing.
macro_rules! mask_enums {
    ($($mask:ident $(as $kind:ident)? $mnemonic:literal $(, $amend:ident)? {
        $($name:ident = $bit:ident),* $(,)?
    })*) => {$(
        const _: () = {
            const NAMES: &[(&str, $mask)] = &[("None", $mask::empty()), $((stringify!($name), $mask::$bit)),*];

            impl Enumerant for $mask {
                const KIND: &'static str = last!(stringify!($mask) $(, stringify!($kind))?);
                const MNEMONIC: &'static str = $mnemonic;
                const IS_MASK: bool = true;

                fn from_word(word: u32) -> Option<Self> {
                    let known = Self::all() $(| $mask::$bit)*;
                    Some(Self::from_bits_retain(word)).filter(|&mask| known.contains(mask))
                }

                fn word(self) -> u32 {
                    self.bits()
                }

                fn from_spelling(name: &str) -> Option<Self> {
                    name.split('|').map(|bit| value_named(NAMES, bit.trim())).collect()
                }

                fn name(self) -> Option<&'static str> {
                    name_of(NAMES, self)
                }

                fn requirement(self) -> Requirement {
                    static REQUIREMENTS: Memo<Requirement> = Memo::new();
                    if !self.bits().is_power_of_two() {
                        return Requirement::NONE;
                    }
                    *REQUIREMENTS.get(self.bits().trailing_zeros(), || {
                        let listed = listed_requirement(self.into());
                        last!(listed $(, $amend(self, listed))?)
                    })
                }

                fn values() -> impl Iterator<Item = Self> {
                    NAMES.iter().map(|&(_, bit)| bit)
                }

                fn parts(self) -> impl Iterator<Item = Self> {
                    Self::values().filter(move |&bit| self.intersects(bit))
                }
            }
        };
    )*};
}

value_enums! {
    AccessQualifier "access_qualifier" {}
    AddressingModel "addressing_model" {}
    BuiltIn "built_in", amend_built_in {}
    Capability "capability", amend_capability {
        ArbitraryPrecisionFixedPointINTEL, ArbitraryPrecisionFloatingPointINTEL, ArbitraryPrecisionIntegersINTEL,
        ComputeDerivativeGroupLinearNV, ComputeDerivativeGroupQuadsNV, FPGABufferLocationINTEL,
        FPGAClusterAttributesINTEL, FPGALoopControlsINTEL, FPGAMemoryAccessesINTEL, FPGAMemoryAttributesINTEL,
        FPGARegINTEL, GroupNonUniformPartitionedNV, IOPipesINTEL, LoopFuseINTEL, OptNoneINTEL, StorageUniform16,
        USMStorageClassesINTEL,
        Bfloat16ConversionINTEL = BFloat16ConversionINTEL,
        LongConstantCompositeINTEL = LongCompositesINTEL,
        StorageTensorArrayDynamicIndexingEXT = StorageTensorArrayDynamicIndexingARM,
        StorageTensorArrayNonUniformIndexingEXT = StorageTensorArrayNonUniformIndexingARM,
    }
    CooperativeMatrixLayout as CooperativeMatrixLayoutKHR "coop_matrix_layout_khr" {
        RowMajor = RowMajorKHR, ColumnMajor = ColumnMajorKHR,
    }
    CooperativeMatrixUse as CooperativeMatrixUseKHR "coop_matrix_use_khr" {
        MatrixA = MatrixAKHR, MatrixB = MatrixBKHR, MatrixAcc = MatrixAccumulatorKHR,
    }
    Decoration "decoration", amend_decoration {
        BankBitsINTEL, BankwidthINTEL, BufferLocationINTEL, BurstCoalesceINTEL, CacheSizeINTEL,
        DontStaticallyCoalesceINTEL, DoublepumpINTEL, ForcePow2DepthINTEL, FuseLoopsInFunctionINTEL, IOPipeStorageINTEL,
        MaxPrivateCopiesINTEL, MaxReplicatesINTEL, MemoryINTEL, MergeINTEL, NumbanksINTEL, PrefetchINTEL, RegisterINTEL,
        SimpleDualPortINTEL, SinglepumpINTEL, StallEnableINTEL,
    }
    Dim "dim", amend_dim {
        Cube = DimCube, Rect = DimRect, Buffer = DimBuffer, SubpassData = DimSubpassData,
        TileImageDataEXT = DimTileImageDataEXT,
    }
    ExecutionMode "execution_mode", amend_execution_mode { DerivativeGroupLinearNV, DerivativeGroupQuadsNV }
    ExecutionModel "execution_model" {}
    FPEncoding "f_p_encoding" {}
    FPRoundingMode "fp_rounding_mode" {}
    FunctionParameterAttribute "function_parameter_attribute" {}
    GroupOperation "group_operation", amend_group_operation {
        PartitionedReduceNV, PartitionedInclusiveScanNV, PartitionedExclusiveScanNV,
    }
    ImageFormat "image_format" {}
    LinkageType "linkage_type" {}
    LoadCacheControl "load_cache_control" {
        Uncached = UncachedINTEL, Cached = CachedINTEL, Streaming = StreamingINTEL,
        InvalidateAfterR = InvalidateAfterReadINTEL, ConstCached = ConstCachedINTEL,
    }
    MemoryModel "memory_model" {}
    PackedVectorFormat "packed_vector_format" {}
    Scope "scope", amend_scope {}
    SourceLanguage "source_language" {}
    StorageClass "storage_class" { DeviceOnlyINTEL, HostOnlyINTEL }
    StoreCacheControl "store_cache_control" {
        Uncached = UncachedINTEL, WriteThrough = WriteThroughINTEL, WriteBack = WriteBackINTEL,
        Streaming = StreamingINTEL,
    }
}

/// The hints that are newer than the `spirv` crate.
trait RecentLoopControl {
    const MULTIPLE_WAIT_QUEUES_QCOM: LoopControl = LoopControl::from_bits_retain(1 << 28);
}

impl RecentLoopControl for LoopControl {}

mask_enums! {
    CooperativeMatrixOperands as CooperativeMatrixOperandsKHR "cooperative_matrix_operands_khr" {
        ASigned = MATRIX_A_SIGNED_COMPONENTS_KHR, BSigned = MATRIX_B_SIGNED_COMPONENTS_KHR,
        CSigned = MATRIX_C_SIGNED_COMPONENTS_KHR, ResultSigned = MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
        AccSat = SATURATING_ACCUMULATION_KHR,
    }
    FPFastMathMode "fastmath_mode" {
        NotNaN = NOT_NAN, NotInf = NOT_INF, NSZ = NSZ, AllowRecip = ALLOW_RECIP, Fast = FAST,
        AllowContractFastINTEL = ALLOW_CONTRACT, AllowReassocINTEL = ALLOW_REASSOC, AllowTransform = ALLOW_TRANSFORM,
    }
    FunctionControl "function_control" {
        Inline = INLINE, DontInline = DONT_INLINE, Pure = PURE, Const = CONST, OptNoneINTEL = OPT_NONE_EXT,
    }
    ImageOperands "image_operands", amend_image_operand {
        Bias = BIAS, Lod = LOD, Grad = GRAD, ConstOffset = CONST_OFFSET, Offset = OFFSET, ConstOffsets = CONST_OFFSETS,
        Sample = SAMPLE, MinLod = MIN_LOD, MakeTexelAvailable = MAKE_TEXEL_AVAILABLE,
        MakeTexelVisible = MAKE_TEXEL_VISIBLE, NonPrivateTexel = NON_PRIVATE_TEXEL, VolatileTexel = VOLATILE_TEXEL,
        SignExtend = SIGN_EXTEND, Offsets = OFFSETS, ZeroExtend = ZERO_EXTEND, Nontemporal = NONTEMPORAL,
    }
    LoopControl "loop_control", amend_loop_control {
        Unroll = UNROLL, DontUnroll = DONT_UNROLL, DependencyInfinite = DEPENDENCY_INFINITE,
        DependencyLength = DEPENDENCY_LENGTH, MinIterations = MIN_ITERATIONS, MaxIterations = MAX_ITERATIONS,
        IterationMultiple = ITERATION_MULTIPLE, PeelCount = PEEL_COUNT, PartialCount = PARTIAL_COUNT,
        InitiationIntervalINTEL = INITIATION_INTERVAL_ALTERA, LoopCoalesceINTEL = LOOP_COALESCE_ALTERA,
        MaxConcurrencyINTEL = MAX_CONCURRENCY_ALTERA, MaxInterleavingINTEL = MAX_INTERLEAVING_ALTERA,
        DependencyArrayINTEL = DEPENDENCY_ARRAY_ALTERA, SpeculatedIterationsINTEL = SPECULATED_ITERATIONS_ALTERA,
        PipelineEnableINTEL = PIPELINE_ENABLE_ALTERA, NoFusionINTEL = NO_FUSION_ALTERA,
        LoopCountALTERA = LOOP_COUNT_ALTERA, MaxReinvocationDelayALTERA = MAX_REINVOCATION_DELAY_ALTERA,
        MultipleWaitQueuesQCOM = MULTIPLE_WAIT_QUEUES_QCOM,
    }
    MemoryAccess "memory_access" {
        Volatile = VOLATILE, Aligned = ALIGNED, Nontemporal = NONTEMPORAL,
        MakePointerAvailable = MAKE_POINTER_AVAILABLE, MakePointerVisible = MAKE_POINTER_VISIBLE,
        NonPrivatePointer = NON_PRIVATE_POINTER, AliasScopeINTELMask = ALIAS_SCOPE_INTEL_MASK,
        NoAliasINTELMask = NO_ALIAS_INTEL_MASK,
    }
    MemorySemantics "memory_semantics", amend_memory_semantics {
        Acquire = ACQUIRE, Release = RELEASE, AcquireRelease = ACQUIRE_RELEASE,
        SequentiallyConsistent = SEQUENTIALLY_CONSISTENT, UniformMemory = UNIFORM_MEMORY,
        SubgroupMemory = SUBGROUP_MEMORY, WorkgroupMemory = WORKGROUP_MEMORY,
        CrossWorkgroupMemory = CROSS_WORKGROUP_MEMORY, AtomicCounterMemory = ATOMIC_COUNTER_MEMORY,
        ImageMemory = IMAGE_MEMORY, OutputMemory = OUTPUT_MEMORY, MakeAvailable = MAKE_AVAILABLE,
        MakeVisible = MAKE_VISIBLE, Volatile = VOLATILE,
    }
    SelectionControl "selection_control" { Flatten = FLATTEN, DontFlatten = DONT_FLATTEN }
}

/// The operands that follow `value` in an instruction, such as the three sizes after `ExecutionMode::LocalSize`.
/// Those of a mask come lowest bit first. This allocates when there are any.
pub fn parameters<E: Enumerant + Into<Operand>>(value: E) -> Vec<LogicalOperand> {
    if !E::IS_MASK {
        return value.into().additional_operands();
    }
    // Asked about several bits at once, rspirv groups their operands by kind instead.
    let bits = (0..u32::BITS)
        .map(|bit| value.word() & 1 << bit)
        .filter(|&bit| bit != 0);
    bits.filter_map(E::from_word)
        .flat_map(|bit| parameters_of_bit(bit.into()))
        .collect()
}

fn parameters_of_bit(bit: Operand) -> Vec<LogicalOperand> {
    if bit != LoopControl::MULTIPLE_WAIT_QUEUES_QCOM.into() {
        return bit.additional_operands();
    }
    vec![LogicalOperand {
        kind: OperandKind::LiteralInteger,
        quantifier: OperandQuantifier::One,
    }]
}

fn value_named<E: Copy>(names: &[(&str, E)], name: &str) -> Option<E> {
    names
        .iter()
        .find(|(known, _)| *known == name)
        .map(|&(_, value)| value)
}

fn name_of<E: PartialEq>(names: &[(&'static str, E)], value: E) -> Option<&'static str> {
    names
        .iter()
        .find(|(_, known)| *known == value)
        .map(|&(name, _)| name)
}

fn variant_name(value: &dyn Debug) -> &'static str {
    format!("{value:?}").leak()
}

fn listed_requirement(operand: Operand) -> Requirement {
    Requirement::from_grammar(
        &operand.required_capabilities(),
        &operand.required_extensions(),
    )
}

/// Either capability of the subgroup masks brings its own version or extension.
fn amend_built_in(built_in: BuiltIn, listed: Requirement) -> Requirement {
    let is_subgroup_mask = (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&built_in);
    if is_subgroup_mask {
        listed.any_extension(&[])
    } else {
        listed
    }
}

/// The capabilities that the grammar lists for a capability are implied by it, not required.
fn amend_capability(capability: Capability, listed: Requirement) -> Requirement {
    use Capability::*;
    let listed = listed.any_capability(&[]);
    match capability {
        SubgroupDispatch | NamedBarrier | PipeStorage => listed.since(Version::V1_1),
        _ if (GroupNonUniform..=GroupNonUniformQuad).contains(&capability) => {
            listed.since(Version::V1_3)
        }
        ShaderLayer | ShaderViewportIndex => listed.since(Version::V1_5),
        // As mlir-opt deduces, though the extension alone would do.
        VulkanMemoryModel | VulkanMemoryModelDeviceScope => {
            listed.since(Version::V1_5).any_extension(&[])
        }
        UniformDecoration => listed.since(Version::V1_6),
        // Khronos has renamed the extension along with the capability.
        LongCompositesINTEL => listed.any_extension(&[
            Extension::SPV_INTEL_long_composites,
            Extension::SPV_INTEL_long_constant_composite,
        ]),
        _ => listed,
    }
}

fn amend_decoration(decoration: Decoration, listed: Requirement) -> Requirement {
    match decoration {
        Decoration::MaxByteOffset => listed.since(Version::V1_1),
        Decoration::AlignmentId | Decoration::MaxByteOffsetId => listed.since(Version::V1_2),
        Decoration::UniformId => listed.since(Version::V1_4),
        _ => listed,
    }
}

/// The dialect prefers the capability that also allows storage images, which implies the one that the grammar lists.
fn amend_dim(dim: Dim, listed: Requirement) -> Requirement {
    use Capability::*;
    match dim {
        Dim::Dim1D => listed.any_capability(&[Image1D, Sampled1D]),
        Dim::Dim2D => listed.any_capability(&[ImageMSArray, Kernel, Shader]),
        Dim::DimCube => listed.any_capability(&[ImageCubeArray, Shader]),
        Dim::DimRect => listed.any_capability(&[ImageRect, SampledRect]),
        Dim::DimBuffer => listed.any_capability(&[ImageBuffer, SampledBuffer]),
        _ => listed,
    }
}

fn amend_execution_mode(mode: ExecutionMode, listed: Requirement) -> Requirement {
    use ExecutionMode::*;
    match mode {
        Initializer | Finalizer | SubgroupSize | SubgroupsPerWorkgroup => {
            listed.since(Version::V1_1)
        }
        SubgroupsPerWorkgroupId | LocalSizeId | LocalSizeHintId => listed.since(Version::V1_2),
        _ => listed,
    }
}

fn amend_group_operation(operation: GroupOperation, listed: Requirement) -> Requirement {
    if operation == GroupOperation::ClusteredReduce {
        listed.since(Version::V1_3)
    } else {
        listed
    }
}

fn amend_scope(scope: Scope, listed: Requirement) -> Requirement {
    if scope == Scope::QueueFamily {
        listed.since(Version::V1_5)
    } else {
        listed
    }
}

fn amend_image_operand(bit: ImageOperands, listed: Requirement) -> Requirement {
    match bit {
        ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND => listed.since(Version::V1_4),
        ImageOperands::NONTEMPORAL => listed.since(Version::V1_6),
        _ => listed,
    }
}

fn amend_loop_control(bit: LoopControl, listed: Requirement) -> Requirement {
    match bit {
        LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH => {
            listed.since(Version::V1_1)
        }
        LoopControl::MIN_ITERATIONS
        | LoopControl::MAX_ITERATIONS
        | LoopControl::ITERATION_MULTIPLE
        | LoopControl::PEEL_COUNT
        | LoopControl::PARTIAL_COUNT => listed.since(Version::V1_4),
        _ => listed,
    }
}

fn amend_memory_semantics(bit: MemorySemantics, listed: Requirement) -> Requirement {
    match bit {
        MemorySemantics::OUTPUT_MEMORY
        | MemorySemantics::MAKE_AVAILABLE
        | MemorySemantics::MAKE_VISIBLE => listed.since(Version::V1_5).any_extension(&[]),
        _ => listed,
    }
}
