// RUN: spv-opt %s --scalarize-vectors --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: @lanes(%[[A:.*]]: f32, %[[B:.*]]: f32) -> (f32, f32)
// CHECK-NEXT: %[[X:.*]] = arith.subf %[[A]], %[[B]] : f32
// CHECK-NEXT: %[[Y:.*]] = arith.subf %[[B]], %[[A]] : f32
// CHECK-NEXT: return %[[X]], %[[Y]]
func.func @lanes(%v: vector<2xf32>) -> vector<2xf32> {
  %swapped = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
  %r = arith.subf %v, %swapped : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK: @parts(%{{.*}}: f32, %[[IM:.*]]: f32)
// CHECK-NEXT: return %[[IM]]
func.func @parts(%z: complex<f32>) -> f32 {
  %im = complex.im %z : complex<f32>
  return %im : f32
}

// -----

// expected-error @below {{a vector must have a fixed size of at most 4096 elements}}
func.func @too_large(%v: vector<4097xi8>) {
  return
}

// -----

// CHECK: @branches(%[[A:.*]]: i8, %[[B:.*]]: i8)
// CHECK-NEXT: cf.br ^bb2(%[[A]], %[[B]] : i8, i8)
// CHECK: return %[[Y:.*]], %[[X:.*]] : i8, i8
// CHECK: ^bb2(%[[X]]: i8, %[[Y]]: i8)
func.func @branches(%v: vector<2xi8>) -> vector<2xi8> {
  cf.br ^next(%v : vector<2xi8>)
^last:
  return %swapped : vector<2xi8>
^next(%w: vector<2xi8>):
  %swapped = vector.shuffle %w, %w [1, 0] : vector<2xi8>, vector<2xi8>
  cf.br ^last
}

// -----

// Costly ops on a long vector share one loop.
// CHECK-LABEL: @long
// CHECK: scf.for
// CHECK-NEXT: memref.load
// CHECK-NEXT: math.erf %{{.*}} : bf16
// CHECK-NEXT: math.tanh %{{.*}} : bf16
// CHECK-NEXT: memref.store
// CHECK-NOT: math.
func.func @long(%x: bf16) -> bf16 {
  %v = vector.broadcast %x : bf16 to vector<300xbf16>
  %e = math.erf %v : vector<300xbf16>
  %t = math.tanh %e : vector<300xbf16>
  %r = vector.extract %t[7] : bf16 from vector<300xbf16>
  return %r : bf16
}
