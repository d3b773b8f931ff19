// RUN: spv-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_sizes
// CHECK: %alloc = memref.alloc(%arg0) : memref<4x?xf32>
// CHECK: memref.load %alloc
// CHECK: return %{{.+}}, %c4, %arg0
func.func @constant_sizes(%n: index) -> (f32, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) : memref<?x?xf32>
  %x = memref.load %m[%n, %n] : memref<?x?xf32>
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  return %x, %rows, %columns : f32, index, index
}

// CHECK-LABEL: @constant_slice
// CHECK: memref.subview %arg0[2] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 2>>
func.func @constant_slice(%m: memref<8xf32>, %i: index) -> f32 {
  %c2 = arith.constant 2 : index
  %any = memref.cast %m : memref<8xf32> to memref<?xf32>
  %view = memref.subview %any[%c2][%c2][1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %x = memref.load %view[%i] : memref<?xf32, strided<[1], offset: ?>>
  return %x : f32
}

// CHECK-LABEL: @nothing_left
// CHECK-NEXT: return %arg0
func.func @nothing_left(%m: memref<2x4xf32>, %x: f32) -> memref<2x4xf32> {
  %unread = memref.alloca() : memref<f32>
  memref.store %x, %unread[] : memref<f32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x4xf32> into memref<8xf32>
  %back = memref.expand_shape %flat [[0, 1]] output_shape [2, 4] : memref<8xf32> into memref<2x4xf32>
  memref.copy %m, %back : memref<2x4xf32> to memref<2x4xf32>
  return %back : memref<2x4xf32>
}
