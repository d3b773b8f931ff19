// elementwise-vulkan.test and elementwise-opencl.test check the values.
// RUN: spv-opt %s --convert-math-to-spirv | FileCheck %s

// CHECK-LABEL: @finite
// CHECK-NEXT: spirv.IsNan
// CHECK-NEXT: spirv.IsInf
func.func @finite(%x: f32) {
  %0 = math.isfinite %x : f32
  return
}

// CHECK-LABEL: @power
// CHECK: %[[ONE:.+]] = spirv.Constant 1.000000e+00
// CHECK: spirv.GL.Pow
// CHECK: spirv.FOrdEqual %arg0, %[[ONE]]
// CHECK: %[[RESULT:.+]] = spirv.Select %{{.+}}, %[[ONE]],
// CHECK-NEXT: return %[[RESULT]]
func.func @power(%x: f32, %y: f32) -> f32 {
  %0 = math.powf %x, %y : f32
  return %0 : f32
}

// CHECK-LABEL: @cube
// CHECK: %[[SQUARE:.+]] = spirv.FMul %arg0, %arg0
// CHECK-NEXT: %[[CUBE:.+]] = spirv.FMul %[[SQUARE]], %arg0
// CHECK-NEXT: return %[[CUBE]]
func.func @cube(%x: f32) -> f32 {
  %three = arith.constant 3 : i32
  %0 = math.fpowi %x, %three : f32, i32
  return %0 : f32
}

// CHECK-LABEL: @narrow_count
// CHECK: spirv.Constant dense<16>
// CHECK-NEXT: spirv.BitCount
func.func @narrow_count(%n: vector<2xi16>) {
  %0 = math.ctlz %n : vector<2xi16>
  return
}

// CHECK-LABEL: @left_for_later
// CHECK-NEXT: math.exp %arg0 : vector<2x2xf32>
func.func @left_for_later(%x: vector<2x2xf32>) {
  %0 = math.exp %x : vector<2x2xf32>
  return
}
