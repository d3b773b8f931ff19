// RUN: spv-opt %s --convert-scf-to-spirv | FileCheck %s

// CHECK-LABEL: @unknown_bounds
// CHECK: %[[SUM:.*]] = spirv.IAdd %[[I:.*]], %arg2
// CHECK-NEXT: %[[LEFT:.*]] = spirv.ISub %arg1, %[[I]]
// CHECK-NEXT: %[[FITS:.*]] = spirv.ULessThan %arg2, %[[LEFT]]
// CHECK-NEXT: spirv.Select %[[FITS]], %[[SUM]], %arg1
func.func @unknown_bounds(%from: i32, %to: i32, %step: i32) {
  scf.for %i = %from to %to step %step : i32 {}
  return
}

// CHECK-LABEL: @no_guard_needed
// CHECK-NOT: spirv.Select
func.func @no_guard_needed(%from: i32, %to: i32) {
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %near_the_top = arith.constant 2147483644 : i32
  scf.for %i = %from to %to step %one : i32 {}
  scf.for %i = %from to %near_the_top step %four : i32 {}
  return
}

// CHECK-LABEL: @never_negative
// CHECK: %[[END:.*]] = spirv.Select
// CHECK: spirv.mlir.loop
// CHECK: spirv.ULessThan %{{.*}}, %[[END]]
// CHECK-NOT: spirv.Select
func.func @never_negative(%to: i32, %step: i32) {
  %zero = arith.constant 0 : i32
  scf.for %i = %zero to %to step %step : i32 {}
  return
}
