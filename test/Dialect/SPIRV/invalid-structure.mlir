// RUN: spv-opt --split-input-file --verify-diagnostics %s

// expected-error @+1 {{struct 'a' contains itself, other than through a pointer}}
func.func private @f(!spirv.struct<a, (!spirv.array<2 x !spirv.struct<a>>)>)

// -----
// expected-error @+1 {{struct 'a' is already defined with another body}}
func.func private @f(!spirv.struct<a, (f32)>, !spirv.struct<a, (i32)>)

// -----
// Each section has names of its own, and a vector of 8 may be pointed to.
func.func private @f(!spirv.struct<a, (f16)>, !spirv.ptr<vector<8xf32>, CrossWorkgroup>)

// -----
// expected-error @+1 {{size 4294967297 does not fit in 32 bits}}
func.func private @f(!spirv.array<4294967297 x f32>)

// -----
// expected-error @+1 {{result number of elements (3) does not match value number of elements (1)}}
%0 = spirv.Constant dense<1> : tensor<1xi32> : !spirv.array<3 x i32>

// -----
func.func @f(%n: i8) {
  // expected-error @+1 {{case 256 does not fit in 'i8'}}
  spirv.Switch %n : i8, [default: ^end, 256: ^end]
^end:
  return
}

// -----
func.func @f(%n: i32) {
  // expected-error @+1 {{result types must match the operand types of its 'spirv.mlir.merge'}}
  %0 = spirv.mlir.selection -> f32 {
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge %n : i32
  }
  return
}

// -----
func.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>) {
  %0 = spirv.Constant -1 : i32
  // expected-error @+1 {{index -1 out of bounds}}
  %1 = spirv.AccessChain %p[%0] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  return
}

// -----
// expected-error @+1 {{constituent @nowhere is not a spec constant}}
spirv.SpecConstantComposite @c (@nowhere) : !spirv.array<1 x f32>
