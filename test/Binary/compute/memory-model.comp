// Under the Vulkan memory model, loads and stores name a scope.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.2 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.2 %t
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.Load {{.*}}MakePointerVisible

#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_memory_scope_semantics : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

#pragma use_vulkan_memory_model
layout(set = 0, binding = 2) workgroupcoherent buffer Flags { uint flag; uint data; };

void main() {
  data += 1;
  atomicStore(flag, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  ints[ID] = int(atomicLoad(flag, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire));
}
