// A name that starts with a digit would read back as a number.
// RUN: spv-opt %s | spv-opt | FileCheck %s

// CHECK: %_6_addr = spirv.mlir.addressof @"6"
// CHECK: %_2Bx_addr = spirv.mlir.addressof @"+x"
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @"6" : !spirv.ptr<f32, Input>
  spirv.GlobalVariable @"+x" : !spirv.ptr<f32, Input>
  spirv.func @f() "None" {
    %0 = spirv.mlir.addressof @"6" : !spirv.ptr<f32, Input>
    %1 = spirv.mlir.addressof @"+x" : !spirv.ptr<f32, Input>
    spirv.Return
  }
}
