// Breaks and continues leave selections that are nested two deep.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.mlir.loop
// CHECK: spirv.mlir.selection -> i1

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  int sum = 0, last = -1;
  for (int k = 0; k < 40; ++k) {
    int v = ints[64 + k] + int(ID);
    if (v % 3 == 0) {
      if (v % 5 == 0) { last = k; break; }
      sum += 7;
      if (v % 2 == 0) continue;
      sum *= 2;
    } else if (v > 150) {
      break;
    }
    sum += v;
  }
  ints[ID] = sum * 100 + last;
}
