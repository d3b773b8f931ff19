// Loops that test at the end, that run once, and whose step has control flow of its own.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

bool odd(int v) { return (v & 1) == 1; }

void main() {
  int n = ints[ID] + 1, steps = 0;
  do {
    ++steps;
    if (odd(n)) { n = 3 * n + 1; continue; }
    n /= 2;
  } while (n != 1 && !odd(steps / 64));
  do {
    if (steps > 20) break;
    steps += 1000;
  } while (false);
  for (int k = 0; k < 9; k += odd(k) ? ints[200] % 2 + 1 : 3) {
    if (k == n + 2) continue;
    steps += k;
  }
  ints[ID] = steps;
}
