// RUN: spv-opt %s --split-input-file --verify-roundtrip --mlir-syntax=22 | FileCheck %s
// RUN: spv-opt %s --split-input-file --verify-roundtrip --mlir-syntax=11 -o /dev/null

// CHECK-LABEL: @bare
// CHECK: %[[SLOT:.*]] = llvm.alloca %arg1 x f32 : (i32) -> !llvm.ptr
// CHECK: %[[MEMBER:.*]] = llvm.getelementptr %arg0[%arg1, 1, %arg1] : (!llvm.ptr<3>, i32, i32) -> !llvm.ptr<3>, !llvm.struct<(i32, array<4 x f32>)>
// CHECK: %[[VALUE:.*]] = llvm.load volatile %[[MEMBER]] {alignment = 4 : i64} : !llvm.ptr<3> -> f32
// CHECK: llvm.store %[[VALUE]], %[[SLOT]] : f32, !llvm.ptr
llvm.func @bare(%base: !llvm.ptr<struct<(i32, array<4 x f32>)>, 3>, %i: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %i x f32 : (i32) -> !llvm.ptr<f32>
  %member = llvm.getelementptr %base[%i, %one, %i] : (!llvm.ptr<struct<(i32, array<4 x f32>)>, 3>, i32, i32, i32) -> !llvm.ptr<f32, 3>
  %value = llvm.load volatile %member {alignment = 4 : i64} : !llvm.ptr<f32, 3>
  llvm.store %value, %slot : !llvm.ptr<f32>
  llvm.return
}

// -----

// CHECK-LABEL: @quoted
// CHECK: llvm.load %arg0 : !llvm.ptr -> !llvm.ptr
// CHECK: llvm.getelementptr %0[%arg1] : (!llvm.ptr, i64) -> !llvm.ptr, f32
// CHECK: llvm.store %1, %arg0 : !llvm.ptr, !llvm.ptr
llvm.func @quoted(%slot: !llvm<"float**">, %i: !llvm.i64) {
  %0 = llvm.load %slot : !llvm<"float**">
  %1 = llvm.getelementptr %0[%i] : (!llvm<"float*">, !llvm.i64) -> !llvm<"float*">
  llvm.store %1, %slot : !llvm<"float**">
  llvm.return
}
