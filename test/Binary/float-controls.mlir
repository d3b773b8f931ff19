// What keeps floats exact is deduced, written and read back.
// REQUIRES: spirv-val
// RUN: spv-opt %s --canonicalize --cse --spirv-update-vce -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s
// RUN: spv-opt %t.spv --mlir-print-op-generic | FileCheck %s --check-prefix GENERIC

// CHECK-DAG: OpCapability FMAKHR
// CHECK-DAG: OpCapability SignedZeroInfNanPreserve
// CHECK-DAG: OpCapability DenormPreserve
// CHECK-DAG: OpCapability RoundingModeRTE
// CHECK-DAG: OpExtension "SPV_KHR_fma"
// CHECK-DAG: OpExtension "SPV_KHR_float_controls"
// CHECK-COUNT-3: NoContraction
// CHECK-NOT: NoContraction
// CHECK-COUNT-3: OpFMul
// CHECK-NEXT: OpFmaKHR
// GENERIC: "spirv.FMul"(%{{.*}}, %{{.*}}) {no_contraction} :
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3,
    [Shader, FMAKHR, SignedZeroInfNanPreserve, DenormPreserve, RoundingModeRTE],
    [SPV_KHR_fma, SPV_KHR_float_controls]>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @v : !spirv.ptr<f32, Workgroup>
    spirv.func @main() "None" {
      %p = spirv.mlir.addressof @v : !spirv.ptr<f32, Workgroup>
      %x = spirv.Load "Workgroup" %p : f32
      %a = spirv.FMul %x, %x {no_contraction} : f32
      %same = spirv.FMul %x, %x {no_contraction} : f32
      %loose = spirv.FMul %x, %x : f32
      %b = spirv.FMul %a, %same {no_contraction} : f32
      %c = spirv.KHR.Fma %a, %b, %loose {no_contraction} : f32
      spirv.Store "Workgroup" %p, %c : f32
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main
    spirv.ExecutionMode @main "LocalSize", 1, 1, 1
    spirv.ExecutionMode @main "SignedZeroInfNanPreserve", 32
    spirv.ExecutionMode @main "DenormPreserve", 32
    spirv.ExecutionMode @main "RoundingModeRTE", 32
  }
}
