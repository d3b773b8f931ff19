// Without Int8, unsigned byte comparison still lowers: 9 is below 0xF0.
// RUN: spv-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --inline --canonicalize | FileCheck %s

// CHECK-LABEL: spirv.func @answer
// CHECK: %[[R:.+]] = spirv.Constant true
// CHECK: spirv.ReturnValue %[[R]] :

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func private @compute(%a: i8, %b: i8) -> i1 {
    %r = arith.cmpi ult, %a, %b : i8
    return %r : i1
  }
  func.func @answer() -> i1 {
    %a = arith.constant 9 : i8
    %b = arith.constant -16 : i8
    %r = call @compute(%a, %b) : (i8, i8) -> i1
    return %r : i1
  }
}
