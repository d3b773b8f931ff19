// A binary gets the subgroups that its reflection asks for, or does not run. No device has 1,024 lanes.
// REQUIRES: vulkan
// DEFINE: %{compile} = spv-opt %s --target=vulkan1.1 --features=+GroupNonUniformArithmetic --subgroup-size=1024
// RUN: %{compile} -o %t.spv && %{compile} -o %t.json
// RUN: not spv-run %t.spv --device=vulkan --grid=1 --arg=iota 2>&1 | FileCheck %s
// CHECK: it needs subgroups of 1024, and the device's have [[LANES:[0-9]+]] lanes; compile it with --subgroup-size=[[LANES]]

gpu.module @kernels {
  gpu.func @k(%a: memref<1024xi32>) kernel attributes {known_block_size = array<i32: 1024, 1, 1>} {
    %t = gpu.thread_id x
    %x = memref.load %a[%t] : memref<1024xi32>
    %sum = gpu.subgroup_reduce add %x : (i32) -> i32
    memref.store %sum, %a[%t] : memref<1024xi32>
    gpu.return
  }
}
