//! What changed between releases. `"arith: addi subi, math: fma"` is a list of three ops.

use std::ops::RangeInclusive;

use spv_ir::SEGMENT_SIZES;
use spv_syntax::bytecode::PropertySlot::{self, Flag, Integer, Optional, Required};

use super::Elsewhere::{self, *};
use crate::Era::{self, *};

pub type Eras = RangeInclusive<Era>;

/// The ops that each release added, or gave the operands that they have now.
pub const ADDED: &[(Era, &str)] = &[
    (
        V17,
        "bufferization: dealloc, complex: bitcast, gpu: host_unregister, memref: memory_space_cast, \
        scf: forall forall.in_parallel, tensor: bitcast, ub: poison, \
        linalg: abs add ceil conv_3d_ncdhw_fcdhw depthwise_conv_1d_ncw_cw depthwise_conv_3d_ncdhw_cdhw div \
        div_unsigned exp floor log max mul negf softmax sub, \
        llvm: atomicrmw cmpxchg fence intr.abs intr.ctlz intr.cttz \
        intr.fshl intr.rint intr.sadd.sat intr.ssub.sat intr.uadd.sat intr.usub.sat mlir.poison, \
        spirv: CL.printf ConvertPtrToU ConvertUToPtr INTEL.ConvertBF16ToF INTEL.ConvertFToBF16 \
        KHR.CooperativeMatrixLength",
    ),
    (
        V17,
        "spirv: KHR.CooperativeMatrixLoad KHR.CooperativeMatrixStore",
    ),
    (
        V18,
        "arith: maxnumf minnumf, bufferization: materialize_in_destination, llvm: mlir.zero, \
        gpu: binary cluster_dim cluster_id dynamic_shared_memory, linalg: batch_mmt4d batch_vecmat \
        conv_2d_ngchw_gfchw conv_2d_nhwc_fhwc_q, math: acos acosh asin asinh atanh cosh sinh, tensor: concat, \
        spirv: CL.acos CL.acosh CL.asin CL.asinh CL.atan CL.atan2 CL.atanh CL.cosh CL.mix CL.sinh CL.tan Dot \
        GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd \
        GroupNonUniformLogicalOr GroupNonUniformLogicalXor KHR.CooperativeMatrixMulAdd",
    ),
    (
        V19,
        "gpu: cluster_block_id cluster_dim_blocks, vector: deinterleave from_elements interleave step, \
        linalg: conv_2d_ngchw_gfchw_q erf min powf reciprocal round rsqrt select sqrt square tanh",
    ),
    (
        V20,
        "affine: linearize_index, gpu: warp_execute_on_lane_0, llvm: intr.cosh intr.sinh intr.tanh, \
        linalg: conv_2d_nchw_fchw_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q, \
        spirv: EmitVertex EndPrimitive GL.Cross GL.Distance GL.Normalize GL.Reflect GroupNonUniformBallotFindLSB \
        GroupNonUniformBallotFindMSB INTEL.ControlBarrierArrive INTEL.ControlBarrierWait MatrixTimesVector",
    ),
    (
        V21,
        "arith: scaling_extf scaling_truncf, linalg: contract elementwise, vector: to_elements, \
        gpu: rotate subgroup_mma_extract_thread_local subgroup_mma_insert_thread_local, \
        llvm: intr.acos intr.asin intr.atan intr.atan2 intr.exp10 intr.ldexp intr.tan, \
        math: erfc isfinite isinf isnan isnormal, \
        spirv: EXT.ConstantCompositeReplicate EXT.EmitMeshTasks EXT.SetMeshOutputs \
        EXT.SpecConstantCompositeReplicate GL.Acosh GL.Asinh GL.Atanh GL.Exp2 GL.FindILsb GL.FindSMsb GL.Fract \
        GL.Length GL.Log2 GL.PackHalf2x16 GL.UnpackHalf2x16 GroupNonUniformAll GroupNonUniformAllEqual \
        GroupNonUniformAny GroupNonUniformBallotBitCount GroupNonUniformRotateKHR ImageFetch ImageRead \
        ImageSampleExplicitLod ImageSampleImplicitLod ImageSampleProjDrefImplicitLod ImageWrite Kill \
        VectorTimesMatrix",
    ),
    (
        V22,
        "complex: powi, gpu: subgroup_broadcast, math: clampf sincos, memref: distinct_objects, ub: unreachable, \
        spirv: ARM.Graph ARM.GraphConstant ARM.GraphEntryPoint ARM.GraphOutputs GL.PackSnorm4x8 GL.UnpackSnorm4x8 \
        GroupNonUniformQuadSwap INTEL.RoundFToTF32 IsFinite Switch",
    ),
    (
        Main,
        "arith: convertf flush_denormals maximumnumf minimumnumf subui_extended, gpu: ballot, \
        spirv: All Any AtomicLoad AtomicStore CL.cbrt CL.clz CL.copysign CL.ctz CL.erfc CL.exp10 CL.exp2 CL.expm1 \
        CL.fclamp CL.fdim CL.fmod CL.hypot CL.ilogb CL.ldexp CL.log10 CL.log1p CL.log2 CL.pown CL.rootn CL.s_clamp \
        CL.sincos CL.trunc CL.u_clamp ExecutionModeId GL.Atan2 GL.Degrees GL.NClamp GL.NMax GL.NMin GL.Radians \
        GL.SmoothStep GL.Step GL.Trunc GroupNonUniformBroadcastFirst InBoundsAccessChain IsNormal KHR.Expect \
        LifetimeStart LifetimeStop OuterProduct SampledImage SatConvertSToU SatConvertUToS",
    ),
];

/// Each row has an op, its former name and the last era that used it.
pub const RENAMED_OPS: &[(&str, &str, Era)] = &[
    ("arith.maximumf", "arith.maxf", V17),
    ("arith.minimumf", "arith.minf", V17),
    ("bufferization.to_buffer", "bufferization.to_memref", V20),
    ("linalg.pack", "tensor.pack", V20),
    ("linalg.unpack", "tensor.unpack", V20),
];

/// Ops that became a special case of another.
pub const MERGED_OPS: &[(&str, &str)] = &[
    ("vector.splat", "vector.broadcast"),
    ("vector.extractelement", "vector.extract"),
    ("vector.insertelement", "vector.insert"),
    ("linalg.matmul_unsigned", "linalg.matmul"),
    ("linalg.matmul_transpose_a", "linalg.matmul"),
    ("linalg.matmul_transpose_b", "linalg.matmul"),
    ("linalg.batch_matmul_transpose_a", "linalg.batch_matmul"),
    ("linalg.batch_matmul_transpose_b", "linalg.batch_matmul"),
];

/// The ops that the main branch has only as `linalg.elementwise`.
pub const NAMED_ELEMENTWISE: &str = "abs add ceil div div_unsigned erf exp floor log max min mul negf powf reciprocal round rsqrt select sqrt square sub tanh";

/// Each row has ops, a property, its name in other eras, and those eras. No ops stands for all that have it.
pub const RENAMED_PROPERTIES: &[(&str, &str, &str, Eras)] = &[
    ("", "function_type", "type", V11..=V14),
    ("", SEGMENT_SIZES, "operand_segment_sizes", V11..=V16),
    (
        "vector: extract insert",
        "static_position",
        "position",
        V11..=V17,
    ),
    ("vector: transpose", "permutation", "transp", V11..=V17),
    ("affine: for", "lowerBoundMap", "lower_bound", V11..=V17),
    ("affine: for", "upperBoundMap", "upper_bound", V11..=V17),
    (
        "gpu: func",
        "known_block_size",
        "gpu.known_block_size",
        V16..=V18,
    ),
    (
        "gpu: func",
        "known_grid_size",
        "gpu.known_grid_size",
        V16..=V18,
    ),
    ("gpu: func", "gpu.kernel", "kernel", Main..=Main),
    (
        "spirv: ImageDrefGather",
        "image_operands",
        "imageoperands",
        V11..=V20,
    ),
];

/// Each row has an op, a list of `i64`, and the last era that kept that in an array attribute.
pub const NUMBER_LISTS: &[(&str, &str, Era)] = &[
    ("vector.extract", "static_position", V17),
    ("vector.insert", "static_position", V17),
    ("vector.transpose", "permutation", V17),
    ("vector.shuffle", "mask", V19),
    ("vector.constant_mask", "mask_dim_sizes", V19),
    ("vector.multi_reduction", "reduction_dims", V19),
];

/// Each row has an op, the groups of operands that it lacked, and the last era that did.
pub const MISSING_GROUPS: &[(&str, &[usize], Era)] = &[
    ("gpu.launch", &[7, 8, 9], V17),
    ("gpu.launch_func", &[7, 8, 9, 12], V17),
];

const IDS: &str = "gpu: block_dim block_id cluster_block_id cluster_dim cluster_dim_blocks cluster_id global_id \
    grid_dim lane_id num_subgroups subgroup_id subgroup_size thread_id";
const COMPLEX: &str = "complex: abs add angle atan2 conj cos div exp expm1 im log log1p mul neg pow re rsqrt sign \
    sin sqrt sub tan tanh";
const VECTOR_ACCESSES: &str =
    "vector: compressstore expandload gather load maskedload maskedstore scatter store";
const AFFINE_ACCESSES: &str = "affine: load store vector_load vector_store";
const SYMBOLS: &str = "gpu: binary func module, llvm: mlir.global, spirv: ARM.Graph \
    EXT.SpecConstantCompositeReplicate GlobalVariable SpecConstant SpecConstantComposite func module";
const LLVM_ACCESSES: &str = "llvm: atomicrmw cmpxchg load store";

/// Each row has ops, some of their properties, the eras that have those, and what they are in other eras. A property
/// that an op's row declares and that is not here is in every era. One that it does not declare is a discardable
/// attribute in the IR.
pub const PROPERTIES: &[(&str, &str, Eras, Elsewhere)] = &[
    (AFFINE_ACCESSES, "map", V18..=Main, Discardable),
    (AFFINE_ACCESSES, "alignment", Main..=Main, Discardable),
    (
        "affine: for",
        "lowerBoundMap upperBoundMap step",
        V18..=Main,
        Discardable,
    ),
    ("affine: for", SEGMENT_SIZES, V18..=Main, Implied),
    ("affine: if", "condition", V20..=Main, Discardable),
    (
        "affine: delinearize_index",
        "static_basis",
        V20..=Main,
        Implied,
    ),
    ("arith: addi subi muli", "overflowFlags", V18..=Main, Hint),
    ("arith: shli", "overflowFlags", V19..=Main, Hint),
    ("arith: trunci", "overflowFlags", V21..=Main, Hint),
    (
        "arith: cmpf, vector: reduction",
        "fastmath",
        V18..=Main,
        Hint,
    ),
    ("arith: extf truncf", "fastmath", V19..=Main, Hint),
    ("arith: truncf", "roundingmode", V19..=Main, Refused),
    (
        "arith: divsi divui shrsi shrui",
        "isExact",
        V22..=Main,
        Hint,
    ),
    (
        "arith: extui index_castui uitofp",
        "nonNeg",
        Main..=Main,
        Hint,
    ),
    (
        "arith: addf subf mulf divf, math: fma",
        "roundingmode",
        Main..=Main,
        Refused,
    ),
    (
        "builtin: module, func: func, gpu: module",
        "dlti",
        Main..=Main,
        Unsupported,
    ),
    ("builtin: module", "sym_visibility", V11..=Main, Discardable),
    ("bufferization: to_buffer", "read_only", V18..=Main, Hint),
    ("cf: cond_br", "branch_weights", V21..=Main, Hint),
    (COMPLEX, "fastmath", V18..=Main, Hint),
    ("func: call func", "no_inline", V20..=Main, Discardable),
    (
        "func: call call_indirect, spirv: FunctionCall",
        "arg_attrs res_attrs",
        V21..=Main,
        Hint,
    ),
    (IDS, "upper_bound", V19..=Main, Hint),
    ("gpu: barrier", "address_spaces", Main..=Main, Hint),
    ("gpu: barrier", "scope", Main..=Main, Refused),
    (
        "gpu: func",
        "known_block_size known_grid_size",
        V19..=Main,
        Discardable,
    ),
    ("gpu: func", "known_cluster_size", V22..=Main, Discardable),
    (
        "gpu: func",
        "sym_name gpu.kernel workgroup_attributions",
        Main..=Main,
        Discardable,
    ),
    (
        "gpu: launch",
        "workgroup_attributions",
        Main..=Main,
        Discardable,
    ),
    ("gpu: launch", "function module", V22..=Main, Hint),
    (
        "gpu: launch launch_func",
        "cooperative",
        Main..=Main,
        Refused,
    ),
    ("gpu: module", "sym_name", V19..=Main, Discardable),
    (
        "gpu: module",
        "targets offloadingHandler",
        V18..=Main,
        Refused,
    ),
    ("gpu: rotate", "offset width", V22..=Main, Implied),
    (
        "gpu: subgroup_reduce",
        "cluster_size cluster_stride",
        V20..=Main,
        Refused,
    ),
    (SYMBOLS, "sym_visibility", Main..=Main, Discardable),
    ("linalg: matmul", "indexing_maps", V20..=Main, Implied),
    (
        "linalg: batch_matmul batch_reduce_matmul",
        "indexing_maps",
        V21..=Main,
        Implied,
    ),
    (
        "linalg: batch_matmul batch_reduce_matmul",
        "cast",
        V21..=Main,
        Refused,
    ),
    ("memref: load store", "nontemporal", V17..=Main, Hint),
    ("memref: load store", "alignment", V22..=Main, Hint),
    ("memref: load", "invariant", Main..=Main, Hint),
    (
        "memref: expand_shape, tensor: expand_shape",
        "static_output_shape",
        V19..=Main,
        Implied,
    ),
    ("scf: execute_region", "no_inline", V22..=Main, Hint),
    ("scf: for", "unsignedCmp", V22..=Main, Refused),
    ("scf: parallel", "unsignedCmp", Main..=Main, Unsupported),
    ("spirv: GlobalVariable", "built_in", V22..=Main, Discardable),
    ("spirv: GlobalVariable", "builtin", V17..=V21, Hint),
    (
        "spirv: GroupNonUniformQuadSwap",
        "direction",
        Main..=Main,
        Implied,
    ),
    (
        "spirv: KHR.CooperativeMatrixLoad KHR.CooperativeMatrixStore",
        "alignment",
        V21..=Main,
        Refused,
    ),
    ("ub: poison", "value", V18..=Main, Discardable),
    (VECTOR_ACCESSES, "alignment", V22..=Main, Hint),
    ("vector: load store", "nontemporal", V19..=Main, Hint),
    (
        "vector: contract multi_reduction",
        "fastmath",
        Main..=Main,
        Hint,
    ),
    (
        "vector: print",
        "punctuation stringLiteral",
        V18..=Main,
        Refused,
    ),
    // A decoration is a discardable attribute upstream.
    (
        "spirv: Dot FAdd FDiv FMod FMul FNegate FRem FSub GL.Fma VectorTimesScalar",
        "no_contraction",
        NEVER,
        Discardable,
    ),
    // Of the LLVM dialect, the IR declares only what the conversion from SPIR-V sets.
    ("llvm: add mul shl sub", "overflowFlags", V18..=Main, Hint),
    ("llvm: trunc", "overflowFlags", V20..=Main, Hint),
    ("llvm: ashr lshr sdiv udiv", "isExact", V20..=Main, Hint),
    ("llvm: uitofp zext", "nonNeg", V20..=Main, Hint),
    ("llvm: or", "isDisjoint", V20..=Main, Hint),
    ("llvm: fpext fptrunc", "fastmathFlags", Main..=Main, Hint),
    ("llvm: alloca", "inalloca", V17..=Main, Refused),
    ("llvm: br cond_br", "loop_annotation", V17..=Main, Hint),
    ("llvm: switch", "branch_weights", V11..=Main, Hint),
    ("llvm: inttoptr load", "dereferenceable", V21..=Main, Hint),
    ("llvm: getelementptr", "inbounds", V16..=V20, Implied),
    ("llvm: getelementptr", "noWrapFlags", V21..=Main, Hint),
    ("llvm: getelementptr", "inrange", Main..=Main, Hint),
    (
        LLVM_ACCESSES,
        "access_groups alias_scopes noalias_scopes tbaa",
        V17..=Main,
        Hint,
    ),
    (
        "llvm: atomicrmw cmpxchg fence load store",
        "syncscope",
        V17..=Main,
        Refused,
    ),
    ("llvm: atomicrmw cmpxchg", "volatile_", V17..=Main, Refused),
    ("llvm: load store", "ordering", V17..=Main, Refused),
    ("llvm: atomicrmw", "ignore_denormal_mode", Main..=Main, Hint),
    ("llvm: cmpxchg", "weak", V17..=Main, Hint),
    ("llvm: load", "invariant", V18..=Main, Hint),
    ("llvm: load store", "invariantGroup", V20..=Main, Hint),
    ("llvm: load", "noundef range", Main..=Main, Hint),
    (
        "llvm: mlir.global",
        "comdat dso_local section",
        V17..=Main,
        Discardable,
    ),
    ("llvm: mlir.global", "thread_local_", V17..=V22, Refused),
    ("llvm: mlir.global", "dbg_expr", V18..=V19, Hint),
    (
        "llvm: mlir.global",
        "dbg_exprs externally_initialized",
        V20..=Main,
        Hint,
    ),
    (
        "llvm: mlir.global",
        "target_specific_attrs",
        V22..=Main,
        Hint,
    ),
    (
        "llvm: mlir.global",
        "absolute_symbol associated tls_mode",
        Main..=Main,
        Refused,
    ),
    (
        "llvm: call",
        "access_groups alias_scopes noalias_scopes tbaa",
        V17..=Main,
        Hint,
    ),
    ("llvm: call", "branch_weights", V17..=V20, Hint),
    ("llvm: call", "CConv", V18..=Main, Refused),
    ("llvm: call", "callee_type", V18..=V18, Hint),
    (
        "llvm: call",
        "TailCallKind var_callee_type",
        V19..=Main,
        Hint,
    ),
    (
        "llvm: call",
        "convergent memory_effects no_unwind op_bundle_tags will_return",
        V20..=Main,
        Hint,
    ),
    (
        "llvm: call",
        "op_bundle_sizes operandSegmentSizes",
        V20..=Main,
        Implied,
    ),
    (
        "llvm: call",
        "always_inline arg_attrs inline_hint no_inline res_attrs",
        V21..=Main,
        Hint,
    ),
    (
        "llvm: call",
        "builtin trap_func_name nobuiltin",
        Main..=Main,
        Hint,
    ),
    (
        "llvm: call func",
        "allocsize cold default_func_attrs hot minsize modular_format no_caller_saved_registers \
        nobuiltins nocallback noduplicate noreturn optsize returns_twice save_reg_params uniform_work_group_size \
        zero_call_used_regs",
        Main..=Main,
        Hint,
    ),
    (
        "llvm: func",
        "alignment arm_locally_streaming arm_streaming comdat dso_local function_entry_count \
        garbageCollector personality section",
        V17..=Main,
        Discardable,
    ),
    ("llvm: func", "memory", V17..=V19, Hint),
    ("llvm: func", "sym_visibility", V18..=Main, Discardable),
    (
        "llvm: func",
        "arm_in_za arm_inout_za arm_new_za arm_out_za arm_preserves_za arm_streaming_compatible \
        frame_pointer target_cpu target_features vscale_range",
        V18..=Main,
        Discardable,
    ),
    (
        "llvm: func",
        "always_inline convergent fp_contract no_inline no_signed_zeros_fp_math no_unwind optimize_none \
        tune_cpu will_return",
        V19..=Main,
        Discardable,
    ),
    (
        "llvm: func",
        "approx_func_fp_math unsafe_fp_math",
        V19..=V21,
        Hint,
    ),
    (
        "llvm: func",
        "denormal_fp_math denormal_fp_math_f32 no_infs_fp_math no_nans_fp_math",
        V19..=V22,
        Hint,
    ),
    (
        "llvm: func",
        "intel_reqd_sub_group_size memory_effects reqd_work_group_size vec_type_hint \
        work_group_size_hint",
        V20..=Main,
        Discardable,
    ),
    (
        "llvm: func",
        "instrument_function_entry instrument_function_exit prefer_vector_width reciprocal_estimates \
        uwtable_kind",
        V21..=Main,
        Hint,
    ),
    ("llvm: func", "inline_hint", V22..=Main, Hint),
    (
        "llvm: func",
        "denormal_fpenv disable_tail_calls function_metadata sample_profile_suffix_elision_policy \
        use_sample_profile",
        Main..=Main,
        Hint,
    ),
];

const NEVER: Eras = V12..=V11;

/// The properties that bytecode stores otherwise than their rows suggest. Those that no row declares are optional.
pub const ENCODINGS: &[(&str, PropertySlot, Eras)] = &[
    ("affine: linearize_index", Flag("disjoint"), V20..=Main),
    ("gpu: func", Required("sym_name"), Main..=Main),
    (
        "spirv: GroupNonUniformQuadSwap",
        Required("direction"),
        Main..=Main,
    ),
    (
        "vector: transfer_read transfer_write",
        Optional("in_bounds"),
        V17..=V18,
    ),
    (
        "llvm: add mul shl sub trunc",
        Integer("overflowFlags"),
        V19..=Main,
    ),
    ("llvm: getelementptr", Integer("noWrapFlags"), V21..=Main),
    (
        "llvm: alloca getelementptr",
        Optional("elem_type"),
        V17..=V17,
    ),
    ("llvm: call", Optional("callee"), V17..=Main),
    ("llvm: call", Required("op_bundle_sizes"), V20..=Main),
    ("llvm: mlir.global", Optional("addr_space"), V17..=Main),
    ("llvm: mlir.global", Required("linkage"), V17..=Main),
];

/// The kinds of `memref.atomic_rmw` and of `affine.parallel`'s reductions, by their numbers up to release 21.
pub const FORMER_RMW_KINDS: [&str; 15] = [
    "addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf", "mins", "minu", "mulf",
    "muli", "ori", "andi", "maxnumf", "minnumf",
];

/// The types and the attributes that each release added.
pub const ADDED_NAMES: &[(Era, &str)] = &[
    (
        V17,
        "#spirv.linkage_attributes tf32 f8E4M3FNUZ f8E5M2FNUZ f8E4M3B11FNUZ",
    ),
    (V18, "#spirv.coop_matrix_props_khr"),
    (V19, "f8E4M3"),
    (
        V20,
        "#spirv.cache_control_load_intel #spirv.cache_control_store_intel",
    ),
    (V20, "f8E3M4 f8E8M0FNU f6E2M3FN f6E3M2FN f4E2M1FN"),
    (V21, "!spirv.arm.tensor #gpu.mask"),
    (Main, "!spirv.sampler"),
];
