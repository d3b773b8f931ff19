// RUN: spv-opt --spirv-webgpu-prepare %s | FileCheck %s
// Once inlined, the expansions fold to the right halves.
// RUN: spv-opt --spirv-webgpu-prepare --inline --canonicalize %s | FileCheck %s --check-prefix=VALUES

!v = vector<2xi32>
!pair = !spirv.struct<(!v, !v)>

spirv.module Logical GLSL450 {
  // CHECK-LABEL: @high_halves
  // CHECK-NOT: Extended
  // CHECK-NOT: IAddCarry
  spirv.func @high_halves(%a: !v, %b: !v) -> !spirv.array<3 x !v> "None" {
    %unsigned = spirv.UMulExtended %a, %b : !pair
    %signed = spirv.SMulExtended %a, %b : !pair
    %sum = spirv.IAddCarry %a, %b : !pair
    %0 = spirv.CompositeExtract %unsigned[1 : i32] : !pair
    %1 = spirv.CompositeExtract %signed[1 : i32] : !pair
    %2 = spirv.CompositeExtract %sum[1 : i32] : !pair
    %3 = spirv.CompositeConstruct %0, %1, %2 : (!v, !v, !v) -> !spirv.array<3 x !v>
    spirv.ReturnValue %3 : !spirv.array<3 x !v>
  }

  // VALUES-LABEL: @extremes
  // VALUES-DAG: %[[UNSIGNED:.*]] = spirv.Constant dense<[-2, 1073741823]>
  // VALUES-DAG: %[[SIGNED:.*]] = spirv.Constant dense<[0, -1073741824]>
  // VALUES-DAG: %[[CARRY:.*]] = spirv.Constant dense<[1, 0]>
  // VALUES: spirv.CompositeConstruct %[[UNSIGNED]], %[[SIGNED]], %[[CARRY]]
  spirv.func @extremes() -> !spirv.array<3 x !v> "None" {
    %a = spirv.Constant dense<[-1, -2147483648]> : !v
    %b = spirv.Constant dense<[-1, 2147483647]> : !v
    %0 = spirv.FunctionCall @high_halves(%a, %b) : (!v, !v) -> !spirv.array<3 x !v>
    spirv.ReturnValue %0 : !spirv.array<3 x !v>
  }

  // CHECK-LABEL: @other_widths_stay
  // CHECK-NEXT: spirv.UMulExtended
  spirv.func @other_widths_stay(%a: i64) -> !spirv.struct<(i64, i64)> "None" {
    %0 = spirv.UMulExtended %a, %a : !spirv.struct<(i64, i64)>
    spirv.ReturnValue %0 : !spirv.struct<(i64, i64)>
  }

  // CHECK-LABEL: @no_nans
  // CHECK-NEXT: spirv.Constant false
  spirv.func @no_nans(%x: f32) -> i1 "None" {
    %0 = spirv.IsNan %x : f32
    spirv.ReturnValue %0 : i1
  }
}
