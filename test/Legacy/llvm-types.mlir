// RUN: spv-opt %s --verify-roundtrip | FileCheck %s
// RUN: spv-opt %s --mlir-syntax=22 | FileCheck %s --check-prefix=NEW

// CHECK: llvm.func @quoted(!llvm.float, !llvm<"<2 x i64>">, !llvm<"[4 x half]">, !llvm<"<{ i32, double }>">, !llvm<"i8*">) -> !llvm.i32
// NEW: llvm.func @quoted(f32, vector<2xi64>, !llvm.array<4 x f16>, !llvm.struct<packed (i32, f64)>, !llvm.ptr) -> i32
llvm.func @quoted(!llvm.float, !llvm<"<2 x i64>">, !llvm<"[4 x half]">, !llvm<"<{ i32, double }>">, !llvm<"float**">) -> !llvm.i32

// NEW: func.func private @bare(vector<2xf32>, !llvm.ptr<3>, !llvm.struct<(f32, ptr)>)
func @bare(!llvm.vec<2 x float>, !llvm.ptr<i8, 3>, !llvm.struct<(float, ptr<i8>)>)
