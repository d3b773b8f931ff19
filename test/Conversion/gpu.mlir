// RUN: spv-opt --split-input-file --convert-gpu-to-spirv %s 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=NOTE < %t

#target = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle], []>,
  #spirv.resource_limits<subgroup_size = 8>>
#abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>

// CHECK: spirv.module @__spv__shader Logical GLSL450
// CHECK: spirv.GlobalVariable @__builtin__GlobalInvocationId__
gpu.module @shader [#target] {
  // CHECK-LABEL: spirv.func @bindings
  // CHECK-SAME: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}
  // CHECK-SAME: StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
  gpu.func @bindings(%x: f32, %out: memref<8xf32>) kernel attributes {spirv.entry_point_abi = #abi} {
    %i = gpu.global_id x
    gpu.barrier
    memref.store %x, %out[%i] : memref<8xf32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @buffer_across_barrier
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  gpu.func @buffer_across_barrier(%x: f32, %other: index, %data: memref<8xf32>) kernel attributes {spirv.entry_point_abi = #abi} {
    %i = gpu.global_id x
    memref.store %x, %data[%i] : memref<8xf32>
    gpu.barrier
    %y = memref.load %data[%other] : memref<8xf32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @lanes
  gpu.func @lanes(%x: f32, %lane: i32, %v: vector<2xi32>) kernel attributes {spirv.entry_point_abi = #abi} {
    %width = arith.constant 8 : i32
    %two = arith.constant 2 : i32
    // CHECK: spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg1
    // CHECK-NEXT: spirv.ULessThan %arg1, %cst8_i32
    %0:2 = gpu.shuffle idx %x, %lane, %width : f32
    // CHECK-NEXT: spirv.GroupNonUniformBroadcastFirst <Subgroup> %arg0
    %1 = gpu.subgroup_broadcast %x, first_active_lane : f32
    // CHECK-NEXT: spirv.GroupNonUniformBroadcast <Subgroup> %arg0, %cst2_i32
    %2 = gpu.subgroup_broadcast %x, specific_lane %two : f32
    // CHECK-NEXT: spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg1
    %3 = gpu.subgroup_broadcast %x, specific_lane %lane : f32
    // CHECK-NEXT: spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %arg2 : vector<2xi32>
    %4 = gpu.subgroup_reduce xor %v : (vector<2xi32>) -> vector<2xi32>
    // CHECK-NEXT: spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %arg0
    %5 = gpu.subgroup_reduce add %x uniform : (f32) -> f32
    gpu.return
  }
}
// CHECK: gpu.module @shader

// -----

// CHECK: gpu.module @opencl
// CHECK-NEXT: spirv.module @__spv__opencl Physical32 OpenCL
// CHECK: spirv.GlobalVariable @printfMsg0
// CHECK: spirv.func @kernel(%arg0: !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, %arg1: i1)
// CHECK: spirv.BranchConditional %arg1
// CHECK: spirv.CL.printf
// CHECK: func.func @kernel(%arg0: memref<4xf32>, %arg1: i1) attributes {gpu.kernel}
gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<>>] {
  gpu.func @kernel(%data: memref<4xf32>, %speak: i1) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    cf.cond_br %speak, ^print, ^end
  ^print:
    gpu.printf "hi"
    gpu.return
  ^end:
    gpu.return
  }
}

// -----

// Without 16-bit storage, a word holds two halves, and the place and the stride count words.
// CHECK-LABEL: spirv.func @packed_matrix
// CHECK: %[[STRIDE:.*]] = spirv.Constant 8 : i32
// CHECK-NEXT: spirv.KHR.CooperativeMatrixLoad %{{.*}}, %[[STRIDE]], <RowMajor>
// CHECK-LABEL: spirv.func @signed_product
// CHECK: spirv.KHR.CooperativeMatrixMulAdd %arg0, %arg1, %arg2, <ASigned|CSigned|ResultSigned>
// CHECK-LABEL: spirv.func @packed_floats(%arg0: !spirv.ptr<!spirv.struct<(!spirv.array<2 x i32, stride=4>
gpu.module @matrices [#spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR, Float16, Int8], [SPV_KHR_cooperative_matrix]>,
    #spirv.resource_limits<>>] {
  gpu.func @packed_matrix(%m: memref<16x16xf16>, %i: index) {
    %0 = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    gpu.return
  }
  gpu.func @signed_product(%a: !gpu.mma_matrix<8x8xsi8, "AOp">, %b: !gpu.mma_matrix<8x8xui8, "BOp">, %c: !gpu.mma_matrix<8x8xi32, "COp">) {
    %0 = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<8x8xsi8, "AOp">, !gpu.mma_matrix<8x8xui8, "BOp"> -> !gpu.mma_matrix<8x8xi32, "COp">
    gpu.return
  }
  func.func @packed_floats(%m: memref<8xf8E4M3>) {
    return
  }
}

// -----

// Without the Groups capability, a uniform reduction goes through memory.
// CHECK-LABEL: spirv.func @no_groups
// CHECK-NOT: spirv.Group
// CHECK: spirv.ControlBarrier
// CHECK-LABEL: spirv.func @not_uniform
// CHECK: spirv.GroupNonUniformIAdd <Workgroup>
gpu.module @reductions [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>] {
  gpu.func @no_groups(%x: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
    %0 = gpu.all_reduce add %x uniform {} : (i32) -> i32
    gpu.return
  }
  gpu.func @not_uniform(%x: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    // NOTE: gpu.mlir:[[@LINE+1]]:10: note: this becomes a non-uniform op on a workgroup
    %0 = gpu.all_reduce add %x {} : (i32) -> i32
    gpu.return
  }
}
