// Non-semantic debug instructions are passed over.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V -gVS --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

float twice(float v) { return v * 2.0; }

void main() {
  for (int k = 0; k < 3; ++k) {
    if (ints[ID] > 80) break;
    floats[ID] = twice(floats[ID]);
  }
}
