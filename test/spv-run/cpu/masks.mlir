// Masks, and the accesses that take them.
// RUN: spv-run %s | FileCheck %s --match-full-lines
// RUN: spv-opt %s --canonicalize -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines

memref.global constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %box = vector.create_mask %c2, %c1 : vector<3x2xi1>
  %turned = vector.transpose %box, [1, 0] : vector<3x2xi1> to vector<2x3xi1>
  // CHECK: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  vector.print %turned : vector<2x3xi1>
  %corner = vector.extract_strided_slice %box {offsets = [1], sizes = [2], strides = [1]} : vector<3x2xi1> to vector<2x2xi1>
  // CHECK-NEXT: ( ( 1, 0 ), ( 0, 0 ) )
  vector.print %corner : vector<2x2xi1>
  %pad = arith.constant -1 : i32
  %read = vector.mask %box { vector.transfer_read %table[%c0, %c1], %pad : memref<3x4xi32>, vector<3x2xi32> } : vector<3x2xi1> -> vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, -1 ), ( 5, -1 ), ( -1, -1 ) )
  vector.print %read : vector<3x2xi32>

  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %other = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %row = vector.maskedload %table[%c1, %c0], %mask, %other : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // CHECK-NEXT: ( 4, -2, 6, 7 )
  vector.print %row : vector<4xi32>
  %packed = vector.expandload %table[%c2, %c1], %mask, %other : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // CHECK-NEXT: ( 9, -2, 10, 11 )
  vector.print %packed : vector<4xi32>
  %far = arith.constant dense<[5, 1000, -2, 1]> : vector<4xi32>
  %picked = vector.gather %table[%c1, %c1] [%far], %mask, %other : memref<3x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // CHECK-NEXT: ( 10, -2, 3, 6 )
  vector.print %picked : vector<4xi32>

  %out = memref.alloca() : memref<12xi32>
  %zeros = arith.constant dense<0> : vector<12xi32>
  vector.store %zeros, %out[%c0] : memref<12xi32>, vector<12xi32>
  %c6 = arith.constant 6 : index
  vector.maskedstore %out[%c0], %mask, %other : memref<12xi32>, vector<4xi1>, vector<4xi32>
  vector.scatter %out[%c6] [%far], %mask, %row : memref<12xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %c8 = arith.constant 8 : index
  vector.compressstore %out[%c8], %mask, %packed : memref<12xi32>, vector<4xi1>, vector<4xi32>
  %all = vector.load %out[%c0] : memref<12xi32>, vector<12xi32>
  // CHECK-NEXT: ( -1, 0, -3, -4, 6, 0, 0, 7, 9, 10, 11, 4 )
  vector.print %all : vector<12xi32>
  return
}
