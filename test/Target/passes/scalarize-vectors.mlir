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

func.func @branches(%v: vector<2xi8>) -> vector<2xi8> {
  // expected-error @below {{lies among branches; run --lift-cf-to-scf first}}
  cf.br ^next(%v : vector<2xi8>)
^next(%w: vector<2xi8>):
  return %w : vector<2xi8>
}
