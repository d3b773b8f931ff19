// A workgroup-wide sum compiles to a valid Vulkan module, where group arithmetic is limited to
// subgroups. Users need the sum, not an error.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.ControlBarrier

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @total(%data: memref<16xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %t = gpu.thread_id x
      %v = memref.load %data[%t] : memref<16xi32>
      %s = gpu.all_reduce add %v {} : (i32) -> i32
      memref.store %s, %data[%t] : memref<16xi32>
      gpu.return
    }
  }
}
