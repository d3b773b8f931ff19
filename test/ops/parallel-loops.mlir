// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: spv-opt --emit-bytecode %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @scf(%arg0: index, %arg1: tensor<8xf32>, %arg2: memref<8xf32>, %arg3: f32) {
  // CHECK: scf.forall (%arg4, %arg5) in (4, %arg0) {
  scf.forall (%arg4, %arg5) in (4, %arg0) {
    // CHECK: memref.store %arg3, %arg2[%arg4] : memref<8xf32>
    memref.store %arg3, %arg2[%arg4] : memref<8xf32>
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>, #gpu.mask<51>]}
  // CHECK: %0 = scf.forall (%arg4) = (%arg0) to (8) step (2) shared_outs(%arg5 = %arg1) -> (tensor<8xf32>) {
  %0 = scf.forall (%arg4) = (%arg0) to (8) step (2) shared_outs(%arg5 = %arg1) -> (tensor<8xf32>) {
    // CHECK: scf.forall.in_parallel {
    scf.forall.in_parallel {
    }
  }
  // CHECK: %1 = affine.parallel (%arg4, %arg5) = (0, max(%arg0, 2)) to (min(symbol(%arg0), symbol(%arg0) + 2), 10) step (1, 2) reduce ("addf") -> (f32) {
  %1 = affine.parallel (%arg4, %arg5) = (0, max(%arg0, 2)) to (min(symbol(%arg0), symbol(%arg0) + 2), 10) step (1, 2) reduce ("addf") -> (f32) {
    // CHECK: affine.yield %arg3 : f32
    affine.yield %arg3 : f32
  }
  // CHECK: affine.parallel (%arg4) = (%arg0) to (4) {
  affine.parallel (%arg4) = (%arg0) to (4) {
  }
  // CHECK: %2:3 = affine.delinearize_index %arg0 into (4, %arg0) : index, index, index
  %2:3 = affine.delinearize_index %arg0 into (4, %arg0) : index, index, index
  // CHECK: %3 = affine.linearize_index disjoint [%2#0, %2#1] by (4, %arg0) : index
  %3 = affine.linearize_index disjoint [%2#0, %2#1] by (4, %arg0) : index
  // CHECK: affine.prefetch %arg2[%arg0 + 1], read, locality<3>, data : memref<8xf32>
  affine.prefetch %arg2[%arg0 + 1], read, locality<3>, data : memref<8xf32>
  // CHECK: memref.prefetch %arg2[%arg0], write, locality<1>, instr : memref<8xf32>
  memref.prefetch %arg2[%arg0], write, locality<1>, instr : memref<8xf32>
  return
}

func.func @overlapping(%arg0: index) {
  // CHECK: affine.linearize_index [%arg0, %arg0] by (4) : index
  %0 = affine.linearize_index [%arg0, %arg0] by (4) : index
  return
}
