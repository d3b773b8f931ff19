// RUN: spv-run %s --device=cpu --grid=1 --arg=-3 --arg=true --arg=-5000000000 --arg=1.5 | FileCheck %s
// RUN: %if opencl %{ spv-run %s --device=opencl --grid=1 --arg=-3 --arg=true --arg=-5000000000 --arg=1.5 | FileCheck %s %}
// RUN: %if opencl %{ spv-run %s --device=opencl --target=opencl1.2 --grid=1 --arg=-3 --arg=true --arg=-5000000000 --arg=1.5 | FileCheck %s %}
// RUN: %if vulkan %{ spv-run %s --device=vulkan --grid=1 --arg=-3 --arg=true --arg=-5000000000 --arg=1.5 | FileCheck %s %}
// RUN: %if vulkan %{ spv-run %s --device=vulkan --target=vulkan1.0 --grid=1 --arg=-3 --arg=true --arg=-5000000000 --arg=1.5 | FileCheck %s %}

gpu.module @kernels {
  gpu.func @print(%byte: i8, %flag: i1, %long: i64, %half: f16) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    // CHECK: -3 253 fd 1 100%
    gpu.printf "%d %u %hhx %d 100%%\n", %byte, %byte, %byte, %flag : i8, i8, i8, i1
    // CHECK: -5000000000 -5000000000 0 -3 1.50
    gpu.printf "%d %lld %zu %ld %.2lf\n", %long, %long, %t, %byte, %half : i64, i64, index, i8, f16
    // CHECK: -3 13
    %nibble = arith.trunci %byte : i8 to i4
    gpu.printf "%d %u\n", %nibble, %nibble : i4, i4
    gpu.return
  }
}
