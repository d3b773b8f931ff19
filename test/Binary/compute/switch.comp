// Cases fall through, share a block, break from a selection and continue the loop around them.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.Switch
// CHECK: 4294967294: ^bb

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  int total = 0;
  for (int k = 0; k < 6; ++k) {
    switch ((ints[ID] + k) % 9 - 2) {
      case -2: total += 1;
      case 0: total *= 3; break;
      case 1: case 2: if (total > 4) break; total += 50;
      default: total -= 2;
      case 4: if (k == 3) continue; total ^= 5; break;
      case 5: ints[ID] = -total; return;
    }
    total += k;
  }
  ints[ID] = total;
}
