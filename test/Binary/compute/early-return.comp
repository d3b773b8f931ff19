// Functions return from within loops and selections.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

int find(int wanted) {
  for (int row = 0; row < 8; ++row)
    for (int column = 0; column < 8; ++column)
      if (ints[64 + row * 8 + column] == wanted) return row * 10 + column;
  if (wanted % 2 == 0) return -1; else return -2;
}

void main() {
  if (ID >= 60) return;
  ints[ID] = find(int(ID));
}
