// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

// CHECK: memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 8 : i64}
memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 8}
memref.global @scratch : memref<4xf32> = uninitialized

func.func @buffers(%n: index, %x: f32) {
  // CHECK: %alloc = memref.alloc(%arg0) : memref<?x4xf32>
  %heap = memref.alloc(%n) : memref<?x4xf32>
  %stack = memref.alloca() {alignment = 16} : memref<2x4xf32>
  %table = memref.get_global @table : memref<2xi32>
  %y = memref.load %heap[%n, %n] {nontemporal = true} : memref<?x4xf32>
  memref.store %y, %stack[%n, %n] : memref<2x4xf32>
  // CHECK: memref.atomic_rmw maxnumf %arg1, %alloc[%arg0, %arg0] : (f32, memref<?x4xf32>) -> f32
  %old = memref.atomic_rmw "maxnumf" %x, %heap[%n, %n] : (f32, memref<?x4xf32>) -> f32
  %older = memref.generic_atomic_rmw %heap[%n, %n] : memref<?x4xf32> {
  ^bb0(%now: f32):
    %next = arith.mulf %now, %x : f32
    memref.atomic_yield %next : f32
  }
  memref.copy %heap, %stack : memref<?x4xf32> to memref<2x4xf32>
  %rows = memref.dim %heap, %n : memref<?x4xf32>
  %rank = memref.rank %heap : memref<?x4xf32>
  %address = memref.extract_aligned_pointer_as_index %heap : memref<?x4xf32> -> index
  // CHECK: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata
  %all:6 = memref.extract_strided_metadata %heap : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  memref.dealloc %heap : memref<?x4xf32>
  return
}

func.func @views(%m: memref<6x4xf32>, %i: index) {
  %aligned = memref.assume_alignment %m, 32 : memref<6x4xf32>
  %any = memref.cast %m : memref<6x4xf32> to memref<*xf32>
  %shared = memref.memory_space_cast %m : memref<6x4xf32> to memref<6x4xf32, 3>
  %odd = memref.reinterpret_cast %m to offset: [1], sizes: [%i], strides: [2]
    : memref<6x4xf32> to memref<?xf32, strided<[2], offset: 1>>
  // CHECK: %subview = memref.subview %arg0[%arg1, 0] [1, 4] [1, 1]
  %row = memref.subview %m[%i, 0][1, 4][1, 1] : memref<6x4xf32> to memref<4xf32, strided<[1], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %cube = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 3, 4] : memref<6x4xf32> into memref<2x3x4xf32>
  return
}
