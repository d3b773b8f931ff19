// Vectors, memref views, and transfers between the two.
// RUN: spv-run %s | FileCheck %s --match-full-lines

!M = vector<2x3xi32>
memref.global constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
func.func private @printMemrefI32(memref<*xi32>)

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !M
  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %t = vector.transpose %m, [1, 0] : !M to vector<3x2xi32>
  vector.print %t : vector<3x2xi32>
  // CHECK-NEXT: ( ( 4, 4, 4 ), ( 5, 5, 5 ) )
  %column = arith.constant dense<[[4], [5]]> : vector<2x1xi32>
  %spread = vector.broadcast %column : vector<2x1xi32> to !M
  vector.print %spread : !M
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 3, 6 ) )
  %row = vector.extract %t[%c2] : vector<2xi32> from vector<3x2xi32>
  %changed = vector.insert_strided_slice %row, %m {offsets = [1, 1], strides = [1]} : vector<2xi32> into !M
  vector.print %changed : !M
  // CHECK-NEXT: ( 3, 0, 6, 0 )
  %halves = vector.bitcast %row : vector<2xi32> to vector<4xi16>
  vector.print %halves : vector<4xi16>
  // CHECK-NEXT: -18
  %product = vector.reduction <mul>, %row, %pad : vector<2xi32> into i32
  vector.print %product : i32

  %table = memref.get_global @table : memref<3x4xi32>
  // CHECK-NEXT: ( ( 6, 10, -1 ), ( -1, 11, -1 ) )
  %mask = arith.constant dense<[[true, false], [true, true], [true, true]]> : vector<3x2xi1>
  %read = vector.transfer_read %table[%c1, %c2], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, !M
  vector.print %read : !M

  // CHECK-NEXT: Unranked Memref base@ = 0x{{.*}} rank = 2 offset = 5 sizes = [2, 2] strides = [4, 2] data =
  // CHECK-NEXT: {{\[}}[5, 2],
  // CHECK-NEXT: [9, 5]]
  %flat = memref.alloc() : memref<12xi32>
  %copy = memref.expand_shape %flat [[0, 1]] output_shape [3, 4] : memref<12xi32> into memref<3x4xi32>
  memref.copy %table, %copy : memref<3x4xi32> to memref<3x4xi32>
  %even = arith.constant dense<[[5, 2, 0], [9, 5, 0]]> : !M
  %c0 = arith.constant 0 : index
  %view = memref.subview %copy[%c1, 1] [2, 2] [1, 2] : memref<3x4xi32> to memref<2x2xi32, strided<[4, 2], offset: ?>>
  vector.transfer_write %even, %view[%c0, %c0] : !M, memref<2x2xi32, strided<[4, 2], offset: ?>>
  %any = memref.cast %view : memref<2x2xi32, strided<[4, 2], offset: ?>> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  // CHECK-NEXT: ( 0, 1, 2, 3, 4, 5, 6, 2, 8, 9, 10, 5 )
  %all = vector.load %flat[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %all : vector<12xi32>
  memref.dealloc %flat : memref<12xi32>
  return
}
