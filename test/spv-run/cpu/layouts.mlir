// Rearrangements, layouts, device memory and the printing utilities.
// RUN: spv-run %s | FileCheck %s --match-full-lines

func.func private @printF32(f32)
func.func private @printI64(i64)
func.func private @printComma()
func.func private @printNewline()

func.func @rearrange() {
  %a = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %b = arith.constant dense<[5, 6, 7, 8]> : vector<4xi32>
  // CHECK: ( 8, 1, 5, 2 )
  %picked = vector.shuffle %a, %b [7, 0, 4, 1] : vector<4xi32>, vector<4xi32>
  vector.print %picked : vector<4xi32>
  // CHECK-NEXT: ( 1, 8, 2, 1, 3, 5, 4, 2 )
  %even, %odd = vector.deinterleave %picked : vector<4xi32> -> vector<2xi32>
  %woven = vector.interleave %a, %picked : vector<4xi32> -> vector<8xi32>
  vector.print %woven : vector<8xi32>
  // CHECK-NEXT: ( 8, 5 )
  vector.print %even : vector<2xi32>
  // CHECK-NEXT: ( ( 8, 2 ), ( 5, 4 ) )
  %rows = vector.shape_cast %woven : vector<8xi32> to vector<2x4xi32>
  %middle = vector.extract_strided_slice %rows {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x4xi32> to vector<2x2xi32>
  vector.print %middle : vector<2x2xi32>
  // CHECK-NEXT: ( 2, 30, 1 )
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[[10, 20], [40, 30]]> : tensor<2x2xi32>
  %entry = tensor.extract %table[%c1, %c1] : tensor<2x2xi32>
  %parts:2 = vector.to_elements %odd : vector<2xi32>
  %joined = vector.from_elements %parts#1, %entry, %parts#0 : vector<3xi32>
  vector.print %joined : vector<3xi32>
  return
}

func.func @main() {
  call @rearrange() : () -> ()
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %values = arith.constant dense<[0.5, 1.5, 2.5, 3.5, 4.5, 5.5]> : vector<6xf32>
  %host = memref.alloca(%c3) : memref<2x?xf32>
  %flat = memref.collapse_shape %host [[0, 1]] : memref<2x?xf32> into memref<?xf32>
  affine.vector_store %values, %flat[0] : memref<?xf32>, vector<6xf32>
  %t0 = gpu.wait async
  %device, %t1 = gpu.alloc async [%t0] (%c3) : memref<2x?xf32>
  %t2 = gpu.memcpy async [%t1] %device, %host : memref<2x?xf32>, memref<2x?xf32>
  gpu.wait [%t2]
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %device
    : memref<2x?xf32> -> memref<f32>, index, index, index, index, index
  %column = memref.reinterpret_cast %base to offset: [1], sizes: [2], strides: [%strides#0]
    : memref<f32> to memref<2xf32, strided<[?], offset: 1>>
  %value = affine.load %column[1] : memref<2xf32, strided<[?], offset: 1>>
  %size = memref.dim %flat, %c0 : memref<?xf32>
  %count = index.castu %size : index to i64
  // CHECK-NEXT: 4.5, 6
  call @printF32(%value) : (f32) -> ()
  call @printComma() : () -> ()
  call @printI64(%count) : (i64) -> ()
  call @printNewline() : () -> ()
  gpu.dealloc %device : memref<2x?xf32>
  return
}
