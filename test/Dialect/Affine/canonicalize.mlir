// RUN: spv-opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @composed
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 8 {
// CHECK-NEXT: affine.store %arg2, %arg0[%[[I]] * 2 + symbol(%arg1) + 5]
func.func @composed(%m: memref<?xf32>, %n: index, %x: f32) {
  %three = arith.constant 3 : index
  affine.for %i = 0 to affine_map<()[s] -> (s + 5)>()[%three] {
    %a = affine.apply affine_map<(i, c) -> (i + c)>(%i, %three)
    %b = affine.apply affine_map<(a, n) -> (a * 2 + n - 1)>(%a, %n)
    affine.store %x, %m[%b] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @remainder_of_tiles
// CHECK-NEXT: return %arg0
func.func @remainder_of_tiles(%n: index) -> index {
  %tile = affine.apply affine_map<(n) -> (n floordiv 4)>(%n)
  %rest = affine.apply affine_map<(n) -> (n mod 4)>(%n)
  %whole = affine.apply affine_map<(t, r) -> (t * 4 + r)>(%tile, %rest)
  return %whole : index
}

// CHECK-LABEL: @nested_minimum
// CHECK-NEXT: affine.min affine_map<()[s0, s1] -> (7, s1, s0)>()[%arg{{.}}, %arg{{.}}]
// CHECK-NEXT: return
func.func @nested_minimum(%a: index, %b: index) -> index {
  %inner = affine.min affine_map<(a) -> (a, 7)>(%a)
  %outer = affine.min affine_map<(i, b) -> (i, b, 7)>(%inner, %b)
  return %outer : index
}

// CHECK-LABEL: @division_by_zero
// CHECK: ub.poison : index
func.func @division_by_zero() -> index {
  %zero = arith.constant 0 : index
  %r = affine.apply affine_map<()[s] -> (1 floordiv s)>()[%zero]
  return %r : index
}

// CHECK-LABEL: @counter_ranges
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 16 step 4 {
// CHECK-NEXT: affine.store %arg1, %arg0[0, %[[I]], 0, %[[I]] mod 8]
func.func @counter_ranges(%m: memref<?x?x?x?xf32>, %x: f32) {
  affine.for %i = 0 to 16 step 4 {
    affine.store %x, %m[%i floordiv 13, %i mod 13, %i mod 2, %i mod 8] : memref<?x?x?x?xf32>
  }
  return
}

// CHECK-LABEL: @decided
// CHECK-NEXT: return %arg1, %arg0
func.func @decided(%a: f32, %b: f32) -> (f32, f32) {
  %one = arith.constant 1 : index
  %picked = affine.if affine_set<(i) : (i == 0)>(%one) -> f32 {
    affine.yield %a : f32
  } else {
    affine.yield %b : f32
  }
  %never = affine.for %i = 4 to 4 iter_args(%x = %a) -> f32 {
    %y = arith.addf %x, %b : f32
    affine.yield %y : f32
  }
  return %picked, %never : f32, f32
}
