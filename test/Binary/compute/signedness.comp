// SPIR-V lets operands differ in signedness where the dialect does not.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  uint u = uint(ints[ID]);
  int s = ints[ID] - 50;
  for (uint k = 0; k < 3; k++) u += k << s % 2 + 1;
  uvec2 pair = uvec2(u, ID);
  pair++;
  uint carry, high, low;
  u = uaddCarry(u, 0xfffffff0u, carry);
  umulExtended(u, 0x87654321u, high, low);
  s += bitCount(u) + findMSB(u) + findLSB(high) + findMSB(s) + bitfieldExtract(s, 1, 4) + (s >> carry);
  ints[ID] = s + int(bitfieldInsert(low, pair.y, 3, 5) + bitfieldReverse(pair.x) % 77u);
}
