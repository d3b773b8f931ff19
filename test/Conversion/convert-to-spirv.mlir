// RUN: spv-opt --convert-to-spirv %s | FileCheck %s --implicit-check-not=gpu.module
// RUN: spv-opt --convert-to-spirv='convert-gpu-modules nest-in-gpu-module' %s | FileCheck %s --check-prefix=NESTED

// CHECK: spirv.func @wide(%arg0: vector<4xf32>, %arg1: vector<4xf32>, %arg2: !spirv.ptr<
// CHECK-COUNT-2: spirv.GL.Sqrt %arg{{.}} : vector<4xf32>
// NESTED: func.func @wide
func.func @wide(%v: vector<8xf32>, %out: memref<f32>) {
  %roots = math.sqrt %v : vector<8xf32>
  %sum = vector.reduction <add>, %roots : vector<8xf32> into f32
  memref.store %sum, %out[] : memref<f32>
  return
}

// Each module has its own target.
// CHECK: spirv.module @__spv__device Physical32 OpenCL
// CHECK: spirv.CL.sqrt
// NESTED: gpu.module @device
// NESTED-NEXT: spirv.module @__spv__device
// NESTED: gpu.func @root
gpu.module @device [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @root(%x: f32) -> f32 {
    %root = math.sqrt %x : f32
    gpu.return %root : f32
  }
}
