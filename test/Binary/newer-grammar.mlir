// Instructions and capabilities that the `spirv` crate lacks go out and come back.
// RUN: spv-opt %s -o %t.spv
// RUN: spv-opt %t.spv | FileCheck %s
// RUN: sed '/^spirv/s/ attributes {[^}]*}//' %s | not spv-opt -o %t.spv 2>&1 | FileCheck %s --check-prefix=MISSING

// CHECK: binary.capabilities = array<i32: 5156>
// CHECK-SAME: binary.extensions = ["SPV_KHR_poison_freeze"]
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> attributes {binary.capabilities = array<i32: 5156>, binary.extensions = ["SPV_KHR_poison_freeze"]} {
  spirv.func @f(%x: f32) -> f32 "None" {
    // CHECK: spirv.mlir.instruction "FreezeKHR"(%arg0) : (f32) -> f32
    // MISSING: error: 'FreezeKHR' needs the capability 5156
    %0 = spirv.mlir.instruction "FreezeKHR"(%x) : (f32) -> f32
    spirv.ReturnValue %0 : f32
  }
}
