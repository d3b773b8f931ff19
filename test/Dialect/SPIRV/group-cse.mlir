// Fewer invocations take part inside the branch, so its sum is another value.
// RUN: spv-opt --cse %s | FileCheck %s

// CHECK: spirv.GroupIAdd
// CHECK: ^bb1:
// CHECK-NEXT: spirv.GroupIAdd
spirv.func @sums(%x: i32, %c: i1) -> i32 "None" {
  %all = spirv.GroupIAdd <Subgroup> <Reduce> %x : i32
  spirv.BranchConditional %c, ^some, ^rest
^some:
  %part = spirv.GroupIAdd <Subgroup> <Reduce> %x : i32
  spirv.ReturnValue %part : i32
^rest:
  spirv.ReturnValue %all : i32
}
