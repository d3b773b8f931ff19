// Each of these also passes for LLVM 22's text, in which it would mean something else.
// RUN: spv-opt %s --split-input-file --allow-unregistered-dialect | FileCheck %s

func.func @unknown_property(%f: f32) -> f32 {
  // CHECK: arith.addf %arg0, %arg0 upward : f32
  %0 = "arith.addf"(%f, %f) <{roundingmode = 2 : i32}> : (f32, f32) -> f32
  return %0 : f32
}

// -----

func.func @new_op(%b: i1) {
  %0 = gpu.ballot %b : i32
  // CHECK: alignment = 8 :
  %1 = memref.alloc() {alignment = 8} : memref<f32>
  return
}

// -----

func.func @former_op(%f: f32) {
  // CHECK: vector.broadcast %arg0 : f32 to vector<2xf32>
  %0 = "vector.splat"(%f) : (f32) -> vector<2xf32>
  return
}
