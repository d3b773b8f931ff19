// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: tensor<?xf32>, %arg1: memref<?xf32>, %arg2: index) {
  // CHECK: %0 = bufferization.alloc_tensor(%arg2) size_hint=%arg2
  %0 = bufferization.alloc_tensor(%arg2) size_hint=%arg2 {memory_space = 1 : i64} : tensor<?xf32>
  // CHECK: %1 = bufferization.alloc_tensor() copy(%arg0) : tensor<?xf32>
  %1 = bufferization.alloc_tensor() copy(%arg0) : tensor<?xf32>
  // CHECK: %2 = bufferization.clone %arg1 : memref<?xf32> to memref<?xf32>
  %2 = bufferization.clone %arg1 : memref<?xf32> to memref<?xf32>
  // CHECK: %3 = bufferization.to_tensor %arg1 restrict writable : memref<?xf32> to tensor<?xf32>
  %3 = bufferization.to_tensor %arg1 restrict writable : memref<?xf32> to tensor<?xf32>
  // CHECK: %4 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32>
  %4 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32>
  // CHECK: %5 = bufferization.materialize_in_destination %arg0 in %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %5 = bufferization.materialize_in_destination %arg0 in %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: bufferization.materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<?xf32>, memref<?xf32>) -> ()
  bufferization.materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<?xf32>, memref<?xf32>) -> ()
  return
}
