// A rewrite makes no op that its module may not hold, and changes no float that the module cares about.
// RUN: spv-opt %s --split-input-file --canonicalize --spirv-canonicalize-gl --spirv-promote-to-replicated-constants \
// RUN:   | FileCheck %s --implicit-check-not=Clamp --implicit-check-not=Replicate

// CHECK-LABEL: @vector_in_1_3
// CHECK: spirv.mlir.selection
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @vector_in_1_3(%c: i1, %p: !spirv.ptr<vector<2xi32>, StorageBuffer>, %a: vector<2xi32>, %b: vector<2xi32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "StorageBuffer" %p, %a : vector<2xi32>
      spirv.Branch ^merge
    ^no:
      spirv.Store "StorageBuffer" %p, %b : vector<2xi32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

// CHECK-LABEL: @vector_in_1_4
// CHECK: spirv.Select
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.func @vector_in_1_4(%c: i1, %p: !spirv.ptr<vector<2xi32>, StorageBuffer>, %a: vector<2xi32>, %b: vector<2xi32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "StorageBuffer" %p, %a : vector<2xi32>
      spirv.Branch ^merge
    ^no:
      spirv.Store "StorageBuffer" %p, %b : vector<2xi32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

// CHECK-LABEL: @only_stored
// CHECK: spirv.mlir.selection
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, StorageBuffer16BitAccess], []> {
  spirv.func @only_stored(%c: i1, %p: !spirv.ptr<f16, StorageBuffer>, %a: f16, %b: f16) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "StorageBuffer" %p, %a : f16
      spirv.Branch ^merge
    ^no:
      spirv.Store "StorageBuffer" %p, %b : f16
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}

// -----

// CHECK-LABEL: @exact_floats
// CHECK-COUNT-2: spirv.Select
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, SignedZeroInfNanPreserve], []> {
  spirv.func @exact_floats(%x: f32, %low: f32, %high: f32) -> f32 "None" {
    %0 = spirv.FOrdLessThan %low, %x : f32
    %1 = spirv.Select %0, %x, %low : i1, f32
    %2 = spirv.FOrdLessThan %1, %high : f32
    %3 = spirv.Select %2, %1, %high : i1, f32
    spirv.ReturnValue %3 : f32
  }
  // CHECK-LABEL: @splat
  spirv.func @splat() -> vector<2xi32> "None" {
    %0 = spirv.Constant dense<3> : vector<2xi32>
    spirv.ReturnValue %0 : vector<2xi32>
  }
}

// -----

// CHECK-LABEL: @no_glsl
// CHECK-COUNT-2: spirv.Select
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses], []> {
  spirv.func @no_glsl(%x: i32, %low: i32, %high: i32) -> i32 "None" {
    %0 = spirv.SLessThan %low, %x : i32
    %1 = spirv.Select %0, %x, %low : i1, i32
    %2 = spirv.SLessThan %1, %high : i32
    %3 = spirv.Select %2, %1, %high : i1, i32
    spirv.ReturnValue %3 : i32
  }
}
