// RUN: %validate
// RUN: %check --kernel=words --grid=2 --arg=random --arg=random
// RUN: %check --kernel=floats --grid=2 --arg=random --arg=random
// RUN: %check --kernel=shared --grid=1 --arg=random --arg=zeros

gpu.module @kernels {
  gpu.func @words(%in: memref<16xi32>, %out: memref<10xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xi32>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw addi %v, %out[%c0] : (i32, memref<10xi32>) -> i32
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw muli %v, %out[%c1] : (i32, memref<10xi32>) -> i32
    %c2 = arith.constant 2 : index
    %2 = memref.atomic_rmw andi %v, %out[%c2] : (i32, memref<10xi32>) -> i32
    %c3 = arith.constant 3 : index
    %3 = memref.atomic_rmw ori %v, %out[%c3] : (i32, memref<10xi32>) -> i32
    %c4 = arith.constant 4 : index
    %4 = memref.atomic_rmw xori %v, %out[%c4] : (i32, memref<10xi32>) -> i32
    %c5 = arith.constant 5 : index
    %5 = memref.atomic_rmw maxs %v, %out[%c5] : (i32, memref<10xi32>) -> i32
    %c6 = arith.constant 6 : index
    %6 = memref.atomic_rmw maxu %v, %out[%c6] : (i32, memref<10xi32>) -> i32
    %c7 = arith.constant 7 : index
    %7 = memref.atomic_rmw mins %v, %out[%c7] : (i32, memref<10xi32>) -> i32
    %c8 = arith.constant 8 : index
    %8 = memref.atomic_rmw minu %v, %out[%c8] : (i32, memref<10xi32>) -> i32
    %last = arith.constant 9 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<10xi32> {
    ^bb0(%held: i32):
      %new = arith.addi %held, %v : i32
      memref.atomic_yield %new : i32
    }
    gpu.return
  }

  gpu.func @floats(%in: memref<16xf32>, %out: memref<7xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xf32>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw addf %v, %out[%c0] : (f32, memref<7xf32>) -> f32
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw mulf %v, %out[%c1] : (f32, memref<7xf32>) -> f32
    %c2 = arith.constant 2 : index
    %2 = memref.atomic_rmw maximumf %v, %out[%c2] : (f32, memref<7xf32>) -> f32
    %c3 = arith.constant 3 : index
    %3 = memref.atomic_rmw minimumf %v, %out[%c3] : (f32, memref<7xf32>) -> f32
    %c4 = arith.constant 4 : index
    %4 = memref.atomic_rmw maxnumf %v, %out[%c4] : (f32, memref<7xf32>) -> f32
    %c5 = arith.constant 5 : index
    %5 = memref.atomic_rmw minnumf %v, %out[%c5] : (f32, memref<7xf32>) -> f32
    %last = arith.constant 6 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<7xf32> {
    ^bb0(%held: f32):
      %new = arith.maximumf %held, %v : f32
      memref.atomic_yield %new : f32
    }
    gpu.return
  }

  gpu.func @shared(%data: memref<8xf32>, %out: memref<8xf32>) workgroup(%sum: memref<f32, 3>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    memref.store %zero, %sum[] : memref<f32, 3>
    gpu.barrier
    %v = memref.atomic_rmw assign %zero, %data[%t] : (f32, memref<8xf32>) -> f32
    %old = memref.atomic_rmw addf %v, %sum[] : (f32, memref<f32, 3>) -> f32
    gpu.barrier
    %total = memref.load %sum[] : memref<f32, 3>
    memref.store %total, %out[%t] : memref<8xf32>
    gpu.return
  }
}
