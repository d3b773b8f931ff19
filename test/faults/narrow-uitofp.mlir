// Without Int8, the unsigned byte 0xE6 still converts to the float 230.
// RUN: spv-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --inline --canonicalize | FileCheck %s

// CHECK-LABEL: spirv.func @answer
// CHECK: %[[R:.+]] = spirv.Constant {{230 : i32|2.300000e\+02 : f32}}
// CHECK-NEXT: spirv.{{ConvertUToF|ConvertSToF|ReturnValue}} %[[R]] :

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func private @compute(%byte: i8) -> f32 {
    %r = arith.uitofp %byte : i8 to f32
    return %r : f32
  }
  func.func @answer() -> f32 {
    %byte = arith.constant -26 : i8
    %r = call @compute(%byte) : (i8) -> f32
    return %r : f32
  }
}
