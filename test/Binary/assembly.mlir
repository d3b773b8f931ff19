// RUN: spv-opt %s --verify-roundtrip -o %t.spvasm && FileCheck %s < %t.spvasm
// RUN: spv-opt %s -o %t.spv
// RUN: %if spirv-val %{ spirv-as --preserve-numeric-ids %t.spvasm -o %t.again && cmp -i 20 %t.spv %t.again %}
// RUN: spv-opt %s --emit=spv | spv-opt | FileCheck %s --check-prefix=BACK

// CHECK: OpEntryPoint GLCompute %[[MAIN:[0-9]+]] "a\"b\\c"
// CHECK: OpExecutionModeId %[[MAIN]] LocalSizeId %[[N:[0-9]+]] %[[N]] %[[N]]
// CHECK: OpDecorate %[[N]] SpecId 3
// CHECK: OpSpecConstantOp %{{[0-9]+}} CompositeExtract %{{[0-9]+}} 1
// CHECK: OpConstant %{{[0-9]+}} -5000000000
// CHECK: OpConstant %{{[0-9]+}} 1.5
// CHECK: OpConstant %{{[0-9]+}} 1e-45
// CHECK: OpConstant %{{[0-9]+}} !0x1 !0x7ff80000
// CHECK: OpExtInst %{{[0-9]+}} %{{[0-9]+}} Sqrt
// BACK: spirv.func @"a\22b\\c"()
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Int64, Float16, Float64], []> {
  spirv.SpecConstant @"the size" spec_id(3) = 8 : i32
  spirv.func @"a\22b\\c"() "None" {
    %v = spirv.Constant dense<[1, 2]> : vector<2xi32>
    %e = spirv.SpecConstantOperation wraps "spirv.CompositeExtract"(%v) <{indices = [1 : i32]}> : (vector<2xi32>) -> i32
    %0 = spirv.Constant -5000000000 : si64
    %1 = spirv.Constant 1.5 : f16
    %2 = spirv.Constant 0x00000001 : f32
    %3 = spirv.Constant 0x7FF8000000000001 : f64
    %4 = spirv.GL.Sqrt %2 : f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @"a\22b\\c"
  spirv.ExecutionModeId @"a\22b\\c" "LocalSizeId", @"the size", @"the size", @"the size"
}
