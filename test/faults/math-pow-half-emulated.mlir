// A power of f16 values lowers on a target without Float16, as other f16 arithmetic does.
// RUN: spv-opt %s --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts | FileCheck %s

// CHECK: spirv.func @gamma
// CHECK-NOT: {{math\.powf|f16}}

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @gamma(%level: f16, %exponent: f16) -> f16 {
    %r = math.powf %level, %exponent : f16
    return %r : f16
  }
}
