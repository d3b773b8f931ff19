// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: f32, %arg1: complex<f32>) {
  // CHECK: %cst = complex.constant [1.000000e+00, 2.000000e+00] : complex<f64>
  %cst = complex.constant [1.000000e+00, 2.000000e+00] : complex<f64>
  // CHECK: = complex.create %arg0, %arg0 : complex<f32>
  complex.create %arg0, %arg0 : complex<f32>
  // CHECK: = complex.re %arg1 : complex<f32>
  complex.re %arg1 : complex<f32>
  // CHECK: = complex.im %arg1 fastmath<nnan> : complex<f32>
  complex.im %arg1 fastmath<nnan> : complex<f32>
  return
}
