// A conditional branch whose two edges reach one block with different values serializes to a valid
// module that keeps both values.
// REQUIRES: spirv-val
// RUN: spv-translate --no-implicit-module --serialize-spirv %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spv-translate --deserialize-spirv %t.spv | FileCheck %s

// CHECK-DAG: spirv.Constant 17 : i32
// CHECK-DAG: spirv.Constant 29 : i32

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Kernel, Linkage], []> {
  spirv.func @choose(%flag: i1) -> i32 "None" {
    %yes = spirv.Constant 17 : i32
    %no = spirv.Constant 29 : i32
    spirv.BranchConditional %flag, ^join(%yes : i32), ^join(%no : i32)
  ^join(%v: i32):
    spirv.ReturnValue %v : i32
  }
}
