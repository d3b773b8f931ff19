// The example on spv-reflect and spv-device runs a model from its files alone.
// REQUIRES: examples, vulkan
// RUN: spv-opt %s --target=vulkan1.1 -o %t.spv
// RUN: %run-model %t.spv | FileCheck %s

// CHECK: [10.0, 13.0, 28.0, 40.0]
func.func @product(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %weights = arith.constant dense<[[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %y = linalg.matmul ins(%x, %weights : tensor<2x3xf32>, tensor<3x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
