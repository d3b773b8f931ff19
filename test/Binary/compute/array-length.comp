// A Vulkan 1.0 buffer is a BufferBlock, and knows its length.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.0 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.0 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: BufferBlock
// CHECK: spirv.ArrayLength
// CHECK: spirv.Any
// CHECK: spirv.All

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  bvec3 small = lessThan(ivec3(ints[ID], ID, 7), ivec3(50));
  ints[ID] = floats.length() + int(any(small)) + 2 * int(all(small)) + 4 * int(all(not(small)));
}
