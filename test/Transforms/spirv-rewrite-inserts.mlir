// RUN: spv-opt --spirv-rewrite-inserts %s | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK-LABEL: @whole
  // CHECK-NEXT: spirv.CompositeConstruct %arg1, %arg2
  spirv.func @whole(%v: vector<2xf32>, %x: f32, %y: f32) -> vector<2xf32> "None" {
    %0 = spirv.CompositeInsert %x, %v[0 : i32] : f32 into vector<2xf32>
    %1 = spirv.CompositeInsert %y, %0[1 : i32] : f32 into vector<2xf32>
    spirv.ReturnValue %1 : vector<2xf32>
  }

  // CHECK-LABEL: @with_gap
  // CHECK-NOT: spirv.CompositeConstruct
  spirv.func @with_gap(%v: vector<3xf32>, %x: f32) -> vector<3xf32> "None" {
    %0 = spirv.CompositeInsert %x, %v[0 : i32] : f32 into vector<3xf32>
    %1 = spirv.CompositeInsert %x, %0[2 : i32] : f32 into vector<3xf32>
    spirv.ReturnValue %1 : vector<3xf32>
  }
}
