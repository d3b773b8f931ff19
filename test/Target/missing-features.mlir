// What cannot be emulated is refused, with the flag that allows it.
// RUN: not spv-opt %s --target=vulkan1.1 --block=1 --kernel=double 2>&1 | FileCheck %s --check-prefix=DOUBLE
// RUN: not spv-opt %s --target=opencl1.2 --block=1 --kernel=double 2>&1 | FileCheck %s --check-prefix=DOUBLE
// RUN: not spv-opt %s --target=vulkan1.1 --block=1 --kernel=atomic 2>&1 | FileCheck %s --check-prefix=ATOMIC
// RUN: not spv-opt %s --target=opencl1.2 --block=1 --kernel=atomic 2>&1 | FileCheck %s --check-prefix=ATOMIC
// RUN: spv-opt %s --target=vulkan1.1 --block=1 --kernel=atomic --features=+Int64Atomics -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.1 %t.spv %}

// DOUBLE: pass --features=+Float64
// ATOMIC: pass --features=+Int64Atomics
gpu.module @kernels {
  gpu.func @double(%m: memref<f32>) kernel {
    %v = memref.load %m[] : memref<f32>
    %wide = arith.extf %v : f32 to f64
    %square = arith.mulf %wide, %wide : f64
    %narrow = arith.truncf %square : f64 to f32
    memref.store %narrow, %m[] : memref<f32>
    gpu.return
  }
  gpu.func @atomic(%m: memref<i64>, %v: i64) kernel {
    %old = memref.atomic_rmw addi %v, %m[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}
