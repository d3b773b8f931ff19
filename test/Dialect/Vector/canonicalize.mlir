// RUN: spv-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: arith.constant dense<[6, 9, 2]> : vector<3xi32>
func.func @constants() -> vector<3xi32> {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %nine = arith.constant 9 : i32
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %flat = vector.shape_cast %t : vector<3x2xi32> to vector<6xi32>
  %v = vector.insert %nine, %flat[0] : i32 into vector<6xi32>
  %w = vector.shuffle %v, %flat [5, 0, 8] : vector<6xi32>, vector<6xi32>
  return %w : vector<3xi32>
}

// CHECK-LABEL: @traced_elements
// CHECK-NEXT: %0 = vector.extract %arg0[1, 2]
// CHECK-NEXT: return %0, %arg1
func.func @traced_elements(%m: vector<2x4xf32>, %x: f32) -> (f32, f32) {
  %n = vector.insert %x, %m[0, 3] : f32 into vector<2x4xf32>
  %t = vector.transpose %n, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %kept = vector.extract %t[2, 1] : f32 from vector<4x2xf32>
  %inserted = vector.extract %t[3, 0] : f32 from vector<4x2xf32>
  return %kept, %inserted : f32, f32
}

// CHECK-LABEL: @all_inserted
// CHECK-NEXT: vector.from_elements %arg2, %arg1
func.func @all_inserted(%v: vector<2xf32>, %x: f32, %y: f32) -> vector<2xf32> {
  %a = vector.insert %x, %v[1] : f32 into vector<2xf32>
  %b = vector.insert %y, %a[0] : f32 into vector<2xf32>
  return %b : vector<2xf32>
}

// CHECK-LABEL: @splat
// CHECK-NEXT: vector.broadcast %arg0 : f32 to vector<3xf32>
func.func @splat(%x: f32) -> vector<3xf32> {
  %a = vector.from_elements %x, %x : vector<2xf32>
  %b = vector.shuffle %a, %a [3, 0, 1] : vector<2xf32>, vector<2xf32>
  return %b : vector<3xf32>
}
