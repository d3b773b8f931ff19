// RUN: spv-opt --spirv-set-entry-point-abi="workgroup-size=8,4 subgroup-size=16" %s | FileCheck %s
// RUN: not spv-opt --spirv-set-entry-point-abi="workgroup-size=1,2,3,4" %s 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: workgroup-size must be up to three positive 32-bit integers

gpu.module @device {
  // CHECK: @plain() kernel attributes {{.*}}<workgroup_size = [8, 4, 1], subgroup_size = 16>
  gpu.func @plain() kernel { gpu.return }
  // CHECK: @given() kernel attributes {{.*}}<subgroup_size = 2>
  gpu.func @given() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 2>} { gpu.return }
  // CHECK: @helper() {
  gpu.func @helper() { gpu.return }
}
