// Numbers are packed into words and taken out again.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  vec4 v = vec4(floats[ID], 0.25, -0.5, 1);
  uint word = packUnorm4x8(v) ^ packSnorm4x8(v) ^ packUnorm2x16(v.xy) ^ packSnorm2x16(v.xz) ^ packHalf2x16(v.xw);
  v = unpackUnorm4x8(word) + unpackSnorm4x8(word) + vec4(unpackUnorm2x16(word), unpackSnorm2x16(word));
  uvec2 halves = unpackDouble2x32(packDouble2x32(uvec2(word, 0x3ff00000u)) * 3.0lf);
  floats[ID] = v.x + v.w + unpackHalf2x16(word & 0x3fffu).x;
  ints[ID] = floatBitsToInt(v.y) ^ int(halves.y);
}
