// Once optimized, a pointer made in an inner loop is used after a selection that a break also leaves.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  for (int k = 0; k < 4; ++k) {
    if (ints[64 + k] > 90) {
      break;
    } else {
      int trips = 0;
      do { ints[ID] += k; } while (++trips < ints[70] % 3);
    }
    ints[ID] *= 3;
  }
}
