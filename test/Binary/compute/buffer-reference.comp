// A linked list in physical storage needs a forward pointer.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.2 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.2 %t

#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; int value; };
layout(push_constant) uniform Start { Node head; int count; } start;

void main() {
  Node node = start.head;
  for (int k = 0; k < start.count; ++k) {
    ints[ID] += node.value;
    node = Node(uvec2(node.next) & ~3u);
  }
}
