// RUN: spv-opt %s --canonicalize | FileCheck %s
// RUN: not spv-opt %s --emit=spv --spirv-module=ones 2>&1 | FileCheck %s --check-prefix=ONES
// RUN: spv-opt %s --emit=spvasm --spirv-module=zeros | FileCheck %s --check-prefix=ZEROS

// CHECK: arith.constant dense<2> : vector<1000000000xi32>
// CHECK: vector.insert
func.func @folds() -> vector<1000000000xi32> {
  %ones = arith.constant dense<1> : vector<1000000000xi32>
  %twos = arith.addi %ones, %ones : vector<1000000000xi32>
  %three = arith.constant 3 : i32
  %r = vector.insert %three, %twos[5] : i32 into vector<1000000000xi32>
  return %r : vector<1000000000xi32>
}

// ONES: error: OpConstantComposite would take 100000003 words, but an instruction may have 65535
spirv.module @ones Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f() -> !spirv.array<100000000 x f32> "None" {
    %0 = spirv.Constant dense<1.0> : tensor<100000000xf32> : !spirv.array<100000000 x f32>
    spirv.ReturnValue %0 : !spirv.array<100000000 x f32>
  }
}

// ZEROS: OpConstantNull
spirv.module @zeros Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f() -> !spirv.array<100000000 x f32> "None" {
    %0 = spirv.Constant dense<0.0> : tensor<100000000xf32> : !spirv.array<100000000 x f32>
    spirv.ReturnValue %0 : !spirv.array<100000000 x f32>
  }
}
