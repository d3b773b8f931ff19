// Storage images are read, written and changed atomically.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

layout(set = 0, binding = 2, rgba8) uniform readonly image2D source;
layout(set = 0, binding = 3, rgba16f) uniform writeonly image2DArray target;
layout(set = 0, binding = 4, r32ui) uniform coherent uimage2D counts;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy) % imageSize(source);
  imageStore(target, ivec3(at, 1), imageLoad(source, at).bgra);
  ints[ID] = int(imageAtomicAdd(counts, at, 1u));
}
