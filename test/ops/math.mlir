// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: f32, %arg1: i32) {
  // CHECK: = math.absf %arg0 : f32
  math.absf %arg0 : f32
  // CHECK: = math.ceil %arg0 : f32
  math.ceil %arg0 : f32
  // CHECK: = math.floor %arg0 : f32
  math.floor %arg0 : f32
  // CHECK: = math.round %arg0 : f32
  math.round %arg0 : f32
  // CHECK: = math.roundeven %arg0 : f32
  math.roundeven %arg0 : f32
  // CHECK: = math.trunc %arg0 : f32
  math.trunc %arg0 : f32
  // CHECK: = math.sqrt %arg0 : f32
  math.sqrt %arg0 : f32
  // CHECK: = math.rsqrt %arg0 : f32
  math.rsqrt %arg0 : f32
  // CHECK: = math.cbrt %arg0 : f32
  math.cbrt %arg0 : f32
  // CHECK: = math.exp %arg0 : f32
  math.exp %arg0 : f32
  // CHECK: = math.exp2 %arg0 : f32
  math.exp2 %arg0 : f32
  // CHECK: = math.expm1 %arg0 : f32
  math.expm1 %arg0 : f32
  // CHECK: = math.log %arg0 : f32
  math.log %arg0 : f32
  // CHECK: = math.log2 %arg0 : f32
  math.log2 %arg0 : f32
  // CHECK: = math.log10 %arg0 : f32
  math.log10 %arg0 : f32
  // CHECK: = math.log1p %arg0 : f32
  math.log1p %arg0 : f32
  // CHECK: = math.sin %arg0 : f32
  math.sin %arg0 : f32
  // CHECK: = math.cos %arg0 : f32
  math.cos %arg0 : f32
  // CHECK: = math.tan %arg0 : f32
  math.tan %arg0 : f32
  // CHECK: = math.asin %arg0 : f32
  math.asin %arg0 : f32
  // CHECK: = math.acos %arg0 : f32
  math.acos %arg0 : f32
  // CHECK: = math.atan %arg0 : f32
  math.atan %arg0 : f32
  // CHECK: = math.sinh %arg0 : f32
  math.sinh %arg0 : f32
  // CHECK: = math.cosh %arg0 : f32
  math.cosh %arg0 : f32
  // CHECK: = math.tanh %arg0 : f32
  math.tanh %arg0 : f32
  // CHECK: = math.asinh %arg0 : f32
  math.asinh %arg0 : f32
  // CHECK: = math.acosh %arg0 : f32
  math.acosh %arg0 : f32
  // CHECK: = math.atanh %arg0 : f32
  math.atanh %arg0 : f32
  // CHECK: = math.erf %arg0 : f32
  math.erf %arg0 : f32
  // CHECK: = math.erfc %arg0 : f32
  math.erfc %arg0 : f32
  // CHECK: = math.isfinite %arg0 : f32
  math.isfinite %arg0 : f32
  // CHECK: = math.isinf %arg0 : f32
  math.isinf %arg0 : f32
  // CHECK: = math.isnan %arg0 : f32
  math.isnan %arg0 : f32
  // CHECK: = math.isnormal %arg0 : f32
  math.isnormal %arg0 : f32
  // CHECK: = math.copysign %arg0, %arg0 : f32
  math.copysign %arg0, %arg0 : f32
  // CHECK: = math.atan2 %arg0, %arg0 : f32
  math.atan2 %arg0, %arg0 : f32
  // CHECK: = math.powf %arg0, %arg0 : f32
  math.powf %arg0, %arg0 : f32
  // CHECK: = math.fma %arg0, %arg0, %arg0 fastmath<fast> : f32
  math.fma %arg0, %arg0, %arg0 fastmath<fast> : f32
  // CHECK: = math.clampf %arg0 to [%arg0, %arg0] : f32
  math.clampf %arg0 to [%arg0, %arg0] : f32
  // CHECK: %sin, %cos = math.sincos %arg0 : f32
  %sin, %cos = math.sincos %arg0 : f32
  // CHECK: = math.fpowi %arg0, %arg1 : f32, i32
  math.fpowi %arg0, %arg1 : f32, i32
  // CHECK: = math.ipowi %arg1, %arg1 : i32
  math.ipowi %arg1, %arg1 : i32
  // CHECK: = math.absi %arg1 : i32
  math.absi %arg1 : i32
  // CHECK: = math.ctlz %arg1 : i32
  math.ctlz %arg1 : i32
  // CHECK: = math.cttz %arg1 : i32
  math.cttz %arg1 : i32
  // CHECK: = math.ctpop %arg1 : i32
  math.ctpop %arg1 : i32
  return
}
