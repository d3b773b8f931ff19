// RUN: spv-opt %s --split-input-file --verify-diagnostics

func @old_name(%x: i32) {
  // expected-error @+1 {{'spv.GLSL.Exp' op operand #0 must be}}
  %0 = spv.GLSL.Exp %x : i32
  return
}

// -----

func @std_name(%x: f32) {
  // expected-error @+1 {{'std.addi' op operand #0 must be}}
  %0 = addi %x, %x : f32
  return
}

// -----

func @removed() {
  // expected-error @+1 {{'spv.CooperativeMatrixLengthNV' has no modern form}}
  %0 = spv.CooperativeMatrixLengthNV : !spv.coopmatrix<8x16xi32, Subgroup>
  return
}

// -----

func @chain(%p: !spv.ptr<f32, Function>, %i: i32) {
  // expected-error @+1 {{'spv.AccessChain' op cannot extract from non-composite type 'f32' with index 0}}
  %0 = spv.AccessChain %p[%i] : !spv.ptr<f32, Function>, i32
  return
}

// -----

// expected-error @+1 {{custom op 'spv.Nothing' is unknown}}
spv.Nothing

// -----

// expected-error @+1 {{'spv.entry_point_abi' attribute must be}}
func @abi() attributes {spv.entry_point_abi = {local_size = 64}} { return }

// -----

// expected-error @+1 {{expected the end of the LLVM type}}
func @llvm_type(!llvm<"float float">)
