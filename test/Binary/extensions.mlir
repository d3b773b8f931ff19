// The forms that MLIR's dialect lacks survive printing and a binary.
// RUN: spv-opt %s | spv-opt | FileCheck %s
// RUN: spv-translate --no-implicit-module --test-spirv-roundtrip %s | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  // CHECK-DAG: spirv.SpecConstantExpression @twice = "IMul" [@n, 2 : i32] : i32
  spirv.SpecConstantExpression @twice = "IMul" [@n, 2 : i32] : i32
  // CHECK-DAG: @size (@n, @n, @n) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.SpecConstantComposite @size (@n, @n, @n) {built_in = "WorkgroupSize"} : vector<3xi32>
  // CHECK: !spirv.array<@twice x f32, stride=4>
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<@twice x f32, stride=4>, Workgroup>
  // CHECK: {initial_value = [1 : i32, unit]}
  spirv.GlobalVariable @table {initial_value = [1 : i32, unit]} : !spirv.ptr<!spirv.struct<(i32, !spirv.array<9 x f32>)>, Private>
  // CHECK: !spirv.ptr<!spirv.sampler, UniformConstant>
  spirv.GlobalVariable @linear : !spirv.ptr<!spirv.sampler, UniformConstant>

  // CHECK: !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
  // CHECK-SAME: {spirv.decorations = {func_param_attr = ["NoAlias", "NoWrite"]}}
  spirv.func @f(%image: !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>,
                %p: !spirv.ptr<!spirv.matrix<2 x vector<2xf32>>, Function> {spirv.decorations = {func_param_attr = ["NoAlias", "NoWrite"]}}) "None" {
    // CHECK: spirv.Constant [dense<1.000000e+00> : vector<2xf32>, dense<2.000000e+00> : vector<2xf32>] : !spirv.matrix<2 x vector<2xf32>>
    %m = spirv.Constant [dense<1.0> : vector<2xf32>, dense<2.0> : vector<2xf32>] : !spirv.matrix<2 x vector<2xf32>>
    spirv.Store "Function" %p, %m : !spirv.matrix<2 x vector<2xf32>>
    // CHECK: spirv.Constant unit : !spirv.matrix<2 x vector<2xf32>>
    %null = spirv.Constant unit : !spirv.matrix<2 x vector<2xf32>>
    spirv.Store "Function" %p, %null : !spirv.matrix<2 x vector<2xf32>>
    spirv.Return
  }

  // CHECK: "None" attributes {{.*}}entry_point_name = "first"}
  spirv.func @other() "None" attributes {entry_point_name = "first"} {
    spirv.Return
  }
  spirv.func @first() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @first
  spirv.EntryPoint "Vertex" @other
  // CHECK: spirv.ExecutionModeId @first "LocalSizeId", @n, @twice, @n
  spirv.ExecutionModeId @first "LocalSizeId", @n, @twice, @n
}
