// RUN: spv-opt %s --target=vulkan1.1 --features=+Int64,+Int64Atomics,+Float64 -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.1 %t.spv %}
// RUN: %if vulkan %{ spv-run %s --device=vulkan --check --kernel=longs --grid=2 --arg=random --arg=random %}
// RUN: %if vulkan %{ spv-run %s --device=vulkan --check --kernel=doubles --grid=2 --arg=random --arg=random %}

gpu.module @kernels {
  gpu.func @longs(%in: memref<16xi64>, %out: memref<10xi64>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xi64>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw addi %v, %out[%c0] : (i64, memref<10xi64>) -> i64
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw muli %v, %out[%c1] : (i64, memref<10xi64>) -> i64
    %c2 = arith.constant 2 : index
    %2 = memref.atomic_rmw andi %v, %out[%c2] : (i64, memref<10xi64>) -> i64
    %c3 = arith.constant 3 : index
    %3 = memref.atomic_rmw ori %v, %out[%c3] : (i64, memref<10xi64>) -> i64
    %c4 = arith.constant 4 : index
    %4 = memref.atomic_rmw xori %v, %out[%c4] : (i64, memref<10xi64>) -> i64
    %c5 = arith.constant 5 : index
    %5 = memref.atomic_rmw maxs %v, %out[%c5] : (i64, memref<10xi64>) -> i64
    %c6 = arith.constant 6 : index
    %6 = memref.atomic_rmw maxu %v, %out[%c6] : (i64, memref<10xi64>) -> i64
    %c7 = arith.constant 7 : index
    %7 = memref.atomic_rmw mins %v, %out[%c7] : (i64, memref<10xi64>) -> i64
    %c8 = arith.constant 8 : index
    %8 = memref.atomic_rmw minu %v, %out[%c8] : (i64, memref<10xi64>) -> i64
    %last = arith.constant 9 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<10xi64> {
    ^bb0(%held: i64):
      %new = arith.addi %held, %v : i64
      memref.atomic_yield %new : i64
    }
    gpu.return
  }

  gpu.func @doubles(%in: memref<16xf64>, %out: memref<7xf64>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xf64>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw addf %v, %out[%c0] : (f64, memref<7xf64>) -> f64
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw mulf %v, %out[%c1] : (f64, memref<7xf64>) -> f64
    %c2 = arith.constant 2 : index
    %2 = memref.atomic_rmw maximumf %v, %out[%c2] : (f64, memref<7xf64>) -> f64
    %c3 = arith.constant 3 : index
    %3 = memref.atomic_rmw minimumf %v, %out[%c3] : (f64, memref<7xf64>) -> f64
    %c4 = arith.constant 4 : index
    %4 = memref.atomic_rmw maxnumf %v, %out[%c4] : (f64, memref<7xf64>) -> f64
    %c5 = arith.constant 5 : index
    %5 = memref.atomic_rmw minnumf %v, %out[%c5] : (f64, memref<7xf64>) -> f64
    %last = arith.constant 6 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<7xf64> {
    ^bb0(%held: f64):
      %new = arith.maximumf %held, %v : f64
      memref.atomic_yield %new : f64
    }
    gpu.return
  }
}
