// Corner values of each kind of scalar op.
// RUN: spv-run %s | FileCheck %s --match-full-lines --check-prefixes=CHECK,WIDE
// RUN: spv-run %s --index-width=32 | FileCheck %s --match-full-lines --check-prefixes=CHECK,NARROW

func.func @integers() {
  %a = arith.constant dense<[7, -7, 7, -128]> : vector<4xi8>
  %b = arith.constant dense<[2, 2, -2, 3]> : vector<4xi8>
  // CHECK: ( 3, -4, -4, -43 )
  %floor = arith.floordivsi %a, %b : vector<4xi8>
  vector.print %floor : vector<4xi8>
  // CHECK-NEXT: ( 4, -3, -3, -42 )
  %ceil = arith.ceildivsi %a, %b : vector<4xi8>
  vector.print %ceil : vector<4xi8>
  // CHECK-NEXT: ( 1, -1, 1, -2 )
  %rem = arith.remsi %a, %b : vector<4xi8>
  vector.print %rem : vector<4xi8>
  // CHECK-NEXT: ( 4, 125, 1, 43 )
  %up = arith.ceildivui %a, %b : vector<4xi8>
  vector.print %up : vector<4xi8>
  // CHECK-NEXT: ( 49, 49, 0, 0 )
  %power = math.ipowi %a, %b : vector<4xi8>
  vector.print %power : vector<4xi8>
  // CHECK-NEXT: ( 5, 0, 5, 0 )
  %zeros = math.ctlz %a : vector<4xi8>
  vector.print %zeros : vector<4xi8>
  // CHECK-NEXT: ( 0, 0, 1, 0 )
  %below = arith.cmpi ult, %a, %b : vector<4xi8>
  vector.print %below : vector<4xi1>
  // CHECK-NEXT: -2
  %ones = arith.constant -1 : i64
  %low, %high = arith.mului_extended %ones, %ones : i64
  vector.print %high : i64
  // WIDE-NEXT: 18446744073709551615
  // NARROW-NEXT: 4294967295
  %index = arith.index_cast %ones : i64 to index
  vector.print %index : index
  return
}

func.func @floats() {
  %a = arith.constant dense<[0x7FC00000, -0.0, 1.0]> : vector<3xf32>
  %b = arith.constant dense<[2.0, 0.0, 3.0]> : vector<3xf32>
  // CHECK-NEXT: ( nan, -0, 1 )
  %minimum = arith.minimumf %a, %b : vector<3xf32>
  vector.print %minimum : vector<3xf32>
  // CHECK-NEXT: ( 2, 0, 3 )
  %maximum = arith.maxnumf %a, %b : vector<3xf32>
  vector.print %maximum : vector<3xf32>
  // CHECK-NEXT: ( 1, 1, 0 )
  %equal = arith.cmpf ueq, %a, %b : vector<3xf32>
  vector.print %equal : vector<3xi1>
  // CHECK-NEXT: ( 2048, inf, 0 )
  // CHECK-NEXT: ( 2050, inf, 5.96046e-08 )
  // CHECK-NEXT: ( 2048, 65504, 0 )
  %wide = arith.constant dense<[2049.0, 65520.0, 1.0e-30]> : vector<3xf64>
  %near = arith.truncf %wide : vector<3xf64> to vector<3xf16>
  %up = arith.truncf %wide upward : vector<3xf64> to vector<3xf16>
  %in = arith.truncf %wide toward_zero : vector<3xf64> to vector<3xf16>
  vector.print %near : vector<3xf16>
  vector.print %up : vector<3xf16>
  vector.print %in : vector<3xf16>
  // The product is a tie, which only the tiny addend breaks.
  // CHECK-NEXT: 290
  %root = arith.constant 17.0 : bf16
  %tiny = arith.constant 1.0e-30 : bf16
  %fused = math.fma %root, %root, %tiny : bf16
  vector.print %fused : bf16
  // CHECK-NEXT: ( 0.5205, -0.995322, 1 )
  // CHECK-NEXT: ( 0.4795, 1.99532, 1.53746e-12 )
  %x = arith.constant dense<[0.5, -2.0, 5.0]> : vector<3xf64>
  %erf = math.erf %x : vector<3xf64>
  %erfc = math.erfc %x : vector<3xf64>
  vector.print %erf : vector<3xf64>
  vector.print %erfc : vector<3xf64>
  // CHECK-NEXT: -2.5
  %z = complex.constant [1.0 : f32, -2.5 : f32] : complex<f32>
  %im = complex.im %z : complex<f32>
  vector.print %im : f32
  return
}

func.func @main() {
  call @integers() : () -> ()
  call @floats() : () -> ()
  return
}
