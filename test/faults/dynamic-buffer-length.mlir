// A kernel can test its index against the length of a dynamically sized buffer. Users need this to
// compile.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @clear(%data: memref<?xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %t = gpu.global_id x
      %axis = arith.constant 0 : index
      %length = memref.dim %data, %axis : memref<?xf32>
      %inside = arith.cmpi ult, %t, %length : index
      scf.if %inside {
        %zero = arith.constant 0.0 : f32
        memref.store %zero, %data[%t] : memref<?xf32>
      }
      gpu.return
    }
  }
}
