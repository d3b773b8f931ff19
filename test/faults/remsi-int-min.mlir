// A signed remainder has the sign of the dividend, also for the smallest i32: -2147483648 rem 10 is
// -8.
// RUN: spv-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --inline --canonicalize | FileCheck %s

// CHECK-LABEL: spirv.func @answer
// CHECK: %[[R:.+]] = spirv.Constant -8 : i32
// CHECK: spirv.ReturnValue %[[R]] :

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func private @compute(%a: i32, %b: i32) -> i32 {
    %r = arith.remsi %a, %b : i32
    return %r : i32
  }
  func.func @answer() -> i32 {
    %a = arith.constant -2147483648 : i32
    %b = arith.constant 10 : i32
    %r = call @compute(%a, %b) : (i32, i32) -> i32
    return %r : i32
  }
}
