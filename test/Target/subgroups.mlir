// A kernel has one subgroup size, and the reflection says what a host must do about it.
// DEFINE: %{reflect} = spv-opt %s --emit=reflect --target
// DEFINE: %{features} = --features=+GroupNonUniformShuffle,+GroupNonUniformArithmetic,+GroupNonUniformBallot,+Int64
// DEFINE: %{check} = tr -d ' \n' | FileCheck %s --check-prefix

// RUN: %{reflect}=vulkan1.2 %{features} --block=64 | %{check}=NATIVE
// NATIVE: "features":["computeFullSubgroups","shaderInt64","shaderSubgroupExtendedTypes","subgroupBroadcastDynamicId","subgroupSizeControl"]
// NATIVE-SAME: "subgroup_size":32,"native_subgroups":true

// RUN: %{reflect}=vulkan1.2 %{features} --block=64 --subgroup-size=64 | %{check}=WIDER
// WIDER: "subgroup_size":64,"native_subgroups":true

// The device's subgroups are too narrow for the shuffle.
// RUN: %{reflect}=vulkan1.2 %{features} --block=64 --subgroup-size=8 | %{check}=NARROWER
// NARROWER: "subgroup_size":16,"workgroup_memory"

// Subgroups would not be full; a capability is missing; Vulkan 1.1 cannot move an i64; OpenCL promises no size.
// RUN: %{reflect}=vulkan1.2 %{features} --block=48 | %{check}=EMULATED
// RUN: %{reflect}=vulkan1.2 --features=+GroupNonUniformShuffle --block=64 | %{check}=EMULATED
// RUN: %{reflect}=vulkan1.1 %{features} --block=64 | %{check}=EMULATED
// RUN: %{reflect}=opencl3.0 %{features} --block=64 | %{check}=EMULATED
// EMULATED-NOT: Subgroup
// EMULATED: "subgroup_size":32,"workgroup_memory"

// RUN: not %{reflect}=vulkan1.2 --block=64 --subgroup-size=48 2>&1 | FileCheck %s --check-prefix=ODD
// ODD: the subgroup size 48 is not a power of two

gpu.module @kernels {
  gpu.func @k(%lane: i32, %a: memref<?xi64>) kernel {
    %t = gpu.thread_id x
    %width = arith.constant 16 : i32
    %0 = memref.load %a[%t] : memref<?xi64>
    %1, %valid = gpu.shuffle xor %0, %lane, %width : i64
    %2 = gpu.subgroup_broadcast %1, specific_lane %lane : i64
    memref.store %2, %a[%t] : memref<?xi64>
    gpu.return
  }
}
