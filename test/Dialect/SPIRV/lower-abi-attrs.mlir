// RUN: spv-opt --split-input-file --verify-diagnostics --spirv-lower-abi-attrs %s | FileCheck %s

!bare = !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>)>, StorageBuffer>
#env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>

// The layout reaches the access chains without a cast, and a complete one is kept.
// CHECK:     @main_arg_0 bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32, stride=4> [0])>, StorageBuffer>
// CHECK:     @main_arg_1 bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0])>, Uniform>
// CHECK:     @main_arg_2 bind(1, 0) : !spirv.ptr<!spirv.struct<(f32 [64])>, StorageBuffer>
// CHECK:     spirv.func @main() "None" {
// CHECK-NOT:   Bitcast
// CHECK:       %[[N:.*]] = spirv.Load "Uniform"
// CHECK:       %[[ROW:.*]] = spirv.AccessChain %main_arg_0_addr[{{.*}} -> !spirv.ptr<!spirv.array<4 x f32, stride=4>,
// CHECK:       spirv.AccessChain %[[ROW]][%[[N]]]
// CHECK:     spirv.EntryPoint "GLCompute" @main, @id{{$}}
// CHECK:     spirv.ExecutionMode @main "LocalSize", 8, 1, 1
gpu.module @device [#env] {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.func @helper() "None" {
      %0 = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
      spirv.Return
    }
    spirv.func @main(
        %data: !bare {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
        %n: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>},
        %own: !spirv.ptr<!spirv.struct<(f32 [64])>, StorageBuffer>
          {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 0)>}) "None"
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8]>} {
      %zero = spirv.Constant 0 : i32
      %row = spirv.AccessChain %data[%zero] : !bare, i32 -> !spirv.ptr<!spirv.array<4 x f32>, StorageBuffer>
      %0 = spirv.AccessChain %row[%n] : !spirv.ptr<!spirv.array<4 x f32>, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
      spirv.FunctionCall @helper() : () -> ()
      spirv.Return
    }
  }
}

// -----
#env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
spirv.module Logical GLSL450 attributes {spirv.target_env = #env} {
  // expected-error @+1 {{failed to legalize operation 'spirv.func'}}
  spirv.func @unbound(%n: i32) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}

// -----
#env = #spirv.target_env<#spirv.vce<v1.0, [Int8], []>, #spirv.resource_limits<>>
spirv.module Logical GLSL450 attributes {spirv.target_env = #env} {
  // expected-error @+1 {{could not select execution model}}
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}
