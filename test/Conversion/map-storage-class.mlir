// RUN: spv-opt %s --map-memref-spirv-storage-class | FileCheck %s -DGLOBAL=StorageBuffer -DFOUR=Uniform
// RUN: spv-opt %s --map-memref-spirv-storage-class=client-api=opencl | FileCheck %s -DGLOBAL=CrossWorkgroup -DFOUR=UniformConstant

// CHECK: memref.global @table : memref<2xi32, #spirv.storage_class<[[FOUR]]>>
memref.global @table : memref<2xi32, 4>

// CHECK: (%arg0: memref<?xf32, #spirv.storage_class<[[GLOBAL]]>>) -> memref<4xf32, #spirv.storage_class<Workgroup>>
func.func @spaces(%m: memref<?xf32>) -> memref<4xf32, #gpu.address_space<workgroup>> {
  // CHECK: memref.alloca() : memref<f32, #spirv.storage_class<Function>>
  %own = memref.alloca() : memref<f32, #gpu.address_space<private>>
  %shared = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
  return %shared : memref<4xf32, #gpu.address_space<workgroup>>
}
