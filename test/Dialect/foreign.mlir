// An op of a dialect that we lack names the flags that lower it.
// RUN: not spv-opt --split-input-file %s 2>&1 | FileCheck %s

// CHECK: error: Dialect `tosa' not found for custom op 'tosa.abs'
// CHECK: lower it first, with `mlir-opt --tosa-to-linalg-pipeline`
func.func @custom(%t: tensor<2xf32>) {
  %0 = tosa.abs %t : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK: error: operation being parsed with an unregistered dialect
// CHECK: lower it first, with `mlir-opt --tosa-to-arith`
%0 = "tosa.const"() <{values = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
