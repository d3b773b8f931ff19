// RUN: spv-opt --split-input-file --verify-diagnostics --spirv-combine-modules %s | FileCheck %s

// The bound variables are one, and the private ones stay two.
// CHECK:      spirv.module
// CHECK-NEXT:   @input bind(0, 0)
// CHECK-NEXT:   @scratch_1 :
// CHECK-NEXT:   spirv.func @main()
// CHECK:        @scratch :
// CHECK-NEXT:   spirv.func @main_2()
// CHECK-NEXT:     spirv.mlir.addressof @input
// CHECK:        spirv.EntryPoint "GLCompute" @main_2
// CHECK-NOT:  spirv.module
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @input bind(0, 0) : !spirv.ptr<f32, Uniform>
  spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
  spirv.func @main() "None" { spirv.Return }
}
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @source bind(0, 0) : !spirv.ptr<f32, Uniform>
  spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @source : !spirv.ptr<f32, Uniform>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

// -----
spirv.module Logical GLSL450 {}
// expected-error @+1 {{input modules differ}}
spirv.module Physical64 OpenCL {}
