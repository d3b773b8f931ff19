// A broadcast from a lane that is no constant needs SPIR-V 1.5, though the instruction is older.
// RUN: spv-opt %s --target=vulkan1.2 --features=+GroupNonUniformBallot --block=32 --kernel=computed --emit=reflect | FileCheck %s --check-prefix=COMPUTED
// RUN: spv-opt %s --target=vulkan1.2 --features=+GroupNonUniformBallot --block=32 --kernel=constant --emit=reflect | FileCheck %s --check-prefix=CONSTANT
// RUN: spv-opt %s --target=vulkan1.2 --features=+GroupNonUniformBallot --block=32 -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.2 %t.spv %}

// COMPUTED: "spirv_version": "1.5"
// CONSTANT: "spirv_version": "1.3"
gpu.module @kernels {
  gpu.func @computed(%m: memref<32xi32>, %lane: i32) kernel {
    %t = gpu.thread_id x
    %0 = memref.load %m[%t] : memref<32xi32>
    %1 = gpu.subgroup_broadcast %0, specific_lane %lane : i32
    memref.store %1, %m[%t] : memref<32xi32>
    gpu.return
  }

  gpu.func @constant(%m: memref<32xi32>) kernel {
    %t = gpu.thread_id x
    %lane = arith.constant 2 : i32
    %0 = memref.load %m[%t] : memref<32xi32>
    %1 = gpu.subgroup_broadcast %0, specific_lane %lane : i32
    memref.store %1, %m[%t] : memref<32xi32>
    gpu.return
  }
}
