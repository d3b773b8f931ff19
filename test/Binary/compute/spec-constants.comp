// Specialization constants size arrays and the workgroup, alone and in expressions.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: built_in = "WorkgroupSize"
// CHECK: !spirv.array<@COUNT x si32>

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16, local_size_x_id = 0) in;

layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool TWICE = true;
layout(constant_id = 3) const float GAIN = 1.5;
const uint TOTAL = uint(COUNT) * 2u + 1u;
shared float tile[gl_WorkGroupSize.x];

void main() {
  int few[COUNT], many[TOTAL];
  for (int k = 0; k < COUNT; ++k) few[k] = ints[ID] + k;
  for (uint k = 0; k < TOTAL; ++k) many[k] = few[k % COUNT] * (TWICE ? 2 : 1);
  tile[gl_LocalInvocationID.x] = floats[ID] * GAIN;
  barrier();
  floats[ID] = tile[gl_WorkGroupSize.x - 1 - gl_LocalInvocationID.x];
  ints[ID] = many[TOTAL - 2];
}
