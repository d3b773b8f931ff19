// Storing a vector of index values converts to a SPIR-V store without crashing.
// RUN: spv-opt %s --convert-vector-to-spirv | FileCheck %s

// CHECK: spirv.Store "StorageBuffer"
// CHECK-NOT: vector.store

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @save_position(%log: memref<12xindex, #spirv.storage_class<StorageBuffer>>, %xy: vector<2xindex>, %at: index) {
    vector.store %xy, %log[%at] : memref<12xindex, #spirv.storage_class<StorageBuffer>>, vector<2xindex>
    return
  }
}
