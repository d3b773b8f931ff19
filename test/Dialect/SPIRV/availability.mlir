// RUN: spv-opt --spirv-print-availability %s | FileCheck %s

// CHECK:      sum
// CHECK-NEXT: spirv.GroupNonUniformIAdd min version: v1.3
// CHECK-NEXT: spirv.GroupNonUniformIAdd max version: v1.6
// CHECK-NEXT: spirv.GroupNonUniformIAdd extensions: [ ]
// CHECK-NEXT: capabilities: [ [GroupNonUniformArithmetic, {{.*}}] [GroupNonUniformArithmetic, GroupNonUniformBallot, Kernel] ]
func.func @sum(%n: i32) {
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %n : i32 -> i32
  return
}
