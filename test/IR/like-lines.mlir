// A line reads the same whatever stands before it, also if it names a value twice.
// RUN: spv-opt %s | FileCheck %s

func.func @f(%m: memref<?xf32>, %i: index, %j: index, %x: f32) {
  // CHECK: affine.load %arg0[%arg1 - %arg2]
  %a = affine.load %m[%i - %j] : memref<?xf32>
  // CHECK: affine.load %arg0[0]
  %b = affine.load %m[%i - %i] : memref<?xf32>
  %c = arith.addf %a, %b : f32
  // CHECK: affine.store %arg3, %arg0[%arg1 + %arg2]
  affine.store %x, %m[%i + %j] : memref<?xf32>
  // CHECK: affine.store %arg3, %arg0[%arg2 * 2]
  affine.store %x, %m[%j + %j] : memref<?xf32>
  affine.store %x, %m[%j] : memref<?xf32>
  // CHECK: arith.addf %arg3, %arg3
  %d = arith.addf %x, %x : f32
  %e = arith.addf %d, %x : f32
  return
}
// The last lines of a file are always read in full, so this keeps those above from being among them.
