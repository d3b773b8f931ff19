// RUN: spv-opt --canonicalize %s | FileCheck %s

#dot = {
  indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
  iterator_types = ["reduction"]
}

// An addf is re-associated only if it says so.
// CHECK-LABEL: @sum_after_contraction
// CHECK: %[[DOT:.*]] = vector.contract
// CHECK-NEXT: arith.addf %[[DOT]], %arg1 : f32
// CHECK-NEXT: vector.contract {{.*}} %arg0, %arg0, %arg1
func.func @sum_after_contraction(%v: vector<4xf32>, %x: f32) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %dot = vector.contract #dot %v, %v, %zero : vector<4xf32>, vector<4xf32> into f32
  %strict = arith.addf %dot, %x : f32
  %loose = arith.addf %dot, %x fastmath<reassoc> : f32
  return %strict, %loose : f32, f32
}

// CHECK-LABEL: @nothing_to_reduce
// CHECK-NEXT: %[[R:.*]] = arith.muli %arg1, %arg0
// CHECK-NEXT: return %[[R]]
func.func @nothing_to_reduce(%v: vector<2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <mul>, %v, %acc [] : vector<2xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// A lane that is off leaves the accumulator.
// CHECK-LABEL: @masked_unit_dimension
// CHECK: %[[SUM:.*]] = arith.addi %arg1,
// CHECK-NEXT: arith.select %{{.*}}, %[[SUM]], %arg1
func.func @masked_unit_dimension(%v: vector<2x1xi32>, %acc: vector<2xi32>, %mask: vector<2x1xi1>) -> vector<2xi32> {
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi32> to vector<2xi32> } : vector<2x1xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

// Rows of three copies are not copies of a column.
// CHECK-LABEL: @cast_of_stretched_broadcast
// CHECK-NEXT: vector.broadcast %arg0 : vector<2x1xi32> to vector<2x3xi32>
// CHECK-NEXT: vector.shape_cast
func.func @cast_of_stretched_broadcast(%v: vector<2x1xi32>) -> vector<3x2x1xi32> {
  %rows = vector.broadcast %v : vector<2x1xi32> to vector<2x3xi32>
  %r = vector.shape_cast %rows : vector<2x3xi32> to vector<3x2x1xi32>
  return %r : vector<3x2x1xi32>
}

// CHECK-LABEL: @read_after_writes
// CHECK-NEXT: %[[B:.*]] = vector.broadcast %arg1 : vector<4xi32> to vector<3x4xi32>
// CHECK-NEXT: %[[T:.*]] = vector.transpose %[[B]], [1, 0]
// CHECK-NEXT: return %[[T]]
func.func @read_after_writes(%t: tensor<8xi32>, %a: vector<4xi32>, %b: vector<4xi32>, %pad: i32) -> vector<4x3xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %low = vector.transfer_write %a, %t[%c0] : vector<4xi32>, tensor<8xi32>
  %both = vector.transfer_write %b, %low[%c4] : vector<4xi32>, tensor<8xi32>
  %r = vector.transfer_read %both[%c0], %pad {permutation_map = affine_map<(i) -> (i, 0)>} : tensor<8xi32>, vector<4x3xi32>
  return %r : vector<4x3xi32>
}

// CHECK-LABEL: @compared_step
// CHECK: %[[ALL:.*]] = arith.constant dense<true>
// CHECK: %[[SOME:.*]] = arith.cmpi ne
// CHECK: return %[[ALL]], %[[SOME]]
func.func @compared_step() -> (vector<4xi1>, vector<4xi1>) {
  %lanes = vector.step : vector<4xindex>
  %two = arith.constant dense<2> : vector<4xindex>
  %four = arith.constant dense<4> : vector<4xindex>
  %all = arith.cmpi ult, %lanes, %four : vector<4xindex>
  %some = arith.cmpi ne, %lanes, %two : vector<4xindex>
  return %all, %some : vector<4xi1>, vector<4xi1>
}
