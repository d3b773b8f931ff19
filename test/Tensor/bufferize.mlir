// RUN: spv-opt %s --empty-tensor-to-alloc-tensor --convert-bufferization-to-memref \
// RUN:   --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy
// RUN: spv-opt %s --one-shot-bufferize | FileCheck %s --check-prefix=BOUNDARY

// An argument is never written. The first update copies it, and the second is in place.
// CHECK-LABEL: @updates(%arg0: memref<4xf32>, %arg1: f32, %arg2: index) -> memref<4xf32>
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg0, %[[NEW]]
// CHECK-NEXT: memref.store %arg1, %[[NEW]]
// CHECK-NEXT: linalg.exp ins(%[[NEW]] : memref<4xf32>) outs(%[[NEW]] :
// CHECK-NEXT: return %[[NEW]]
// BOUNDARY-LABEL: @updates(%arg0: tensor<4xf32>
// BOUNDARY: bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// BOUNDARY: %[[RESULT:.*]] = bufferization.to_tensor
// BOUNDARY-NEXT: return %[[RESULT]]
func.func @updates(%x: tensor<4xf32>, %s: f32, %i: index) -> tensor<4xf32> {
  %y = tensor.insert %s into %x[%i] : tensor<4xf32>
  %z = linalg.exp ins(%y : tensor<4xf32>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// CHECK-LABEL: @in_destination
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg0 :
// CHECK-NEXT: return
func.func @in_destination(%m: memref<4xf32>, %s: f32) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %y = linalg.fill ins(%s : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %y in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @branches
// CHECK: memref.alloc
// CHECK: linalg.generic
// CHECK: cf.br ^bb1(%{{.*}} : memref<4xf32>)
func.func @branches(%c: i1, %y: tensor<4xf32>, %z: tensor<4xf32>) -> tensor<4xf32> {
  %x = arith.select %c, %y, %z : tensor<4xf32>
  cf.br ^next(%x : tensor<4xf32>)
^next(%w: tensor<4xf32>):
  return %w : tensor<4xf32>
}
