// RUN: spv-opt --split-input-file --verify-diagnostics --spirv-update-vce %s | FileCheck %s

#env = #spirv.target_env<
  #spirv.vce<v1.6, [Shader, GroupNonUniform, Linkage, Int64Atomics, Float64], []>, #spirv.resource_limits<>>

module attributes {spirv.target_env = #env} {
  // CHECK: @built_in {{.*}} requires #spirv.vce<v1.3, [Shader, GroupNonUniform, Matrix], []>
  spirv.module @built_in Logical GLSL450 {
    spirv.GlobalVariable @lane built_in("SubgroupLocalInvocationId") : !spirv.ptr<i32, Input>
  }

  // CHECK: @decorations {{.*}} requires #spirv.vce<v1.0, [Shader, Linkage, Matrix], [SPV_KHR_no_integer_wrap_decoration]>
  spirv.module @decorations Logical GLSL450 {
    spirv.func @f(%n: i32) "None"
        attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>} {
      %0 = spirv.IAdd %n, %n {no_signed_wrap} : i32
      spirv.Return
    }
  }

  // CHECK: @atomic {{.*}} requires #spirv.vce<v1.0, [Int64Atomics, Int64, Shader, Matrix], []>
  spirv.module @atomic Logical GLSL450 {
    spirv.func @f(%p: !spirv.ptr<i64, Workgroup>) "None" {
      %0 = spirv.AtomicIIncrement <Workgroup> <None> %p : !spirv.ptr<i64, Workgroup>
      spirv.Return
    }
  }

  // CHECK: @before_1_4 {{.*}} requires #spirv.vce<v1.0,
  // CHECK: spirv.EntryPoint "GLCompute" @main{{$}}
  spirv.module @before_1_4 Logical GLSL450 {
    spirv.GlobalVariable @tile : !spirv.ptr<f32, Workgroup>
    spirv.func @main() "None" { spirv.Return }
    spirv.EntryPoint "GLCompute" @main, @tile
  }

  // CHECK: @since_1_4 {{.*}} requires #spirv.vce<v1.4,
  // CHECK: spirv.EntryPoint "GLCompute" @main, @tile
  spirv.module @since_1_4 Logical GLSL450 {
    spirv.GlobalVariable @tile : !spirv.ptr<vector<2xf32>, Workgroup>
    spirv.func @main() "None" {
      %true = spirv.Constant true
      %0 = spirv.mlir.addressof @tile : !spirv.ptr<vector<2xf32>, Workgroup>
      %1 = spirv.Load "Workgroup" %0 : vector<2xf32>
      %2 = spirv.Select %true, %1, %1 : i1, vector<2xf32>
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main
  }
}

// -----
#env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
spirv.module Logical GLSL450 attributes {spirv.target_env = #env} {
  // expected-error @+1 {{'spirv.SpecConstant' requires at least one capability in [Float64]}}
  spirv.SpecConstant @wide = 1.0 : f64
}

// -----
// expected-error @+1 {{missing 'spirv.target_env' attribute}}
spirv.module Logical GLSL450 {}
