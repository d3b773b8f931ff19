// A load through a subview compiles: element 2 of a view that starts at 40 is element 42 of the
// buffer.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --canonicalize --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK: %[[AT:.+]] = spirv.Constant 42 : i32
// CHECK: spirv.AccessChain %{{.+}}[%{{.+}}, %[[AT]]]

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @peek(%data: memref<64xf32>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %two = arith.constant 2 : index
      %zero = arith.constant 0 : index
      %view = memref.subview %data[40] [8] [1] : memref<64xf32> to memref<8xf32, strided<[1], offset: 40>>
      %v = memref.load %view[%two] : memref<8xf32, strided<[1], offset: 40>>
      memref.store %v, %out[%zero] : memref<1xf32>
      gpu.return
    }
  }
}
