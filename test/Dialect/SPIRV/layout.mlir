// RUN: spv-opt --split-input-file --verify-diagnostics --decorate-spirv-composite-type-layout %s | FileCheck %s

// CHECK: (i8 [0], vector<3xf32> [16], f32 [28], !spirv.rtarray<vector<3xf32>, stride=16> [32]), Block>
spirv.GlobalVariable @buffer :
  !spirv.ptr<!spirv.struct<(i8, vector<3xf32>, f32, !spirv.rtarray<vector<3xf32>>), Block>, StorageBuffer>

// -----
// expected-error @+2 {{failed to decorate}}
// expected-error @+1 {{failed to legalize}}
spirv.GlobalVariable @buffer : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>, f32)>, StorageBuffer>

// -----
spirv.GlobalVariable @buffer : !spirv.ptr<!spirv.struct<(f32)>, Uniform>
spirv.func @whole() "None" {
  %0 = spirv.mlir.addressof @buffer : !spirv.ptr<!spirv.struct<(f32)>, Uniform>
  // expected-error @+1 {{failed to legalize operation 'spirv.Load'}}
  %1 = spirv.Load "Uniform" %0 : !spirv.struct<(f32)>
  spirv.Return
}
