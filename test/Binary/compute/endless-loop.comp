// Values from within a loop are used after its only break.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  int k = 0, place;
  while (true) {
    place = 64 + (k * 7 + int(ID)) % 190;
    if (floats[place] < 0.8 && k < 50) {
      ++k;
    } else {
      break;
    }
  }
  for (int j = 0; j < 5; ++j) {
    if (j + k == 6) { break; } else { ints[ID] += j; }
    ints[ID] *= 2;
  }
  floats[ID] = floats[place] * 2.0;
}
