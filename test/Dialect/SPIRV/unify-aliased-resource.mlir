// RUN: spv-opt --split-input-file --verify-diagnostics --spirv-unify-aliased-resource %s | FileCheck %s

!quads = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>

// Long i lies in vector i / 2, at lanes i % 2 * 2 and the next.
// CHECK-NOT: @longs
// CHECK:     @quads bind(0, 0) :
// CHECK:     %[[VECTOR:.*]] = spirv.SDiv %arg0, %cst2_i32
// CHECK:     %[[HALF:.*]] = spirv.SMod %arg0, %cst2_i32
// CHECK:     %[[LOW:.*]] = spirv.IMul %[[HALF]], %cst2_i32
// CHECK:     spirv.AccessChain %quads_addr[%cst0_i32, %[[VECTOR]], %[[LOW]]]
// CHECK:     %[[HIGH:.*]] = spirv.IAdd %[[LOW]], %cst1_i32
// CHECK:     spirv.AccessChain %quads_addr[%cst0_i32, %[[VECTOR]], %[[HIGH]]]
// CHECK:     spirv.Bitcast %{{.*}} : vector<2xf32> to i64
// CHECK:     spirv.EntryPoint "GLCompute" @read, @quads{{$}}
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @longs bind(0, 0) {aliased} : !longs
  spirv.GlobalVariable @quads bind(0, 0) {aliased} : !quads
  spirv.func @read(%i: i32) -> i64 "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.mlir.addressof @longs : !longs
    %1 = spirv.AccessChain %0[%zero, %i] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    %2 = spirv.Load "StorageBuffer" %1 : i64
    spirv.ReturnValue %2 : i64
  }
  spirv.EntryPoint "GLCompute" @read, @longs, @quads
}

// -----
!pairs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<2xf32>, stride=8> [0])>, StorageBuffer>
!quads = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @pairs bind(0, 0) {aliased} : !pairs
  spirv.GlobalVariable @quads bind(0, 0) {aliased} : !quads
  spirv.func @lane(%i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.mlir.addressof @quads : !quads
    // expected-error @+1 {{failed to legalize operation 'spirv.AccessChain'}}
    %1 = spirv.AccessChain %0[%zero, %i, %i] : !quads, i32, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
}
