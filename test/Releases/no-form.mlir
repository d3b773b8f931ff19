// What a release has no form for is an error, unless the op is right without it.
// RUN: spv-opt %s --split-input-file --mlir-syntax=19 --verify-diagnostics

func.func @f(%f: f32, %x: index, %v: vector<2xf32>) {
  // expected-error @+1 {{'math.erfc' has no form in LLVM 19}}
  %0 = math.erfc %f : f32
  // expected-error @+1 {{'scf.for' with 'unsignedCmp' has no form in LLVM 19}}
  scf.for unsigned %i = %x to %x step %x {
  }
  // expected-error @+1 {{'vector.shuffle' with a poison index has no form in LLVM 19}}
  %1 = vector.shuffle %v, %v [0, -1] : vector<2xf32>, vector<2xf32>
  // expected-error @+1 {{'arith.truncf' with the type 'f4E2M1FN' has no form in LLVM 19}}
  %2 = arith.truncf %f : f32 to f4E2M1FN
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @+1 {{'arith.addf' with a rounding mode or a scope has no form in LLVM 19}}
  %0 = arith.addf %f, %f upward : f32
  return
}
