// Buffers with other elements, shapes and sizes.
// RUN: spv-run %s | FileCheck %s --match-full-lines
// RUN: spv-opt %s --canonicalize -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines
// RUN: spv-opt %s --expand-strided-metadata -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines

memref.global constant @sizes : memref<2xi32> = dense<[3, 2]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %bytes = memref.alloc() : memref<32xi8>
  %words = memref.view %bytes[%c0][] : memref<32xi8> to memref<8xi32>
  %numbers = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi32>
  vector.store %numbers, %words[%c0] : memref<8xi32>, vector<8xi32>
  %matrix = memref.view %bytes[%c8][%c2] : memref<32xi8> to memref<?x3xi32>
  %turned = memref.transpose %matrix (i, j) -> (j, i) : memref<?x3xi32> to memref<3x?xi32, strided<[1, 3]>>
  %a = memref.load %turned[%c2, %c1] : memref<3x?xi32, strided<[1, 3]>>
  // CHECK: 7
  vector.print %a : i32
  // An offset counts from the start of the view.
  %tail = memref.reinterpret_cast %matrix to offset: [1], sizes: [4], strides: [1] : memref<?x3xi32> to memref<4xi32, strided<[1], offset: 1>>
  %square = memref.expand_shape %tail [[0, 1]] output_shape [2, 2] : memref<4xi32, strided<[1], offset: 1>> into memref<2x2xi32, strided<[2, 1], offset: 1>>
  %row = memref.subview %square[%c1, 0] [1, 2] [1, 1] : memref<2x2xi32, strided<[2, 1], offset: 1>> to memref<2xi32, strided<[1], offset: ?>>
  %b = vector.load %row[%c0] : memref<2xi32, strided<[1], offset: ?>>, vector<2xi32>
  // CHECK-NEXT: ( 5, 6 )
  vector.print %b : vector<2xi32>
  %sizes = memref.get_global @sizes : memref<2xi32>
  %tall = memref.reshape %matrix(%sizes) : (memref<?x3xi32>, memref<2xi32>) -> memref<?x?xi32>
  %c = memref.load %tall[%c2, %c0] : memref<?x?xi32>
  // CHECK-NEXT: 6
  vector.print %c : i32
  %height = memref.dim %tall, %c0 : memref<?x?xi32>
  // CHECK-NEXT: 3
  vector.print %height : index

  %short = memref.alloc() : memref<2xi32>
  vector.store %b, %short[%c0] : memref<2xi32>, vector<2xi32>
  %long = memref.realloc %short(%c8) : memref<2xi32> to memref<?xi32>
  %d = memref.alloca_scope -> i32 {
    %cell = memref.alloca() : memref<i32>
    %kept = memref.load %long[%c1] : memref<?xi32>
    memref.store %kept, %cell[] : memref<i32>
    %value = memref.load %cell[] : memref<i32>
    memref.alloca_scope.return %value : i32
  }
  // CHECK-NEXT: 6
  vector.print %d : i32
  memref.dealloc %long : memref<?xi32>
  memref.dealloc %bytes : memref<32xi8>
  return
}
