// RUN: not spv-opt %s --split-input-file --convert-spirv-to-llvm 2>&1 | FileCheck %s

// CHECK: failed to legalize operation 'spirv.func'
// CHECK: LLVM puts elements of 'vector<3xf32>' 16 bytes apart, but the stride is 12
spirv.func @stride(!spirv.array<2 x vector<3xf32>, stride=12>) "None"

// -----

// CHECK: LLVM puts the members of this struct at [0, 16], not at the given offsets
spirv.func @offsets(!spirv.struct<(vector<3xf32> [0], f32 [12])>) "None"

// -----

// CHECK: the LLVM dialect has no type like '!spirv.coopmatrix
spirv.func @type(!spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>) "None"

// -----

// CHECK: the constant lists 1 members, which is not how many '!llvm.array<3 x i32>' has
spirv.func @short_list() "None" {
  %0 = spirv.Constant [1 : i32] : !spirv.array<3 x i32>
  spirv.Return
}

// -----

// CHECK: its default value cannot be computed here
spirv.module Logical GLSL450 {
  spirv.SpecConstantExpression @size = "UDiv" [4 : i32, 0 : i32] : i32
}

// -----

// CHECK: the LLVM dialect has no direct form of spirv.CL.erf
spirv.func @op(%x: f32) "None" {
  %0 = spirv.CL.erf %x : f32
  spirv.Return
}
