// A float atomic add lowers when the target has the float atomic extension.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.EXT.AtomicFAdd

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, AtomicFloat32AddEXT], [SPV_KHR_storage_buffer_storage_class, SPV_EXT_shader_atomic_float_add]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @accumulate(%in: memref<16xf32>, %sum: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %t = gpu.thread_id x
      %zero = arith.constant 0 : index
      %v = memref.load %in[%t] : memref<16xf32>
      %old = memref.atomic_rmw addf %v, %sum[%zero] : (f32, memref<1xf32>) -> f32
      gpu.return
    }
  }
}
