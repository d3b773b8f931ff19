// An atomic maximum or minimum orders the two zeros, as the plain ops do.
// DEFINE: %{run} = spv-run %s --grid=1 --arg=-0.0,0.0,0.0,-0.0 --arg=0.0,-0.0
// RUN: %{run} --device=cpu | FileCheck %s
// RUN: %if vulkan %{ %{run} --device=vulkan | FileCheck %s %}
// RUN: %if opencl %{ %{run} --device=opencl | FileCheck %s %}

// CHECK: [0.0, 0.0, -0.0, -0.0]
gpu.module @kernels {
  gpu.func @zeros(%cells: memref<2x2xf32>, %values: memref<2xf32>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>} {
    %id = gpu.thread_id x
    %first = arith.constant 0 : index
    %second = arith.constant 1 : index
    %value = memref.load %values[%id] : memref<2xf32>
    %negated = arith.negf %value : f32
    %0 = memref.atomic_rmw maximumf %value, %cells[%first, %id] : (f32, memref<2x2xf32>) -> f32
    %1 = memref.atomic_rmw minimumf %negated, %cells[%second, %id] : (f32, memref<2x2xf32>) -> f32
    gpu.return
  }
}
