// On lavapipe 22, the spare lanes of a block spun in the loop of exchanges, and so cut later loops short.
// RUN: %if vulkan %{ spv-run %s --device=vulkan --target=webgpu --check --grid=3 --arg=[1] --arg=iota --arg=zeros | FileCheck %s %}
// RUN: spv-run %s --grid=3 --arg=[1] --arg=iota --arg=zeros | FileCheck %s

// CHECK: arg0: 1xf32 = [91.0]
// CHECK: arg2: 3xi32 = [0, 0, 1]
gpu.module @kernels {
  gpu.func @k(%total: memref<1xf32>, %counts: memref<3xi32>, %last: memref<3xi32>) kernel
      attributes {known_block_size = array<i32: 5, 1, 1>} {
    %first = arith.constant 0 : index
    %six = arith.constant 6.0 : f32
    %old = memref.atomic_rmw addf %six, %total[%first] : (f32, memref<1xf32>) -> f32
    %block = gpu.block_id x
    %count = memref.load %counts[%block] : memref<3xi32>
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %end = scf.for %i = %zero to %count step %one iter_args(%seen = %zero) -> i32 : i32 {
      scf.yield %i : i32
    }
    memref.store %end, %last[%block] : memref<3xi32>
    gpu.return
  }
}
