// A module that no valid binary can hold is refused.
// RUN: spv-translate --no-implicit-module --serialize-spirv --split-input-file --verify-diagnostics %s -o %t

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @long() -> !spirv.array<70000 x i32> "None" {
    // expected-error @+1 {{OpConstantComposite would take 70003 words, but an instruction may have 65535}}
    %0 = spirv.Constant dense<1> : tensor<70000xi32> : !spirv.array<70000 x i32>
    spirv.ReturnValue %0 : !spirv.array<70000 x i32>
  }
}

// -----

// expected-error @+1 {{module must have 'vce_triple' attribute}}
spirv.module Logical GLSL450 {
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{a string in a SPIR-V binary cannot hold a zero byte}}
  spirv.SpecConstant @"a\00b" = 1 : i32
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{unhandled attribute with name : colour}}
  spirv.GlobalVariable @v {colour = 1 : i32} : !spirv.ptr<f32, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{expected integer attribute for Component}}
  spirv.GlobalVariable @v {component = "x"} : !spirv.ptr<f32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.SpecConstant @n = 1.0 : f32
  // expected-error @+1 {{array length @n is not an integer specialization constant}}
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.array<@n x f32>, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{is defined in terms of itself}}
  spirv.SpecConstantExpression @n = "IAdd" [@n, 1 : i32] : i32
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{OpExecutionMode: LocalSize takes 3 values, not 1}}
  spirv.ExecutionMode @main "LocalSize", 4
  spirv.func @main() "None" {
    spirv.Return
  }
}

// -----

spirv.module Logical Vulkan requires #spirv.vce<v1.5, [Shader, Linkage, VulkanMemoryModel], []> {
  spirv.func @visible(%p: !spirv.ptr<f32, Workgroup>) "None" {
    // expected-error @+1 {{needs the attribute 'visible_scope', a #spirv.scope, for MakePointerVisible}}
    %0 = spirv.Load "Workgroup" %p ["MakePointerVisible|NonPrivatePointer"] : f32
    spirv.Return
  }
}
