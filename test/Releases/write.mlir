// RUN: spv-opt %s --mlir-syntax=16 | FileCheck %s --check-prefixes=V17
// RUN: spv-opt %s --mlir-syntax=17 | FileCheck %s --check-prefixes=V17
// RUN: spv-opt %s --mlir-syntax=19 | FileCheck %s --check-prefixes=V19
// RUN: spv-opt %s --mlir-syntax=19 --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: spv-opt %s --mlir-syntax=main | FileCheck %s --check-prefix=MAIN
// RUN: spv-opt %s --mlir-syntax=24 | FileCheck %s --check-prefix=MAIN

func.func @f(%f: f32, %i: i32, %x: index, %m: memref<4xi32>, %t: tensor<4xf32>) {
  // V17: "arith.maxf"(%arg0, %arg0)
  // V19: arith.maximumf
  %max = arith.maximumf %f, %f : f32
  // A hint that the release lacks is left out.
  // V17: arith.addi %arg1, %arg1 : i32
  // V19: arith.addi %arg1, %arg1 overflow<nsw> : i32
  %sum = arith.addi %i, %i overflow<nsw> : i32
  // V19: "memref.assume_alignment"(%arg3) <{alignment = 16 : i32}> : (memref<4xi32>) -> ()
  // V19: memref.atomic_rmw ori %arg1, %arg3[
  // GENERIC: "memref.atomic_rmw"{{.*}} <{kind = 11 : i64}>
  %aligned = memref.assume_alignment %m, 16 : memref<4xi32>
  %old = memref.atomic_rmw ori %i, %aligned[%x] : (i32, memref<4xi32>) -> i32
  // V19: "affine.delinearize_index"(%arg2, %c2, %c3) :
  %digits:2 = affine.delinearize_index %x into (2, 3) : index, index
  // MAIN: %[[SIZE:.*]] = arith.constant 4 : index
  // MAIN: "memref.reinterpret_cast"(%arg3, %[[SIZE]])
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<4xi32> to memref<?xi32>
  return
}

// GENERIC: "gpu.module_end"
gpu.module @kernels {
  // V17: attributes {gpu.known_block_size = array<i32: 8, 1, 1>}
  // V19: attributes {known_block_size = array<i32: 8, 1, 1>}
  gpu.func @k(%f: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // V19: gpu.printf "%f" %arg0 : f32
    gpu.printf "%f", %f : f32
    gpu.return
  }
}
