// RUN: not spv-opt %s --allow-unregistered-dialect --one-shot-bufferize 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: spv-opt %s --allow-unregistered-dialect --one-shot-bufferize="allow-unknown-ops bufferize-function-boundaries" | FileCheck %s

// CHECK: %[[IN:.*]] = bufferization.to_tensor %arg0
// CHECK-NEXT: %[[OUT:.*]] = "other.op"(%[[IN]])
// CHECK-NEXT: bufferization.to_buffer %[[OUT]] read_only
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // REFUSED: [[@LINE+1]]:8: error: op was not bufferized: 'other.op' has no form on memrefs
  %y = "other.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @encoded
// CHECK: bufferization.to_tensor {{.*}} to tensor<4xf32, "tag">
func.func @encoded() {
  %x = tensor.empty() : tensor<4xf32, "tag">
  "other.op"(%x) : (tensor<4xf32, "tag">) -> ()
  return
}
