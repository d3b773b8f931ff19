// The floats of 8 bits and fewer, on the reference and on each device.
// REQUIRES: numpy
// RUN: %python %S/Inputs/small_floats.py %t --device=cpu
// RUN: %if vulkan %{ %python %S/Inputs/small_floats.py %t --device=vulkan --target=vulkan1.0 %}
// RUN: %if opencl %{ %python %S/Inputs/small_floats.py %t --device=opencl %}

// A scale is the exponent of a float. 40 / 8 rounds to 4 in f4E2M1FN, or up to 6.
// DEFINE: %{scale} = spv-run %s --grid=1 --arg=40,-3,1e30 --arg=15.9,-0.5,1e30 --arg=zeros --arg=zeros --rtol=0 --atol=0 \
// DEFINE:   --expect=2=32,-3,9.507379501711721e29 --expect=3=6,-6,2
// RUN: %{scale} --device=cpu
// RUN: %if vulkan %{ %{scale} --device=vulkan %}
// RUN: %if opencl %{ %{scale} --device=opencl %}
gpu.module @kernels {
  gpu.func @scale(%values: memref<3xf32>, %scales: memref<3xf32>, %back: memref<3xf32>, %up: memref<3xf32>) kernel
      attributes {known_block_size = array<i32: 3, 1, 1>} {
    %id = gpu.thread_id x
    %value = memref.load %values[%id] : memref<3xf32>
    %scale = memref.load %scales[%id] : memref<3xf32>
    %power = arith.truncf %scale : f32 to f8E8M0FNU
    %nearest = arith.scaling_truncf %value, %power : f32, f8E8M0FNU to f4E2M1FN
    %restored = arith.scaling_extf %nearest, %power : f4E2M1FN, f8E8M0FNU to f32
    memref.store %restored, %back[%id] : memref<3xf32>
    %upward = arith.scaling_truncf %value, %scale upward : f32, f32 to f4E2M1FN
    %unscaled = arith.extf %upward : f4E2M1FN to f32
    memref.store %unscaled, %up[%id] : memref<3xf32>
    gpu.return
  }
}
