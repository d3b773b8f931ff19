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

func.func @arithmetic(%arg0: complex<f32>, %arg1: i32) {
  // CHECK: %0 = complex.abs %arg0 : complex<f32>
  %0 = complex.abs %arg0 : complex<f32>
  // CHECK: %1 = complex.angle %arg0 : complex<f32>
  %1 = complex.angle %arg0 : complex<f32>
  // CHECK: %2 = complex.neg %arg0 : complex<f32>
  %2 = complex.neg %arg0 : complex<f32>
  // CHECK: %3 = complex.conj %arg0 : complex<f32>
  %3 = complex.conj %arg0 : complex<f32>
  // CHECK: %4 = complex.sign %arg0 : complex<f32>
  %4 = complex.sign %arg0 : complex<f32>
  // CHECK: %5 = complex.sqrt %arg0 : complex<f32>
  %5 = complex.sqrt %arg0 : complex<f32>
  // CHECK: %6 = complex.rsqrt %arg0 : complex<f32>
  %6 = complex.rsqrt %arg0 : complex<f32>
  // CHECK: %7 = complex.exp %arg0 : complex<f32>
  %7 = complex.exp %arg0 : complex<f32>
  // CHECK: %8 = complex.expm1 %arg0 : complex<f32>
  %8 = complex.expm1 %arg0 : complex<f32>
  // CHECK: %9 = complex.log %arg0 : complex<f32>
  %9 = complex.log %arg0 : complex<f32>
  // CHECK: %10 = complex.log1p %arg0 : complex<f32>
  %10 = complex.log1p %arg0 : complex<f32>
  // CHECK: %11 = complex.sin %arg0 : complex<f32>
  %11 = complex.sin %arg0 : complex<f32>
  // CHECK: %12 = complex.cos %arg0 : complex<f32>
  %12 = complex.cos %arg0 : complex<f32>
  // CHECK: %13 = complex.tan %arg0 : complex<f32>
  %13 = complex.tan %arg0 : complex<f32>
  // CHECK: %14 = complex.tanh %arg0 : complex<f32>
  %14 = complex.tanh %arg0 : complex<f32>
  // CHECK: %15 = complex.add %arg0, %arg0 : complex<f32>
  %15 = complex.add %arg0, %arg0 : complex<f32>
  // CHECK: %16 = complex.sub %arg0, %arg0 : complex<f32>
  %16 = complex.sub %arg0, %arg0 : complex<f32>
  // CHECK: %17 = complex.mul %arg0, %arg0 : complex<f32>
  %17 = complex.mul %arg0, %arg0 : complex<f32>
  // CHECK: %18 = complex.div %arg0, %arg0 : complex<f32>
  %18 = complex.div %arg0, %arg0 : complex<f32>
  // CHECK: %19 = complex.pow %arg0, %arg0 : complex<f32>
  %19 = complex.pow %arg0, %arg0 : complex<f32>
  // CHECK: %20 = complex.atan2 %arg0, %arg0 : complex<f32>
  %20 = complex.atan2 %arg0, %arg0 : complex<f32>
  // CHECK: %21 = complex.eq %arg0, %arg0 : complex<f32>
  %21 = complex.eq %arg0, %arg0 : complex<f32>
  // CHECK: %22 = complex.neq %arg0, %arg0 : complex<f32>
  %22 = complex.neq %arg0, %arg0 : complex<f32>
  // CHECK: %23 = complex.powi %arg0, %arg1 fastmath<fast> : complex<f32>, i32
  %23 = complex.powi %arg0, %arg1 fastmath<fast> : complex<f32>, i32
  // CHECK: %24 = complex.bitcast %arg0 : complex<f32> to i64
  %24 = complex.bitcast %arg0 : complex<f32> to i64
  return
}

// CHECK: {unit = #complex.number<:f32 0.000000e+00, 1.000000e+00> : complex<f32>}
func.func private @number() attributes {unit = #complex.number<:f32 0.0, 1.0>}
