// A round trip prints custom forms as a plain run does, even one that a translation would write in generic form.
// RUN: spv-translate --no-implicit-module --test-spirv-roundtrip %s | FileCheck %s

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Kernel, Linkage, SubgroupBufferBlockIOINTEL], [SPV_INTEL_subgroups]> {
  spirv.func @put(%to: !spirv.ptr<i32, CrossWorkgroup>, %word: i32) "None" {
    // CHECK: {{^ *}}spirv.INTEL.SubgroupBlockWrite %
    spirv.INTEL.SubgroupBlockWrite "CrossWorkgroup" %to, %word : i32
    spirv.Return
  }
}
