// Users on devices without Int64 need 64-bit integer kernels to compile, using pairs of 32-bit
// words.
// RUN: spv-opt %s --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.1 %t.spv %}
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.module
// CHECK-NOT: Int64
// CHECK: spirv.{{IAddCarry|ULessThan|UGreaterThan}}

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @bump(%counts: memref<16xi64>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %t = gpu.thread_id x
      %one = arith.constant 1 : i64
      %v = memref.load %counts[%t] : memref<16xi64>
      %n = arith.addi %v, %one : i64
      memref.store %n, %counts[%t] : memref<16xi64>
      gpu.return
    }
  }
}
