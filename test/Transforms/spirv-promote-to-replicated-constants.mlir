// RUN: spv-opt --spirv-promote-to-replicated-constants %s | FileCheck %s

spirv.module Logical GLSL450 {
  spirv.SpecConstant @n = 8 : i32
  spirv.SpecConstant @m = 9 : i32
  // CHECK: spirv.EXT.SpecConstantCompositeReplicate @square (@n)
  spirv.SpecConstantComposite @square (@n, @n) : vector<2xi32>
  // CHECK: spirv.SpecConstantComposite @oblong
  spirv.SpecConstantComposite @oblong (@n, @m) : vector<2xi32>

  spirv.func @constants() "None" {
    // CHECK: spirv.EXT.ConstantCompositeReplicate [7 : i32]
    %0 = spirv.Constant [dense<7> : vector<2xi32>, dense<7> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    // CHECK-NEXT: spirv.Constant dense<[7, 8]>
    %1 = spirv.Constant dense<[7, 8]> : vector<2xi32>
    // CHECK-NEXT: spirv.Constant [7 : i32]
    %2 = spirv.Constant [7 : i32] : !spirv.array<1 x i32>
    spirv.Return
  }
}
