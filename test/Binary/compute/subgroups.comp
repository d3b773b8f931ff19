// Votes, ballots, scans and shuffles.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  int v = ints[ID];
  uvec4 ballot = subgroupBallot(v > 40);
  int r = subgroupInclusiveAdd(v) + subgroupMax(v) + subgroupShuffleXor(v, 1) + subgroupBroadcastFirst(v);
  r += int(subgroupBallotBitCount(ballot)) + int(subgroupBallotBitExtract(ballot, 2)) + subgroupBroadcast(v, 3);
  r += int(subgroupInverseBallot(ballot)) + int(subgroupAny(v == 7)) + subgroupQuadBroadcast(v, 1);
  if (subgroupElect()) r = -r;
  ints[ID] = r;
  floats[ID] = subgroupAdd(floats[ID]);
}
