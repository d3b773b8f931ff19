// Once optimized, two cases share a block that has a phi of a constant.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  int total = 7;
  switch (ints[ID] % 8) {
    case 0: total = ints[ID + 64];
    case 1: case 5: total += ints[ID + 128]; break;
    default: total = -1;
  }
  ints[ID] = total;
}
