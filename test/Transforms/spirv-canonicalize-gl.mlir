// RUN: spv-opt --spirv-canonicalize-gl %s | FileCheck %s

// CHECK-LABEL: @clamp
// CHECK-NEXT: spirv.GL.UClamp %arg0, %arg1, %arg2
func.func @clamp(%x: i32, %low: i32, %high: i32) -> i32 {
  %above = spirv.ULessThan %low, %x : i32
  %raised = spirv.Select %above, %x, %low : i1, i32
  %below = spirv.ULessThan %raised, %high : i32
  %0 = spirv.Select %below, %raised, %high : i1, i32
  return %0 : i32
}

// CHECK-LABEL: @mixed_signs
// CHECK-NOT: Clamp
func.func @mixed_signs(%x: i32, %low: i32, %high: i32) -> i32 {
  %above = spirv.SLessThan %low, %x : i32
  %raised = spirv.Select %above, %x, %low : i1, i32
  %below = spirv.ULessThan %raised, %high : i32
  %0 = spirv.Select %below, %raised, %high : i1, i32
  return %0 : i32
}
