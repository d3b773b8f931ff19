// RUN: spv-opt %s --test-spirv-target-env --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @allowed
// CHECK-NEXT: spirv.AtomicCompareExchangeWeak <Workgroup> <AcquireRelease|AtomicCounterMemory> <Acquire> %arg0
// CHECK-NEXT: spirv.GroupNonUniformBallot <Workgroup>
// CHECK-NEXT: spirv.SDot %arg1, %arg1, <PackedVectorFormat4x8Bit>
// CHECK-NEXT: test.convert_to_subgroup_ballot_op
// CHECK-NEXT: test.convert_to_bit_reverse_op
// CHECK-NEXT: test.convert_to_module_op
func.func @allowed(%p: !spirv.ptr<i32, Workgroup>, %a: i32, %b: i1, %wide: i64) attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3,
    [Kernel, AtomicStorage, GroupNonUniformBallot, DotProduct, DotProductInput4x8BitPacked], [SPV_KHR_integer_dot_product]>, #spirv.resource_limits<>>
} {
  %0 = "test.convert_to_atomic_compare_exchange_weak_op"(%p, %a, %a) : (!spirv.ptr<i32, Workgroup>, i32, i32) -> i32
  %1 = "test.convert_to_group_non_uniform_ballot_op"(%b) : (i1) -> vector<4xi32>
  %2 = "test.convert_to_sdot_op"(%a, %a) {format = #spirv.packed_vector_format<PackedVectorFormat4x8Bit>} : (i32, i32) -> i32
  %3 = "test.convert_to_subgroup_ballot_op"(%b) : (i1) -> vector<4xi32>
  %4 = "test.convert_to_bit_reverse_op"(%wide) : (i64) -> i64
  "test.convert_to_module_op"() : () -> ()
  return
}

// -----

// expected-error @+1 {{missing 'spirv.target_env' attribute}}
func.func @untargeted() {
  return
}
