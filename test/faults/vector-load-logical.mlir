// A vector load from a scalar buffer gives a valid Vulkan module, where pointers cannot be bitcast.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @pair_sum(%in: memref<32xi32>, %out: memref<16xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %t = gpu.thread_id x
      %at = arith.addi %t, %t : index
      %pair = vector.load %in[%at] : memref<32xi32>, vector<2xi32>
      %sum = vector.reduction <add>, %pair : vector<2xi32> into i32
      memref.store %sum, %out[%t] : memref<16xi32>
      gpu.return
    }
  }
}
