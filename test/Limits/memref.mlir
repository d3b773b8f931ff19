// RUN: not spv-opt %s --target=vulkan1.1 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not spv-opt %s --convert-gpu-to-spirv 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: spv-opt %s --target=opencl2.2 | FileCheck %s --check-prefix=WIDE
// TARGET: error: argument 0, a memref<65536x65536xf32>, has more elements than an index of 32 bits can reach
// PASS: error: failed to legalize operation 'gpu.func'
// WIDE: spirv.Constant 4294967295 : i64
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<65536x65536xf32>, %x: f32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %last = arith.constant 65535 : index
      memref.store %x, %m[%last, %last] : memref<65536x65536xf32>
      gpu.return
    }
  }
}
