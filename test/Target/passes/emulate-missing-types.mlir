// RUN: spv-opt %s --emulate-missing-types --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: @add(%[[A:.*]]: i32, %{{.*}}: i32, %[[B:.*]]: i32, %{{.*}}: i32) -> (i32, i32)
// CHECK: %[[LOW:.*]] = arith.addi %[[A]], %[[B]]
// CHECK: arith.cmpi ult, %[[LOW]], %[[A]]
func.func @add(%a: i64, %b: i64) -> i64 {
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}

// CHECK: @square(%{{.*}}: i16) -> i16
// CHECK: arith.mulf {{.*}} : f32
func.func @square(%x: f16) -> f16 {
  %y = arith.mulf %x, %x : f16
  return %y : f16
}

// -----

// CHECK: @native(%{{.*}}: i64, %{{.*}}: f16, %{{.*}}: i16)
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int64, Float16], []>, #spirv.resource_limits<>>} {
  func.func private @native(%a: i64, %b: f16, %c: bf16) {
    return
  }
}

// -----

func.func @atomic(%m: memref<i64>, %v: i64) {
  // expected-error @below {{on i64 needs the Int64Atomics capability}}
  %old = memref.atomic_rmw addi %v, %m[] : (i64, memref<i64>) -> i64
  return
}

// -----

// CHECK: @rounding(%{{.*}}: f32) -> i16
func.func @rounding(%x: f32) -> bf16 {
  %y = arith.truncf %x upward : f32 to bf16
  return %y : bf16
}
