// RUN: spv-opt %s --convert-vector-to-spirv | FileCheck %s

// CHECK-LABEL: @rearrange
// CHECK: %[[SPLAT:.+]] = spirv.CompositeConstruct %arg1, %arg1 :
// CHECK: %[[MIXED:.+]] = spirv.VectorShuffle [0 : i32, 4 : i32, 5 : i32, 3 : i32] %arg0, %[[SPLAT]]
// CHECK: %[[INDEX:.+]] = spirv.BitwiseAnd %{{.+}}, %cst3_i32
// CHECK: spirv.VectorExtractDynamic %[[MIXED]][%[[INDEX]]]
func.func @rearrange(%v: vector<4xf32>, %x: f32, %i: index) -> f32 {
  %pair = vector.broadcast %x : f32 to vector<2xf32>
  %mixed = vector.insert_strided_slice %pair, %v {offsets = [1], strides = [1]} : vector<2xf32> into vector<4xf32>
  %y = vector.extract %mixed[%i] : f32 from vector<4xf32>
  return %y : f32
}

// CHECK-LABEL: @maximum_keeps_nan
// CHECK: spirv.GL.FMax
// CHECK: spirv.IsNan
// CHECK: %[[RESULT:.+]] = spirv.Select
// CHECK-NOT: vector.reduction
func.func @maximum_keeps_nan(%v: vector<2xf32>) -> f32 {
  %x = vector.reduction <maximumf>, %v : vector<2xf32> into f32
  return %x : f32
}

// CHECK-LABEL: @minimum_skips_nan
// CHECK: %[[LANE:.+]] = spirv.CompositeExtract %arg0[1 : i32]
// CHECK: %[[LEAST:.+]] = spirv.GL.FMin
// CHECK: spirv.Select %{{.+}}, %[[LANE]], %[[LEAST]]
func.func @minimum_skips_nan(%v: vector<2xf32>) -> f32 {
  %x = vector.reduction <minnumf>, %v : vector<2xf32> into f32
  return %x : f32
}

// CHECK-LABEL: @maximum_without_nan
// CHECK: %[[RESULT:.+]] = spirv.GL.FMax
// CHECK-NEXT: return %[[RESULT]]
func.func @maximum_without_nan(%v: vector<2xf32>) -> f32 {
  %x = vector.reduction <maximumf>, %v fastmath<fast> : vector<2xf32> into f32
  return %x : f32
}

// CHECK-LABEL: @emulated_bytes_are_masked
// CHECK-COUNT-2: spirv.BitwiseAnd %{{.+}}, %cst255_i32
// CHECK: spirv.GL.UMin
func.func @emulated_bytes_are_masked(%v: vector<2xi8>) -> i8 {
  %x = vector.reduction <minui>, %v : vector<2xi8> into i8
  return %x : i8
}

// CHECK-LABEL: @too_wide
// CHECK-NEXT: vector.fma
func.func @too_wide(%v: vector<5xf32>) -> vector<5xf32> {
  %w = vector.fma %v, %v, %v : vector<5xf32>
  return %w : vector<5xf32>
}
