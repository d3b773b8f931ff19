// The instructions that mlir-opt has no op for go through both forms unchanged.
// RUN: spv-opt %s -o %t
// RUN: spv-opt %t | diff %t -
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!texture>
!matrix = !spirv.matrix<4 x vector<4xf32>>
!floats = !spirv.ptr<f32, StorageBuffer>
!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>)>, StorageBuffer>

func.func @added(
    %f: f32, %i: i32, %t: i1, %d: f64, %f2: vector<2xf32>, %f4: vector<4xf32>, %i2: vector<2xi32>,
    %i4: vector<4xi32>, %t2: vector<2xi1>, %pf: !floats, %m: !matrix, %buffer: !buffer, %sampled: !sampled,
    %texture: !texture, %s: !spirv.struct<(f32, f32)>, %texels: !spirv.ptr<!texture, UniformConstant>) {
  %zero = spirv.Constant 0 : i32
  spirv.KHR.Fma %f, %f, %f : f32
  spirv.GL.Trunc %f : f32
  spirv.GL.Radians %f : f32
  spirv.GL.Degrees %f : f32
  spirv.GL.Atan2 %f, %f : f32
  spirv.GL.Step %f, %f : f32
  spirv.GL.NMin %f, %f : f32
  spirv.GL.NMax %f, %f : f32
  spirv.GL.SmoothStep %f, %f, %f : f32
  spirv.GL.FaceForward %f, %f, %f : f32
  spirv.GL.NClamp %f, %f, %f : f32
  spirv.GL.IMix %i, %i, %i : i32
  spirv.GL.PackSnorm2x16 %f2 : vector<2xf32> -> i32
  spirv.GL.PackUnorm2x16 %f2 : vector<2xf32> -> i32
  spirv.GL.PackUnorm4x8 %f4 : vector<4xf32> -> i32
  spirv.GL.UnpackSnorm2x16 %i : i32 -> vector<2xf32>
  spirv.GL.UnpackUnorm2x16 %i : i32 -> vector<2xf32>
  spirv.GL.UnpackUnorm4x8 %i : i32 -> vector<4xf32>
  spirv.CL.acospi %f : f32
  spirv.CL.asinpi %f : f32
  spirv.CL.atanpi %f : f32
  spirv.CL.cbrt %f : f32
  spirv.CL.cospi %f : f32
  spirv.CL.erfc %f : f32
  spirv.CL.exp2 %f : f32
  spirv.CL.exp10 %f : f32
  spirv.CL.expm1 %f : f32
  spirv.CL.lgamma %f : f32
  spirv.CL.log2 %f : f32
  spirv.CL.log10 %f : f32
  spirv.CL.log1p %f : f32
  spirv.CL.logb %f : f32
  spirv.CL.sinpi %f : f32
  spirv.CL.tanpi %f : f32
  spirv.CL.tgamma %f : f32
  spirv.CL.trunc %f : f32
  spirv.CL.degrees %f : f32
  spirv.CL.radians %f : f32
  spirv.CL.sign %f : f32
  spirv.CL.normalize %f : f32
  spirv.CL.fast_normalize %f : f32
  spirv.CL.half_cos %f : f32
  spirv.CL.half_exp %f : f32
  spirv.CL.half_exp2 %f : f32
  spirv.CL.half_exp10 %f : f32
  spirv.CL.half_log %f : f32
  spirv.CL.half_log2 %f : f32
  spirv.CL.half_log10 %f : f32
  spirv.CL.half_recip %f : f32
  spirv.CL.half_rsqrt %f : f32
  spirv.CL.half_sin %f : f32
  spirv.CL.half_sqrt %f : f32
  spirv.CL.half_tan %f : f32
  spirv.CL.native_cos %f : f32
  spirv.CL.native_exp %f : f32
  spirv.CL.native_exp2 %f : f32
  spirv.CL.native_exp10 %f : f32
  spirv.CL.native_log %f : f32
  spirv.CL.native_log2 %f : f32
  spirv.CL.native_log10 %f : f32
  spirv.CL.native_recip %f : f32
  spirv.CL.native_rsqrt %f : f32
  spirv.CL.native_sin %f : f32
  spirv.CL.native_sqrt %f : f32
  spirv.CL.native_tan %f : f32
  spirv.CL.atan2pi %f, %f : f32
  spirv.CL.copysign %f, %f : f32
  spirv.CL.fdim %f, %f : f32
  spirv.CL.fmod %f, %f : f32
  spirv.CL.hypot %f, %f : f32
  spirv.CL.maxmag %f, %f : f32
  spirv.CL.minmag %f, %f : f32
  spirv.CL.nextafter %f, %f : f32
  spirv.CL.powr %f, %f : f32
  spirv.CL.remainder %f, %f : f32
  spirv.CL.half_divide %f, %f : f32
  spirv.CL.half_powr %f, %f : f32
  spirv.CL.native_divide %f, %f : f32
  spirv.CL.native_powr %f, %f : f32
  spirv.CL.fmax_common %f, %f : f32
  spirv.CL.fmin_common %f, %f : f32
  spirv.CL.step %f, %f : f32
  spirv.CL.cross %f, %f : f32
  spirv.CL.mad %f, %f, %f : f32
  spirv.CL.fclamp %f, %f, %f : f32
  spirv.CL.smoothstep %f, %f, %f : f32
  spirv.CL.u_abs %i : i32
  spirv.CL.clz %i : i32
  spirv.CL.ctz %i : i32
  spirv.CL.popcount %i : i32
  spirv.CL.s_abs_diff %i, %i : i32
  spirv.CL.u_abs_diff %i, %i : i32
  spirv.CL.s_add_sat %i, %i : i32
  spirv.CL.u_add_sat %i, %i : i32
  spirv.CL.s_sub_sat %i, %i : i32
  spirv.CL.u_sub_sat %i, %i : i32
  spirv.CL.s_hadd %i, %i : i32
  spirv.CL.u_hadd %i, %i : i32
  spirv.CL.s_rhadd %i, %i : i32
  spirv.CL.u_rhadd %i, %i : i32
  spirv.CL.s_mul_hi %i, %i : i32
  spirv.CL.u_mul_hi %i, %i : i32
  spirv.CL.s_mul24 %i, %i : i32
  spirv.CL.u_mul24 %i, %i : i32
  spirv.CL.rotate %i, %i : i32
  spirv.CL.s_clamp %i, %i, %i : i32
  spirv.CL.u_clamp %i, %i, %i : i32
  spirv.CL.s_mad_hi %i, %i, %i : i32
  spirv.CL.u_mad_hi %i, %i, %i : i32
  spirv.CL.s_mad_sat %i, %i, %i : i32
  spirv.CL.u_mad_sat %i, %i, %i : i32
  spirv.CL.s_mad24 %i, %i, %i : i32
  spirv.CL.u_mad24 %i, %i, %i : i32
  spirv.CL.length %f2 : vector<2xf32> -> f32
  spirv.CL.fast_length %f2 : vector<2xf32> -> f32
  spirv.CL.distance %f, %f : f32, f32 -> f32
  spirv.CL.fast_distance %f, %f : f32, f32 -> f32
  spirv.GL.PackDouble2x32 %i2 : vector<2xi32> -> f64
  spirv.GL.UnpackDouble2x32 %d : f64 -> vector<2xi32>
  spirv.GL.Determinant %m : !matrix -> f32
  spirv.GL.MatrixInverse %m : !matrix
  spirv.GL.ModfStruct %f : f32 -> !spirv.struct<(f32, f32)>
  spirv.GL.Modf %f, %pf : f32, !floats -> f32
  spirv.GL.Frexp %f, %pf : f32, !floats -> f32
  spirv.CL.fract %f, %pf : f32, !floats -> f32
  spirv.CL.frexp %f, %pf : f32, !floats -> f32
  spirv.CL.lgamma_r %f, %pf : f32, !floats -> f32
  spirv.CL.modf %f, %pf : f32, !floats -> f32
  spirv.CL.sincos %f, %pf : f32, !floats -> f32
  spirv.GL.Refract %f2, %f2, %f : vector<2xf32>, vector<2xf32>, f32 -> vector<2xf32>
  spirv.GL.InterpolateAtCentroid %pf : !floats -> f32
  spirv.GL.InterpolateAtSample %pf, %i : !floats, i32 -> f32
  spirv.GL.InterpolateAtOffset %pf, %f2 : !floats, vector<2xf32> -> f32
  spirv.CL.ldexp %f, %i : f32, i32 -> f32
  spirv.CL.pown %f, %i : f32, i32 -> f32
  spirv.CL.rootn %f, %i : f32, i32 -> f32
  spirv.CL.remquo %f, %f, %pf : f32, f32, !floats -> f32
  spirv.CL.select %i, %i, %i : i32, i32, i32 -> i32
  spirv.CL.bitselect %i, %i, %i : i32, i32, i32 -> i32
  spirv.CL.ilogb %f : f32 -> i32
  spirv.CL.nan %i : i32 -> f32
  spirv.CL.s_upsample %i, %i : i32, i32 -> i64
  spirv.CL.u_upsample %i, %i : i32, i32 -> i64
  spirv.CL.shuffle %f4, %i2 : vector<4xf32>, vector<2xi32> -> vector<2xf32>
  spirv.CL.shuffle2 %f4, %f4, %i2 : vector<4xf32>, vector<4xf32>, vector<2xi32> -> vector<2xf32>
  spirv.CL.vload_half %i, %pf : i32, !floats -> f32
  spirv.CL.vloadn %i, %pf {n = 2 : i32} : i32, !floats -> vector<2xf32>
  spirv.CL.vload_halfn %i, %pf {n = 2 : i32} : i32, !floats -> vector<2xf32>
  spirv.CL.vloada_halfn %i, %pf {n = 2 : i32} : i32, !floats -> vector<2xf32>
  spirv.CL.vstoren %f2, %i, %pf : vector<2xf32>, i32, !floats
  spirv.CL.vstore_half %f2, %i, %pf : vector<2xf32>, i32, !floats
  spirv.CL.vstore_halfn %f2, %i, %pf : vector<2xf32>, i32, !floats
  spirv.CL.vstorea_halfn %f2, %i, %pf : vector<2xf32>, i32, !floats
  spirv.CL.vstore_half_r %f2, %i, %pf {mode = #spirv.fp_rounding_mode<RTZ>} : vector<2xf32>, i32, !floats
  spirv.CL.vstore_halfn_r %f2, %i, %pf {mode = #spirv.fp_rounding_mode<RTZ>} : vector<2xf32>, i32, !floats
  spirv.CL.vstorea_halfn_r %f2, %i, %pf {mode = #spirv.fp_rounding_mode<RTZ>} : vector<2xf32>, i32, !floats
  spirv.CL.prefetch %pf, %i : !floats, i32
  spirv.ArrayLength %buffer[0] : !buffer -> i32
  spirv.CopyMemorySized %pf, %pf, %i : !floats, !floats, i32
  spirv.LifetimeStart %pf, 4 : !floats
  spirv.LifetimeStop %pf, 4 : !floats
  spirv.PtrEqual %pf, %pf : !floats, !floats
  spirv.PtrNotEqual %pf, %pf : !floats, !floats
  spirv.PtrDiff %pf, %pf : !floats, !floats -> i32
  spirv.GenericPtrMemSemantics %pf : !floats -> i32
  spirv.CopyObject %s : !spirv.struct<(f32, f32)>
  spirv.AtomicLoad <Device> <None> %pf : !floats
  spirv.AtomicFlagTestAndSet <Device> <None> %pf : !floats
  spirv.AtomicFlagClear <Device> <None> %pf : !floats
  spirv.DPdx %f : f32
  spirv.DPdy %f : f32
  spirv.Fwidth %f : f32
  spirv.DPdxFine %f : f32
  spirv.DPdyFine %f : f32
  spirv.FwidthFine %f : f32
  spirv.DPdxCoarse %f : f32
  spirv.DPdyCoarse %f : f32
  spirv.FwidthCoarse %f : f32
  spirv.IsNormal %f : f32
  spirv.SignBitSet %f : f32
  spirv.QuantizeToF16 %f : f32
  spirv.Any %t2 : vector<2xi1>
  spirv.All %t2 : vector<2xi1>
  spirv.OuterProduct %f4, %f4 : vector<4xf32>, vector<4xf32> -> !matrix
  spirv.EmitStreamVertex %i : i32
  spirv.EndStreamPrimitive %i : i32
  spirv.GroupAll <Workgroup> %t : i1
  spirv.GroupAny <Workgroup> %t : i1
  spirv.GroupNonUniformInverseBallot <Subgroup> %i4 : vector<4xi32>
  spirv.GroupNonUniformBroadcastFirst <Subgroup> %i4 : vector<4xi32>
  spirv.GroupNonUniformBallotBitExtract <Subgroup> %i4, %i : vector<4xi32>, i32
  spirv.GroupNonUniformQuadBroadcast <Subgroup> %i4, %i : vector<4xi32>, i32
  spirv.KHR.SubgroupAll %t : i1
  spirv.KHR.SubgroupAny %t : i1
  spirv.KHR.SubgroupAllEqual %t : i1
  spirv.SampledImage %texture, %i : !texture, i32 -> !sampled
  spirv.ImageSampleProjImplicitLod %sampled, %f4 : !sampled, vector<4xf32> -> vector<4xf32>
  spirv.ImageSampleDrefImplicitLod %sampled, %f2, %f : !sampled, vector<2xf32>, f32 -> f32
  spirv.ImageGather %sampled, %f2, %i : !sampled, vector<2xf32>, i32 -> vector<4xf32>
  spirv.ImageTexelPointer %texels, %i2, %i : !spirv.ptr<!texture, UniformConstant>, vector<2xi32>, i32 -> !spirv.ptr<f32, Image>
  spirv.ImageQuerySizeLod %texture, %i : !texture, i32 -> vector<2xi32>
  spirv.ImageQueryLod %sampled, %f2 : !sampled, vector<2xf32> -> vector<2xf32>
  spirv.ImageQueryLevels %texture : !texture -> i32
  spirv.ImageQuerySamples %texture : !texture -> i32
  spirv.ImageQueryFormat %texture : !texture -> i32
  spirv.ImageQueryOrder %texture : !texture -> i32
  spirv.AtomicStore <Device> <None> %pf, %f : !floats
  spirv.EXT.AtomicFMin <Device> <None> %pf, %f : !floats
  spirv.EXT.AtomicFMax <Device> <None> %pf, %f : !floats
  spirv.InBoundsAccessChain %buffer[%zero, %i] : !buffer, i32, i32 -> !floats
  spirv.CopyLogical %s : !spirv.struct<(f32, f32)> to !spirv.struct<(f32 [0], f32 [4])>
  spirv.LessOrGreater %f, %f : f32
  spirv.KHR.Expect %i, %i : i32
  spirv.SatConvertSToU %i : i32 to i8
  spirv.SatConvertUToS %i : i32 to i8
  spirv.ImageSampleProjExplicitLod %sampled, %f4 ["Grad|ConstOffset"], %f2, %f2, %i2 : !sampled, vector<4xf32>, vector<2xf32>, vector<2xf32>, vector<2xi32> -> vector<4xf32>
  spirv.ImageSampleDrefExplicitLod %sampled, %f4, %f ["Lod"], %f : !sampled, vector<4xf32>, f32, f32 -> f32
  spirv.ImageSampleProjDrefExplicitLod %sampled, %f4, %f ["Lod"], %f : !sampled, vector<4xf32>, f32, f32 -> f32
  spirv.ImageFetch %texture, %i2 ["Lod"], %i : !texture, vector<2xi32>, i32 -> vector<4xf32>
  spirv.DemoteToHelperInvocation
  spirv.EXT.BeginInvocationInterlock
  spirv.EXT.EndInvocationInterlock
  spirv.KHR.ReadClock <Subgroup> : i64
  spirv.EXT.IsHelperInvocation
  spirv.TerminateInvocation
}
