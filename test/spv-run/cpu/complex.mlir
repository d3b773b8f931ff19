// The arithmetic of complex numbers.
// RUN: spv-run %s | FileCheck %s --match-full-lines
// RUN: spv-opt %s --canonicalize -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines

func.func @parts(%z: complex<f64>) -> vector<2xf64> {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %both = vector.from_elements %re, %im : vector<2xf64>
  return %both : vector<2xf64>
}

func.func @main() {
  %z = complex.constant [-0.75, 1.5] : complex<f64>
  %w = complex.constant [2.0, -0.25] : complex<f64>
  %sqrt = complex.sqrt %z : complex<f64>
  %sqrt_parts = func.call @parts(%sqrt) : (complex<f64>) -> vector<2xf64>
  // CHECK: ( 0.680827, 1.1016 )
  vector.print %sqrt_parts : vector<2xf64>
  %rsqrt = complex.rsqrt %z : complex<f64>
  %rsqrt_parts = func.call @parts(%rsqrt) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 0.405967, -0.656868 )
  vector.print %rsqrt_parts : vector<2xf64>
  %exp = complex.exp %z : complex<f64>
  %exp_parts = func.call @parts(%exp) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 0.0334139, 0.471183 )
  vector.print %exp_parts : vector<2xf64>
  %expm1 = complex.expm1 %z : complex<f64>
  %expm1_parts = func.call @parts(%expm1) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -0.966586, 0.471183 )
  vector.print %expm1_parts : vector<2xf64>
  %log = complex.log %z : complex<f64>
  %log_parts = func.call @parts(%log) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 0.517037, 2.03444 )
  vector.print %log_parts : vector<2xf64>
  %log1p = complex.log1p %z : complex<f64>
  %log1p_parts = func.call @parts(%log1p) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 0.419165, 1.40565 )
  vector.print %log1p_parts : vector<2xf64>
  %sin = complex.sin %z : complex<f64>
  %sin_parts = func.call @parts(%sin) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -1.60349, 1.55797 )
  vector.print %sin_parts : vector<2xf64>
  %cos = complex.cos %z : complex<f64>
  %cos_parts = func.call @parts(%cos) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 1.72123, 1.4514 )
  vector.print %cos_parts : vector<2xf64>
  %tan = complex.tan %z : complex<f64>
  %tan_parts = func.call @parts(%tan) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -0.0983878, 0.988112 )
  vector.print %tan_parts : vector<2xf64>
  %tanh = complex.tanh %z : complex<f64>
  %tanh_parts = func.call @parts(%tanh) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -1.56287, 0.103581 )
  vector.print %tanh_parts : vector<2xf64>
  %sign = complex.sign %z : complex<f64>
  %sign_parts = func.call @parts(%sign) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -0.447214, 0.894427 )
  vector.print %sign_parts : vector<2xf64>
  %neg = complex.neg %z : complex<f64>
  %neg_parts = func.call @parts(%neg) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 0.75, -1.5 )
  vector.print %neg_parts : vector<2xf64>
  %conj = complex.conj %z : complex<f64>
  %conj_parts = func.call @parts(%conj) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -0.75, -1.5 )
  vector.print %conj_parts : vector<2xf64>
  %add = complex.add %z, %w : complex<f64>
  %add_parts = func.call @parts(%add) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( 1.25, 1.25 )
  vector.print %add_parts : vector<2xf64>
  %sub = complex.sub %z, %w : complex<f64>
  %sub_parts = func.call @parts(%sub) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -2.75, 1.75 )
  vector.print %sub_parts : vector<2xf64>
  %mul = complex.mul %z, %w : complex<f64>
  %mul_parts = func.call @parts(%mul) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -1.125, 3.1875 )
  vector.print %mul_parts : vector<2xf64>
  %div = complex.div %z, %w : complex<f64>
  %div_parts = func.call @parts(%div) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -0.461538, 0.692308 )
  vector.print %div_parts : vector<2xf64>
  %pow = complex.pow %z, %w : complex<f64>
  %pow_parts = func.call @parts(%pow) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -3.26517, -3.34876 )
  vector.print %pow_parts : vector<2xf64>
  %atan2 = complex.atan2 %z, %w : complex<f64>
  %atan2_parts = func.call @parts(%atan2) : (complex<f64>) -> vector<2xf64>
  // CHECK-NEXT: ( -0.624523, 0.575646 )
  vector.print %atan2_parts : vector<2xf64>
  %abs = complex.abs %z : complex<f64>
  // CHECK-NEXT: 1.67705
  vector.print %abs : f64
  %angle = complex.angle %z : complex<f64>
  // CHECK-NEXT: 2.03444
  vector.print %angle : f64
  %eq = complex.eq %z, %w : complex<f64>
  // CHECK-NEXT: 0
  vector.print %eq : i1
  %neq = complex.neq %z, %w : complex<f64>
  // CHECK-NEXT: 1
  vector.print %neq : i1
  return
}
