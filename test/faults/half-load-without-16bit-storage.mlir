// Without 16-bit storage, element 7 of an f16 buffer is the high half of 32-bit word 3. Users on
// such devices need this to compile and to read that word.
// REQUIRES: spirv-val
// RUN: spv-opt %s --convert-gpu-to-spirv --canonicalize --spirv-lower-abi-attrs --spirv-update-vce --mlir-print-ir-after=spirv-update-vce -o %t.all 2> %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK: %[[WORD:.+]] = spirv.Constant 3 : i32
// CHECK: spirv.AccessChain %{{.+}}[%{{.+}}, %[[WORD]]]
// CHECK: spirv.{{GL.UnpackHalf2x16|ShiftRight|BitField}}

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @widen(%halves: memref<8xf16>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %last = arith.constant 7 : index
      %zero = arith.constant 0 : index
      %h = memref.load %halves[%last] : memref<8xf16>
      %f = arith.extf %h : f16 to f32
      memref.store %f, %out[%zero] : memref<1xf32>
      gpu.return
    }
  }
}
