// RUN: spv-opt --canonicalize %s | FileCheck %s

// Adding +0 turns -0 into +0, an infinite part times 0 is NaN, and a sum rounds.
// CHECK-LABEL: @strict
// CHECK: complex.add
// CHECK: complex.mul
// CHECK: complex.sub
// CHECK: complex.add
func.func @strict(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.add %a, %zero : complex<f32>
  %1 = complex.mul %0, %one : complex<f32>
  %2 = complex.sub %1, %b : complex<f32>
  %3 = complex.add %2, %b : complex<f32>
  return %3 : complex<f32>
}

// CHECK-LABEL: @fast
// CHECK-NEXT: return %arg0
func.func @fast(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.add %a, %zero fastmath<nsz> : complex<f32>
  %1 = complex.mul %0, %one fastmath<fast> : complex<f32>
  %2 = complex.sub %1, %b : complex<f32>
  %3 = complex.add %2, %b fastmath<reassoc> : complex<f32>
  %4 = complex.conj %3 : complex<f32>
  %5 = complex.conj %4 : complex<f32>
  return %5 : complex<f32>
}
