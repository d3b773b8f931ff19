// Drivers like to simplify arithmetic on a constant zero, and x - x. NaN and the sign of a zero must survive that.
// DEFINE: %{run} = spv-run %s --grid=1 --arg=-0.0,-2,inf --arg=zeros
// RUN: %{run} --device=cpu | FileCheck %s
// RUN: %if vulkan %{ %{run} --device=vulkan | FileCheck %s %}
// RUN: %if vulkan %{ %{run} --device=vulkan --target=vulkan1.0 | FileCheck %s %}
// RUN: %if opencl %{ %{run} --device=opencl | FileCheck %s %}

// CHECK: arg1: 3x4xf32 = [-0.0, 0.0, 0.0, NaN, -0.0, -2.0, 0.0, -0.0, NaN, inf, NaN, 0.0]
gpu.module @kernels {
  gpu.func @zeros(%in: memref<3xf32>, %out: memref<3x4xf32>) kernel
      attributes {known_block_size = array<i32: 3, 1, 1>} {
    %id = gpu.thread_id x
    %first = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32
    %x = memref.load %in[%id] : memref<3xf32>
    %product = arith.mulf %x, %zero : f32
    %sum = arith.addf %x, %zero : f32
    %difference = arith.subf %x, %x : f32
    %quotient = arith.divf %zero, %x : f32
    %row = vector.from_elements %product, %sum, %difference, %quotient : vector<4xf32>
    vector.store %row, %out[%id, %first] : memref<3x4xf32>, vector<4xf32>
    gpu.return
  }
}
