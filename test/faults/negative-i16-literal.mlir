// A negative signless i16 constant is serialized with zero high bits and reads back unchanged.
// REQUIRES: spirv-val
// RUN: spv-translate --no-implicit-module --serialize-spirv %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spv-translate --deserialize-spirv %t.spv | FileCheck %s

// CHECK: spirv.Constant -300 : i16

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Kernel, Linkage, Int16], []> {
  spirv.func @bias() -> i16 "None" {
    %v = spirv.Constant -300 : i16
    spirv.ReturnValue %v : i16
  }
}
