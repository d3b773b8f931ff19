// RUN: not spv-opt %s --split-input-file --convert-arith-to-spirv --convert-index-to-spirv 2>&1 | FileCheck %s

// CHECK: error: failed to legalize operation 'arith.addf'
// CHECK: note: f64 needs the Float64 capability
func.func @lacking_type(%a: f64) {
  %0 = arith.addf %a, %a : f64
  return
}

// -----

// CHECK: note: SPIR-V computes on scalars and vectors, not on tensor<4xf32>; bufferize it
func.func @tensors(%a: tensor<4xf32>) {
  %0 = arith.mulf %a, %a : tensor<4xf32>
  return
}

// -----

// CHECK: note: f8E5M2 is only held as its bits
func.func @tiny_floats(%a: f8E5M2) {
  %0 = arith.addf %a, %a : f8E5M2
  return
}

// -----

// CHECK: note: SPIR-V cannot round ties away from zero
func.func @ties_away(%a: f32) {
  %0 = arith.truncf %a to_nearest_away : f32 to f16
  return
}

// -----

// CHECK: error: failed to legalize operation 'index.constant'
// CHECK: note: -2147483649 does not fit the 32 bits that index has here
func.func @wide_index() {
  %0 = index.constant -2147483649
  return
}

// -----

// CHECK: note: SPIR-V has no arithmetic on bf16
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, BFloat16TypeKHR], [SPV_KHR_bfloat16]>, #spirv.resource_limits<>>} {
  func.func @brain_floats(%a: bf16) {
    %0 = arith.addf %a, %a : bf16
    return
  }
}
