// Two structs have one name, as their layouts differ; SPIR-V 1.4 copies between them.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.2 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.2 %t
// RUN: FileCheck %s < %t.mlir

// CHECK-DAG: !spirv.struct<Item, (
// CHECK-DAG: !spirv.struct<Item_1, (

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

struct Item { vec3 position; float weights[2]; };
layout(set = 0, binding = 2, std140) uniform Padded { Item item; } padded;
layout(set = 0, binding = 3, std430) buffer Tight { Item items[]; } tight;

void main() {
  Item item = padded.item;
  item.weights[1] += floats[ID];
  tight.items[ID] = item;
}
