// RUN: spv-opt %s --spirv-unroll-vectors --allow-unregistered-dialect | FileCheck %s
// RUN: spv-opt %s --spirv-unroll-signatures --allow-unregistered-dialect | FileCheck %s --check-prefix=SIGNATURES

// SIGNATURES: @square(%arg0: vector<3xf32>, %arg1: vector<3xf32>) -> (vector<3xf32>, vector<3xf32>)
// SIGNATURES: arith.mulf %{{.+}} : vector<6xf32>
// CHECK-LABEL: @square
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg0 : vector<3xf32>
// CHECK-NEXT: %1 = arith.mulf %arg1, %arg1 : vector<3xf32>
// CHECK-NEXT: return %0, %1
func.func @square(%v: vector<6xf32>) -> vector<6xf32> {
  %w = arith.mulf %v, %v : vector<6xf32>
  return %w : vector<6xf32>
}

// CHECK-LABEL: @calls_and_branches
// CHECK-NEXT: %0:2 = call @square(%arg0, %arg1)
// CHECK-NEXT: cf.cond_br %arg2, ^bb1(%0#0, %0#1 : vector<3xf32>, vector<3xf32>), ^bb1(%arg0, %arg1 :
func.func @calls_and_branches(%v: vector<6xf32>, %c: i1) -> vector<6xf32> {
  %w = call @square(%v) : (vector<6xf32>) -> vector<6xf32>
  cf.cond_br %c, ^done(%w : vector<6xf32>), ^done(%v : vector<6xf32>)
^done(%x: vector<6xf32>):
  return %x : vector<6xf32>
}

// CHECK-LABEL: @bits
// CHECK-COUNT-8: arith.trunci %{{.+}} : i32 to i8
// CHECK-COUNT-2: vector.from_elements %{{.+}} : vector<4xi8>
func.func @bits(%v: vector<2xi32>) -> vector<8xi8> {
  %bytes = vector.bitcast %v : vector<2xi32> to vector<8xi8>
  return %bytes : vector<8xi8>
}

// CHECK-LABEL: @unknown_ops_get_whole_vectors
// CHECK-COUNT-2: arith.negf %{{.+}} : vector<4xf32>
// CHECK-COUNT-2: vector.insert_strided_slice
// CHECK: "other.use"(%{{.+}}) : (vector<8xf32>)
func.func @unknown_ops_get_whole_vectors() {
  %v = "other.make"() : () -> vector<8xf32>
  %w = arith.negf %v : vector<8xf32>
  "other.use"(%w) : (vector<8xf32>) -> ()
  return
}

// CHECK-LABEL: @elements_of_rows
// CHECK-NEXT: %[[TOP:.+]]:2 = vector.to_elements %arg0 : vector<2xf32>
// CHECK-NEXT: %[[BOTTOM:.+]]:2 = vector.to_elements %arg1 : vector<2xf32>
// CHECK-NEXT: return %[[TOP]]#1, %[[BOTTOM]]#0
func.func @elements_of_rows(%v: vector<2x2xf32>) -> (f32, f32) {
  %e:4 = vector.to_elements %v : vector<2x2xf32>
  return %e#1, %e#2 : f32, f32
}
