// RUN: spv-opt %s --convert-elementwise-to-linalg --linalg-fuse-elementwise-ops --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// A value with two readers follows them once they are one op.
// CHECK-LABEL: @diamond
// CHECK: linalg.generic {{.*}} ins(%arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: math.exp
// CHECK-NEXT: math.tanh
// CHECK-NEXT: arith.mulf
func.func @diamond(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e = math.exp %x : tensor<8xf32>
  %t = math.tanh %e : tensor<8xf32>
  %y = arith.mulf %e, %t : tensor<8xf32>
  return %y : tensor<8xf32>
}

// CHECK-LABEL: @views
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> ((d0 * 3 + d1) * 2 + 1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK-SAME: ins(%arg0 :
func.func @views(%x: tensor<12xf32>) -> tensor<2x3xf32> {
  %odd = tensor.extract_slice %x[1] [6] [2] : tensor<12xf32> to tensor<6xf32>
  %rows = tensor.expand_shape %odd [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %y = arith.negf %rows : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// A product reads each element many times, so only what moves elements goes into it.
// CHECK-LABEL: @product
// CHECK: %[[E:.*]] = linalg.generic
// CHECK: math.exp
// CHECK: linalg.fill
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>,
// CHECK-SAME: ins(%[[E]], %arg0 :
func.func @product(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %e = math.exp %x : tensor<4x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x4xf32>) outs(%zeros : tensor<4x4xf32>) permutation = [1, 0]
  %y = linalg.matmul ins(%e, %t : tensor<4x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}
