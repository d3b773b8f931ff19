// A workgroup buffer declared on the kernel becomes a Workgroup variable in a valid module.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.GlobalVariable {{.+}}, Workgroup>

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @reverse(%data: memref<16xf32>)
        workgroup(%tile: memref<16xf32, #gpu.address_space<workgroup>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %t = gpu.thread_id x
      %last = arith.constant 15 : index
      %mirror = arith.subi %last, %t : index
      %v = memref.load %data[%t] : memref<16xf32>
      memref.store %v, %tile[%t] : memref<16xf32, #gpu.address_space<workgroup>>
      gpu.barrier
      %m = memref.load %tile[%mirror] : memref<16xf32, #gpu.address_space<workgroup>>
      memref.store %m, %data[%t] : memref<16xf32>
      gpu.return
    }
  }
}
