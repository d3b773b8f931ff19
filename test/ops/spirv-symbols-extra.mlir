// The constants, modes and copies that mlir-opt has no op for go through both forms unchanged.
// RUN: spv-opt %s -o %t
// RUN: spv-opt %t | diff %t -
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -

spirv.module Logical GLSL450 {
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  spirv.SpecConstantComposite @pair (@n, @n) : vector<2xi32>
  spirv.SpecConstantExpression @twice = "IMul" [@n, 2 : i32] : i32
  spirv.SpecConstantExpression @second = "CompositeExtract" [@pair] {literals = [1 : i32]} : i32
  spirv.func @main() "None" {
    %0 = spirv.ConstantSampler {addressing_mode = 2 : i32, filter_mode = 0 : i32, normalized = 1 : i32} : !spirv.sampler
    spirv.Return
  }
  spirv.func @copy(%near: !spirv.ptr<f32, Workgroup>, %far: !spirv.ptr<f32, CrossWorkgroup>, %n: i32, %events: !spirv.ptr<!spirv.event, Function>) "None" {
    %none = spirv.Constant unit : !spirv.event
    %0 = spirv.GroupAsyncCopy <Workgroup> %near, %far, %n, %n, %none : !spirv.ptr<f32, Workgroup>, !spirv.ptr<f32, CrossWorkgroup>, i32, i32, !spirv.event
    spirv.GroupWaitEvents <Workgroup> %n, %events : i32, !spirv.ptr<!spirv.event, Function>
    spirv.Return
  }
  spirv.mlir.declaration @file = "DebugSource" [["a.hlsl"]] {set = "NonSemantic.Shader.DebugInfo.100"} : none
  spirv.func @general(%query: !spirv.ptr<!spirv.ray_query, Function>, %pipe: !spirv.type<"TypePipe", [array<i32: 0>]>) "None" {
    %0 = spirv.mlir.instruction "RayQueryProceedKHR"(%query) : (!spirv.ptr<!spirv.ray_query, Function>) -> i1
    spirv.BranchConditional %0, ^ignore, ^terminate
  ^ignore:
    spirv.KHR.IgnoreIntersection
  ^terminate:
    spirv.KHR.TerminateRay
  }
  spirv.func @exit(%count: i32) "None" {
    spirv.mlir.exit "EmitMeshTasksEXT"(%count, %count, %count) : (i32, i32, i32) -> ()
  }
  spirv.ExecutionModeId @main "LocalSizeId", @n, @twice, @second
}
