// RUN: spv-opt %s --fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @strided
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0] -> (s0 * 2 + 3)>()[%arg1]
// CHECK-NEXT: memref.load %arg0[%arg2, %0]
func.func @strided(%m: memref<4x16xf32>, %i: index, %row: index) -> f32 {
  %view = memref.subview %m[%row, 3][1, 4][1, 2] : memref<4x16xf32> to memref<4xf32, strided<[2], offset: ?>>
  %x = memref.load %view[%i] : memref<4xf32, strided<[2], offset: ?>>
  return %x : f32
}

// CHECK-LABEL: @reshaped
// CHECK-DAG: %[[ROW:.+]] = affine.apply affine_map<()[s0] -> (s0 floordiv 16)>()[%arg1]
// CHECK-DAG: %[[COLUMN:.+]] = affine.apply affine_map<()[s0] -> (s0 mod 16)>()[%arg1]
// CHECK: memref.load %arg0[%[[ROW]], %[[COLUMN]]]
// CHECK: %[[JOINED:.+]] = affine.apply affine_map<()[s0] -> (s0 * 3)>()[%arg1]
// CHECK: memref.store %{{.+}}, %arg0[%[[JOINED]], %arg1]
func.func @reshaped(%m: memref<4x16xf32>, %i: index) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x16xf32> into memref<64xf32>
  %x = memref.load %flat[%i] : memref<64xf32>
  %cube = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 2, 16] : memref<4x16xf32> into memref<2x2x16xf32>
  memref.store %x, %cube[%i, %i, %i] : memref<2x2x16xf32>
  return
}

// The vector may span two rows of the source.
// CHECK-LABEL: @vector_stays
// CHECK: vector.load %collapse_shape
func.func @vector_stays(%m: memref<4x3xf32>, %i: index) -> vector<4xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x3xf32> into memref<12xf32>
  %v = vector.load %flat[%i] : memref<12xf32>, vector<4xf32>
  return %v : vector<4xf32>
}
