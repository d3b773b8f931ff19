// The old ways of lowering are options, which a modern file can give too.
// RUN: spv-opt %s --convert-gpu-to-spirv="kernel-memref=element kernel-addressing=physical64 name-module=false" | FileCheck %s --check-prefix=ELEMENT
// RUN: spv-opt %s --convert-gpu-to-spirv="kernel-memref=struct memref-access=literal" | FileCheck %s --check-prefix=STRUCT
// RUN: spv-opt %s --convert-gpu-to-spirv=kernel-memref=struct-with-stride | FileCheck %s --check-prefix=STRIDE
// RUN: spv-opt %s --convert-gpu-to-spirv="kernel-memref=struct-with-offset nest-opencl-module=false" | FileCheck %s --check-prefix=OFFSET
// RUN: spv-opt %s --convert-gpu-to-spirv=memory-spaces=common | FileCheck %s --check-prefix=COMMON

// ELEMENT: spirv.module Physical64 OpenCL
// ELEMENT: %arg0: !spirv.ptr<f32, CrossWorkgroup>
// ELEMENT: spirv.PtrAccessChain %arg0[%arg1]
// STRUCT: %arg0: !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>)>, CrossWorkgroup>
// STRUCT: spirv.IMul
// STRUCT-NEXT: spirv.IAdd
// STRUCT-NEXT: spirv.AccessChain
// STRIDE: !spirv.struct<(!spirv.array<4 x f32, stride=4>)>
// OFFSET: !spirv.struct<(!spirv.array<4 x f32, stride=4> [0])>
// OFFSET: gpu.module
// COMMON: %arg0: !spirv.ptr<{{.*}}, StorageBuffer>
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Kernel, Addresses, Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @f(%buffer: memref<4xf32>, %i: index) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %x = memref.load %buffer[%i] : memref<4xf32>
      gpu.return
    }
  }
}
