// Numbers of 8, 16 and 64 bits.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t

#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  int8_t tiny = int8_t(ints[ID]) * int8_t(-3);
  uint16_t small = uint16_t(tiny) + 65000us;
  int64_t large = int64_t(small) * -5000000000l + int64_t(tiny);
  float16_t half_ = float16_t(floats[ID]) * -2.5hf;
  floats[ID] = float(double(half_) / 3.0lf + double(large >> 40));
  ints[ID] = int(uint64_t(large) % 1000003ul) + int(int16_t(small) / -300s);
}
