// Valid IR gives a valid binary, also where the two differ in shape.
// REQUIRES: spirv-val
// RUN: spv-translate --no-implicit-module --serialize-spirv %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

!inner = !spirv.struct<Inner, (f32 [0])>
!buffer = !spirv.ptr<!spirv.struct<Outer, (!inner [0])>, StorageBuffer>

// The interface gains a variable that only a callee uses, and only the outer struct is a block.
// CHECK: OpEntryPoint GLCompute %main "main" %data{{$}}
// CHECK-NOT: OpDecorate %Inner Block
// CHECK: OpDecorate %Outer Block
// CHECK-NOT: OpDecorate %Inner Block
// CHECK: OpConstantNull %_arr_uint_uint_70000
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @main() "None" {
    spirv.FunctionCall @touch() : () -> ()
    spirv.Return
  }

  spirv.func @touch() "None" {
    %zero = spirv.Constant 0 : i32
    %data = spirv.mlir.addressof @data : !buffer
    %inner = spirv.AccessChain %data[%zero] : !buffer, i32 -> !spirv.ptr<!inner, StorageBuffer>
    %zeros = spirv.Constant dense<0> : tensor<70000xi32> : !spirv.array<70000 x i32>
    spirv.Return
  }

  spirv.GlobalVariable @data bind(0, 0) : !buffer

  // Signless and unsigned integers are one type in a binary.
  // CHECK-LABEL: %signless = OpFunction %void None
  // CHECK-SAME: [[TYPE:%.*]]
  // CHECK: %unsigned = OpFunction %void None [[TYPE]]
  spirv.func @signless(%v: vector<2xi32>) "None" { spirv.Return }
  spirv.func @unsigned(%v: vector<2xui32>) "None" { spirv.Return }

  // CHECK-LABEL: %one_target = OpFunction
  // CHECK: OpSelectionMerge
  // CHECK: OpPhi %uint %uint_17 %{{.*}} %uint_29
  spirv.func @one_target(%flag: i1) -> i32 "None" {
    %yes = spirv.Constant 17 : i32
    %no = spirv.Constant 29 : i32
    spirv.BranchConditional %flag, ^join(%yes : i32), ^join(%no : i32)
  ^join(%v: i32):
    spirv.ReturnValue %v : i32
  }

  // CHECK-LABEL: %cases = OpFunction
  // CHECK: OpSwitch %{{.*}} [[MERGE:%.*]] 1 [[DETOUR:%.*]] 2 [[MERGE]]
  // CHECK: OpPhi %uint %uint_29 [[DETOUR]] %uint_17
  spirv.func @cases(%selector: i32) -> i32 "None" {
    %a = spirv.Constant 17 : i32
    %b = spirv.Constant 29 : i32
    %r = spirv.mlir.selection -> i32 {
      spirv.Switch %selector : i32, [default: ^merge(%a : i32), 1: ^merge(%b : i32), 2: ^merge(%a : i32)]
    ^merge(%v: i32):
      spirv.mlir.merge %v : i32
    }
    spirv.ReturnValue %r : i32
  }

  // CHECK-LABEL: %no_choice = OpFunction
  // CHECK: OpSelectionMerge
  // CHECK-NEXT: OpSwitch %uint_0
  spirv.func @no_choice() "None" {
    spirv.mlir.selection {
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  // The variable is set on each trip, and the continue block is written though nothing reaches it.
  // CHECK-LABEL: %once = OpFunction
  // CHECK: [[VARIABLE:%.*]] = OpVariable
  // CHECK: OpLoopMerge %{{.*}} [[CONTINUE:%.*]] None
  // CHECK: OpStore [[VARIABLE]] %uint_17
  // CHECK: [[CONTINUE]] = OpLabel
  spirv.func @once() "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.Branch ^body
    ^body:
      %start = spirv.Constant 17 : i32
      %variable = spirv.Variable init(%start) : !spirv.ptr<i32, Function>
      spirv.Branch ^merge
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
