// RUN: spv-opt --expand-strided-metadata --mlir-print-local-scope %s | FileCheck %s

// CHECK-LABEL: @row
// CHECK-NEXT: %[[BASE:.*]], %{{.*}}, %{{.*}}, %{{.*}} = memref.extract_strided_metadata %arg0
// CHECK-NEXT: %[[AT:.*]] = affine.apply affine_map<()[s0] -> (s0 * 8 + 1)>()[%arg1]
// CHECK-NEXT: memref.reinterpret_cast %[[BASE]] to offset: [%[[AT]]], sizes: [3], strides: [2]
func.func @row(%m: memref<4x8xf32>, %i: index) -> memref<3xf32, strided<[2], offset: ?>> {
  %row = memref.subview %m[%i, 1] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, strided<[2], offset: ?>>
  return %row : memref<3xf32, strided<[2], offset: ?>>
}

// A column of a wider matrix steps by rows.
// CHECK-LABEL: @maybe_a_column
// CHECK: %[[UNIT:.*]] = arith.cmpi eq, %sizes#1, %c1
// CHECK-NEXT: %[[STRIDE:.*]] = arith.select %[[UNIT]], %strides#0, %strides#1
// CHECK-NEXT: strides: [%[[STRIDE]]]
func.func @maybe_a_column(%m: memref<?x?xf32, strided<[?, ?]>>) -> memref<?xf32, strided<[?]>> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32, strided<[?, ?]>> into memref<?xf32, strided<[?]>>
  return %flat : memref<?xf32, strided<[?]>>
}

// CHECK-LABEL: @two_dynamic_sizes
// CHECK: sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @two_dynamic_sizes(%m: memref<?xf32>, %rows: index, %columns: index) -> memref<?x?xf32> {
  %matrix = memref.expand_shape %m [[0, 1]] output_shape [%rows, %columns] : memref<?xf32> into memref<?x?xf32>
  return %matrix : memref<?x?xf32>
}
