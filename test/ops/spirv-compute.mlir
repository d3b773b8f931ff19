// RUN: spv-opt %s -o %t
// RUN: spv-opt %t | diff %t -
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -

!combined = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>>
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>
!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!storage = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>
!matrix = !spirv.matrix<4 x vector<4xf32>>
!a = !spirv.coopmatrix<4x4xi32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<4x4xi32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<4x4xi32, Subgroup, MatrixAcc>

func.func @arithmetic(%f4: vector<4xf32>, %f: f32, %i: i32) {
  spirv.Dot %f4, %f4 : vector<4xf32> -> f32
  spirv.FAdd %f, %f : f32
  spirv.FDiv %f, %f : f32
  spirv.FMod %f, %f : f32
  spirv.FMul %f, %f : f32
  spirv.FNegate %f : f32
  spirv.FRem %f, %f : f32
  spirv.FSub %f, %f : f32
  spirv.IAdd %i, %i : i32
  spirv.IAddCarry %i, %i : !spirv.struct<(i32, i32)>
  spirv.IMul %i, %i : i32
  spirv.ISub %i, %i : i32
  spirv.ISubBorrow %i, %i : !spirv.struct<(i32, i32)>
  spirv.SDiv %i, %i : i32
  spirv.SMod %i, %i : i32
  spirv.SMulExtended %i, %i : !spirv.struct<(i32, i32)>
  spirv.SNegate %i : i32
  spirv.SRem %i, %i : i32
  spirv.UDiv %i, %i : i32
  spirv.UMod %i, %i : i32
  spirv.UMulExtended %i, %i : !spirv.struct<(i32, i32)>
  spirv.VectorTimesScalar %f4, %f : (vector<4xf32>, f32) -> vector<4xf32>
  return
}

func.func @atomic(%p: !spirv.ptr<i32, Workgroup>, %i: i32, %pf: !spirv.ptr<f32, Workgroup>, %f: f32) {
  spirv.AtomicAnd <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicCompareExchange <Workgroup> <None> <None> %p, %i, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %i, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicExchange <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicIAdd <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicIDecrement <Workgroup> <None> %p : !spirv.ptr<i32, Workgroup>
  spirv.AtomicIIncrement <Workgroup> <None> %p : !spirv.ptr<i32, Workgroup>
  spirv.AtomicISub <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicOr <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicSMax <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicSMin <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicUMax <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicUMin <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.AtomicXor <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  spirv.EXT.AtomicFAdd <Workgroup> <None> %pf, %f : !spirv.ptr<f32, Workgroup>
  return
}

func.func @barrier() {
  spirv.ControlBarrier <Subgroup>, <Workgroup>, <None>
  spirv.MemoryBarrier <Workgroup>, <None>
  return
}

func.func @bit(%i: i32) {
  spirv.BitCount %i : i32
  spirv.BitFieldInsert %i, %i, %i, %i : i32, i32, i32
  spirv.BitFieldSExtract %i, %i, %i : i32, i32, i32
  spirv.BitFieldUExtract %i, %i, %i : i32, i32, i32
  spirv.BitReverse %i : i32
  spirv.BitwiseAnd %i, %i : i32
  spirv.BitwiseOr %i, %i : i32
  spirv.BitwiseXor %i, %i : i32
  spirv.Not %i : i32
  spirv.ShiftLeftLogical %i, %i : i32, i32
  spirv.ShiftRightArithmetic %i, %i : i32, i32
  spirv.ShiftRightLogical %i, %i : i32, i32
  return
}

func.func @cast(%i: i32, %f: f32, %p: !spirv.ptr<i32, Workgroup>, %generic: !spirv.ptr<i32, Generic>) {
  spirv.Bitcast %i : i32 to f32
  spirv.ConvertFToS %f : f32 to i32
  spirv.ConvertFToU %f : f32 to i32
  spirv.ConvertPtrToU %p : !spirv.ptr<i32, Workgroup> to i32
  spirv.ConvertSToF %i : i32 to f32
  spirv.ConvertUToF %i : i32 to f32
  spirv.ConvertUToPtr %i : i32 to !spirv.ptr<i32, Workgroup>
  spirv.FConvert %f : f32 to f64
  spirv.GenericCastToPtr %generic : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, Workgroup>
  spirv.GenericCastToPtrExplicit %generic : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, Workgroup>
  spirv.PtrCastToGeneric %p : !spirv.ptr<i32, Workgroup> to !spirv.ptr<i32, Generic>
  spirv.SConvert %i : i32 to i64
  spirv.UConvert %i : i32 to i64
  return
}

func.func @cl(%f: f32, %text: !spirv.ptr<i8, UniformConstant>, %i: i32) {
  spirv.CL.acos %f : f32
  spirv.CL.acosh %f : f32
  spirv.CL.asin %f : f32
  spirv.CL.asinh %f : f32
  spirv.CL.atan %f : f32
  spirv.CL.atan2 %f, %f : f32
  spirv.CL.atanh %f : f32
  spirv.CL.ceil %f : f32
  spirv.CL.cos %f : f32
  spirv.CL.cosh %f : f32
  spirv.CL.erf %f : f32
  spirv.CL.exp %f : f32
  spirv.CL.fabs %f : f32
  spirv.CL.floor %f : f32
  spirv.CL.fma %f, %f, %f : f32
  spirv.CL.fmax %f, %f : f32
  spirv.CL.fmin %f, %f : f32
  spirv.CL.log %f : f32
  spirv.CL.mix %f, %f, %f : f32
  spirv.CL.pow %f, %f : f32
  spirv.CL.printf %text %i : !spirv.ptr<i8, UniformConstant>, i32 -> i32
  spirv.CL.rint %f : f32
  spirv.CL.round %f : f32
  spirv.CL.rsqrt %f : f32
  spirv.CL.s_abs %i : i32
  spirv.CL.s_max %i, %i : i32
  spirv.CL.s_min %i, %i : i32
  spirv.CL.sin %f : f32
  spirv.CL.sinh %f : f32
  spirv.CL.sqrt %f : f32
  spirv.CL.tan %f : f32
  spirv.CL.tanh %f : f32
  spirv.CL.u_max %i, %i : i32
  spirv.CL.u_min %i, %i : i32
  return
}

func.func @composite(%f: f32, %f4: vector<4xf32>, %i4: vector<4xi32>, %i: i32) {
  spirv.CompositeConstruct %f, %f : (f32, f32) -> vector<2xf32>
  spirv.CompositeExtract %f4[0 : i32] : vector<4xf32>
  spirv.CompositeInsert %f, %f4[0 : i32] : f32 into vector<4xf32>
  spirv.VectorExtractDynamic %i4[%i] : vector<4xi32>, i32
  spirv.VectorInsertDynamic %i, %i4[%i] : vector<4xi32>, i32
  spirv.VectorShuffle [0 : i32, 5 : i32] %f4, %f4 : vector<4xf32>, vector<4xf32> -> vector<2xf32>
  return
}

func.func @cooperative_matrix(%p: !spirv.ptr<i32, Workgroup>, %i: i32, %a: !a, %b: !b, %c: !c) {
  spirv.KHR.CooperativeMatrixLength : !a
  spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor> : !spirv.ptr<i32, Workgroup>, i32 -> !a
  spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a, !b -> !c
  spirv.KHR.CooperativeMatrixStore %p, %a, %i, <RowMajor> : !spirv.ptr<i32, Workgroup>, !a, i32
  spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor>, <Aligned>, 8 : !spirv.ptr<i32, Workgroup>, i32 -> !a
  spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned|AccSat> : !a, !b -> !c
  return
}

func.func @dot_product(%bytes: vector<4xi8>, %i: i32) {
  spirv.SDot %bytes, %bytes : vector<4xi8> -> i32
  spirv.SDotAccSat %bytes, %bytes, %i : vector<4xi8> -> i32
  spirv.SUDot %bytes, %bytes : vector<4xi8> -> i32
  spirv.SUDotAccSat %bytes, %bytes, %i : vector<4xi8> -> i32
  spirv.UDot %bytes, %bytes : vector<4xi8> -> i32
  spirv.UDotAccSat %bytes, %bytes, %i : vector<4xi8> -> i32
  spirv.UDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
  return
}

func.func @gl(%f: f32, %i: i32, %f2: vector<2xf32>, %f4: vector<4xf32>) {
  spirv.GL.Acos %f : f32
  spirv.GL.Acosh %f : f32
  spirv.GL.Asin %f : f32
  spirv.GL.Asinh %f : f32
  spirv.GL.Atan %f : f32
  spirv.GL.Atanh %f : f32
  spirv.GL.Ceil %f : f32
  spirv.GL.Cos %f : f32
  spirv.GL.Cosh %f : f32
  spirv.GL.Cross %f, %f : f32
  spirv.GL.Distance %f, %f : f32, f32 -> f32
  spirv.GL.Exp %f : f32
  spirv.GL.Exp2 %f : f32
  spirv.GL.FAbs %f : f32
  spirv.GL.FClamp %f, %f, %f : f32
  spirv.GL.FMax %f, %f : f32
  spirv.GL.FMin %f, %f : f32
  spirv.GL.FMix %f : f32, %f : f32, %f : f32 -> f32
  spirv.GL.FSign %f : f32
  spirv.GL.FindILsb %i : i32
  spirv.GL.FindSMsb %i : i32
  spirv.GL.FindUMsb %i : i32
  spirv.GL.Floor %f : f32
  spirv.GL.Fma %f, %f, %f : f32
  spirv.GL.Fract %f : f32
  spirv.GL.FrexpStruct %f : f32 -> !spirv.struct<(f32, i32)>
  spirv.GL.InverseSqrt %f : f32
  spirv.GL.Ldexp %f : f32, %i : i32 -> f32
  spirv.GL.Length %f : f32 -> f32
  spirv.GL.Log %f : f32
  spirv.GL.Log2 %f : f32
  spirv.GL.Normalize %f : f32
  spirv.GL.PackHalf2x16 %f2 : vector<2xf32> -> i32
  spirv.GL.PackSnorm4x8 %f4 : vector<4xf32> -> i32
  spirv.GL.Pow %f, %f : f32
  spirv.GL.Reflect %f, %f : f32
  spirv.GL.Round %f : f32
  spirv.GL.RoundEven %f : f32
  spirv.GL.SAbs %i : i32
  spirv.GL.SClamp %i, %i, %i : i32
  spirv.GL.SMax %i, %i : i32
  spirv.GL.SMin %i, %i : i32
  spirv.GL.SSign %i : i32
  spirv.GL.Sin %f : f32
  spirv.GL.Sinh %f : f32
  spirv.GL.Sqrt %f : f32
  spirv.GL.Tan %f : f32
  spirv.GL.Tanh %f : f32
  spirv.GL.UClamp %i, %i, %i : i32
  spirv.GL.UMax %i, %i : i32
  spirv.GL.UMin %i, %i : i32
  spirv.GL.UnpackHalf2x16 %i : i32 -> vector<2xf32>
  spirv.GL.UnpackSnorm4x8 %i : i32 -> vector<4xf32>
  return
}

func.func @group(%i: i32, %f: f32, %t: i1) {
  spirv.GroupBroadcast <Subgroup> %i, %i : i32, i32
  spirv.GroupFAdd <Subgroup> <Reduce> %f : f32
  spirv.GroupFMax <Subgroup> <Reduce> %f : f32
  spirv.GroupFMin <Subgroup> <Reduce> %f : f32
  spirv.GroupIAdd <Subgroup> <Reduce> %i : i32
  spirv.GroupSMax <Subgroup> <Reduce> %i : i32
  spirv.GroupSMin <Subgroup> <Reduce> %i : i32
  spirv.GroupUMax <Subgroup> <Reduce> %i : i32
  spirv.GroupUMin <Subgroup> <Reduce> %i : i32
  spirv.KHR.GroupFMul <Subgroup> <Reduce> %f : f32
  spirv.KHR.GroupIMul <Subgroup> <Reduce> %i : i32
  spirv.KHR.SubgroupBallot %t : vector<4xi32>
  return
}

func.func @image(%combined: !combined, %sampled: !sampled, %f2: vector<2xf32>, %f: f32, %texture: !texture, %i2: vector<2xi32>, %storage: !storage, %f4: vector<4xf32>) {
  spirv.Image %combined : !combined
  spirv.ImageDrefGather %sampled, %f2, %f : !sampled, vector<2xf32>, f32 -> vector<4xf32>
  spirv.ImageFetch %texture, %i2 : !texture, vector<2xi32> -> vector<4xf32>
  spirv.ImageQuerySize %storage : !storage -> vector<2xi32>
  spirv.ImageRead %storage, %i2 : !storage, vector<2xi32> -> vector<4xf32>
  spirv.ImageSampleExplicitLod %sampled, %f2 ["Lod"], %f : !sampled, vector<2xf32>, f32 -> vector<4xf32>
  spirv.ImageSampleImplicitLod %sampled, %f2 : !sampled, vector<2xf32> -> vector<4xf32>
  spirv.ImageSampleProjDrefImplicitLod %sampled, %f4, %f : !sampled, vector<4xf32>, f32 -> f32
  spirv.ImageWrite %storage, %i2, %f4 : !storage, vector<2xi32>, vector<4xf32>
  return
}

func.func @intel(%h: i16, %f: f32, %p: !spirv.ptr<i32, Workgroup>, %i: i32) {
  spirv.INTEL.ControlBarrierArrive <Subgroup> <Workgroup> <None>
  spirv.INTEL.ControlBarrierWait <Subgroup> <Workgroup> <None>
  spirv.INTEL.ConvertBF16ToF %h : i16 to f32
  spirv.INTEL.ConvertFToBF16 %f : f32 to i16
  spirv.INTEL.RoundFToTF32 %f : f32 to f32
  spirv.INTEL.SubgroupBlockRead %p : !spirv.ptr<i32, Workgroup> -> i32
  spirv.INTEL.SubgroupBlockWrite "Workgroup" %p, %i : i32
  return
}

func.func @logical(%f: f32, %i: i32, %t: i1) {
  spirv.FOrdEqual %f, %f : f32
  spirv.FOrdGreaterThan %f, %f : f32
  spirv.FOrdGreaterThanEqual %f, %f : f32
  spirv.FOrdLessThan %f, %f : f32
  spirv.FOrdLessThanEqual %f, %f : f32
  spirv.FOrdNotEqual %f, %f : f32
  spirv.FUnordEqual %f, %f : f32
  spirv.FUnordGreaterThan %f, %f : f32
  spirv.FUnordGreaterThanEqual %f, %f : f32
  spirv.FUnordLessThan %f, %f : f32
  spirv.FUnordLessThanEqual %f, %f : f32
  spirv.FUnordNotEqual %f, %f : f32
  spirv.IEqual %i, %i : i32
  spirv.INotEqual %i, %i : i32
  spirv.IsFinite %f : f32
  spirv.IsInf %f : f32
  spirv.IsNan %f : f32
  spirv.KHR.AssumeTrue %t
  spirv.LogicalAnd %t, %t : i1
  spirv.LogicalEqual %t, %t : i1
  spirv.LogicalNot %t : i1
  spirv.LogicalNotEqual %t, %t : i1
  spirv.LogicalOr %t, %t : i1
  spirv.Ordered %f, %f : f32
  spirv.SGreaterThan %i, %i : i32
  spirv.SGreaterThanEqual %i, %i : i32
  spirv.SLessThan %i, %i : i32
  spirv.SLessThanEqual %i, %i : i32
  spirv.Select %t, %i, %i : i1, i32
  spirv.UGreaterThan %i, %i : i32
  spirv.UGreaterThanEqual %i, %i : i32
  spirv.ULessThan %i, %i : i32
  spirv.ULessThanEqual %i, %i : i32
  spirv.Unordered %f, %f : f32
  return
}

func.func @matrix(%matrix: !matrix, %f: f32, %f4: vector<4xf32>) {
  spirv.MatrixTimesMatrix %matrix, %matrix : !matrix, !matrix -> !matrix
  spirv.MatrixTimesScalar %matrix, %f : !matrix, f32
  spirv.MatrixTimesVector %matrix, %f4 : !matrix, vector<4xf32> -> vector<4xf32>
  spirv.Transpose %matrix : !matrix -> !matrix
  spirv.VectorTimesMatrix %f4, %matrix : vector<4xf32>, !matrix -> vector<4xf32>
  return
}

func.func @non_uniform(%t: i1, %i: i32, %i4: vector<4xi32>, %f: f32) {
  %one = spirv.Constant 1 : i32
  spirv.GroupNonUniformAll <Subgroup> %t : i1
  spirv.GroupNonUniformAllEqual <Subgroup> %i : i32, i1
  spirv.GroupNonUniformAny <Subgroup> %t : i1
  spirv.GroupNonUniformBallot <Subgroup> %t : vector<4xi32>
  spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %i4 : vector<4xi32> -> i32
  spirv.GroupNonUniformBallotFindLSB <Subgroup> %i4 : vector<4xi32>, i32
  spirv.GroupNonUniformBallotFindMSB <Subgroup> %i4 : vector<4xi32>, i32
  spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformBroadcast <Subgroup> %i, %one : i32, i32
  spirv.GroupNonUniformElect <Subgroup> : i1
  spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %f : f32 -> f32
  spirv.GroupNonUniformFMax <Subgroup> <Reduce> %f : f32 -> f32
  spirv.GroupNonUniformFMin <Subgroup> <Reduce> %f : f32 -> f32
  spirv.GroupNonUniformFMul <Subgroup> <Reduce> %f : f32 -> f32
  spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformIMul <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformLogicalAnd <Subgroup> <Reduce> %t : i1 -> i1
  spirv.GroupNonUniformLogicalOr <Subgroup> <Reduce> %t : i1 -> i1
  spirv.GroupNonUniformLogicalXor <Subgroup> <Reduce> %t : i1 -> i1
  spirv.GroupNonUniformQuadSwap <Subgroup> %i %i : i32, i32
  spirv.GroupNonUniformRotateKHR <Subgroup> %i, %i : i32, i32 -> i32
  spirv.GroupNonUniformSMax <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformSMin <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformShuffle <Subgroup> %i, %i : i32, i32
  spirv.GroupNonUniformShuffleDown <Subgroup> %i, %i : i32, i32
  spirv.GroupNonUniformShuffleUp <Subgroup> %i, %i : i32, i32
  spirv.GroupNonUniformShuffleXor <Subgroup> %i, %i : i32, i32
  spirv.GroupNonUniformUMax <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformUMin <Subgroup> <Reduce> %i : i32 -> i32
  spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %i cluster_size(%one) : i32, i32 -> i32
  spirv.GroupNonUniformRotateKHR <Subgroup> %i, %i, cluster_size(%one) : i32, i32, i32 -> i32
  return
}

func.func @primitive(%i: i32) {
  spirv.EXT.SetMeshOutputs %i, %i : i32, i32
  spirv.EmitVertex
  spirv.EndPrimitive
  spirv.EXT.EmitMeshTasks %i, %i, %i : i32, i32, i32
}
