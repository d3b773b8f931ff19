// Struct and matrix constants, and one struct name with two layouts.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.Constant {{.*}} : !spirv.struct<Table

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

struct Range { int low; vec2 scale; };
struct Table { Range ranges[2]; mat2 turn; };
const Table table = Table(Range[](Range(-5, vec2(1, 2)), Range(40, vec2(3))), mat2(0, 1, -1, 0));
shared Range ranges[16];

void main() {
  Table copy = table;
  ranges[gl_LocalInvocationIndex] = copy.ranges[ID % 2];
  Range mine = ranges[gl_LocalInvocationIndex];
  ints[ID] = max(ints[ID], mine.low);
  floats[ID] = (copy.turn * mine.scale).y;
}
