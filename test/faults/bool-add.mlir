// Addition on i1 wraps, so true + true is false.
// RUN: spv-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --inline --canonicalize | FileCheck %s

// CHECK-LABEL: spirv.func @answer
// CHECK: %[[R:.+]] = spirv.Constant false
// CHECK: spirv.ReturnValue %[[R]] :

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func private @compute(%p: i1, %q: i1) -> i1 {
    %r = arith.addi %p, %q : i1
    return %r : i1
  }
  func.func @answer() -> i1 {
    %p = arith.constant true
    %q = arith.constant true
    %r = call @compute(%p, %q) : (i1, i1) -> i1
    return %r : i1
  }
}
