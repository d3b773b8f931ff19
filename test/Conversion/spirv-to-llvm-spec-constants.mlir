// Specialization constants take their default values.
// RUN: spv-opt %s --convert-spirv-to-llvm | FileCheck %s --implicit-check-not=spirv.

spirv.module Logical GLSL450 {
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  spirv.SpecConstantComposite @pair (@n, @n) : vector<2xi32>
  spirv.SpecConstantExpression @twice = "IMul" [@n, 2 : i32] : i32
  // CHECK: llvm.mlir.global private @table() {{.*}} : !llvm.array<8 x f32>
  spirv.GlobalVariable @table : !spirv.ptr<!spirv.array<@twice x f32>, Private>
  // CHECK: llvm.mlir.global private @start(4 : i32)
  spirv.GlobalVariable @start initializer(@n) : !spirv.ptr<i32, Private>
  // CHECK-LABEL: @square
  // CHECK: %[[R:.*]] = llvm.mlir.constant(16 : i32)
  // CHECK: llvm.return %[[R]]
  spirv.func @square() -> i32 "None" {
    %0 = spirv.mlir.referenceof @n : i32
    %1 = spirv.SpecConstantOperation wraps "spirv.IMul"(%0, %0) : (i32, i32) -> i32
    spirv.ReturnValue %1 : i32
  }
  // CHECK-LABEL: @both
  // CHECK: llvm.mlir.constant(dense<4> : vector<2xi32>)
  spirv.func @both() -> vector<2xi32> "None" {
    %0 = spirv.mlir.referenceof @pair : vector<2xi32>
    spirv.ReturnValue %0 : vector<2xi32>
  }
}
