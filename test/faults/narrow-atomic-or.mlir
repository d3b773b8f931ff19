// Without 8-bit storage, an atomic OR of 3 into byte 9 ORs 3 << 8 into 32-bit word 2.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --canonicalize --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK-DAG: %[[WORD:.+]] = spirv.Constant 2 : i32
// CHECK-DAG: %[[BITS:.+]] = spirv.Constant 768 : i32
// CHECK: %[[PTR:.+]] = spirv.AccessChain %{{.+}}[%{{.+}}, %[[WORD]]]
// CHECK: spirv.AtomicOr {{.+}} %[[PTR]], %[[BITS]] :

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @set_flag(%flags: memref<16xi8>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %at = arith.constant 9 : index
      %bits = arith.constant 3 : i8
      %old = memref.atomic_rmw ori %bits, %flags[%at] : (i8, memref<16xi8>) -> i8
      gpu.return
    }
  }
}
