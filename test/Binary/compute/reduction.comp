// A tree reduction in workgroup memory, with barriers and atomics.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

shared int partial[16];
shared uint arrivals;

void main() {
  uint lane = gl_LocalInvocationID.x;
  if (lane == 0) arrivals = 0;
  partial[lane] = ints[ID];
  barrier();
  atomicAdd(arrivals, 1u);
  for (uint width = 8; width > 0; width >>= 1) {
    if (lane < width) partial[lane] += partial[lane + width];
    memoryBarrierShared();
    barrier();
  }
  atomicMax(ints[100], partial[0]);
  atomicXor(ints[101], int(arrivals + lane));
  atomicCompSwap(ints[128 + ID], 7, atomicExchange(ints[192 + ID], 3));
}
