// LLVM 22 reads an upgraded file, even the ops whose custom form it cannot.
// REQUIRES: mlir-opt
// RUN: spv-opt %s --mlir-syntax=22 | %mlir-opt | FileCheck %s
// RUN: spv-opt %s --verify-roundtrip

// CHECK: #spirv.coop_matrix_props_nv<m_size = 8, {{.*}} scope = <Subgroup>>
module attributes {spv.target_env = #spv.target_env<#spv.vce<v1.0, [DotProductKHR], []>, #spv.resource_limits<
    cooperative_matrix_properties_nv = [#spv.coop_matrix_props<m_size = 8, n_size = 8, k_size = 32, a_type = i8,
      b_type = i8, c_type = i32, result_type = i32, scope = 3 : i32>]>>} {
  // CHECK: {spirv.decoration = #spirv.decoration<Aliased>}
  spv.func @f(%p: !spv.ptr<i32, PhysicalStorageBuffer>, %x: i32) "None" {
    // CHECK: spirv.INTEL.SubgroupBlockWrite
    spv.SubgroupBlockWriteINTEL "PhysicalStorageBuffer" %p, %x : i32
    %read = spv.SubgroupBlockReadINTEL "PhysicalStorageBuffer" %p : i32
    // CHECK: spirv.CompositeConstruct
    %empty = spv.CompositeConstruct : !spv.struct<()>
    spv.Return
  }
}
