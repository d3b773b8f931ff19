// In SPIR-V 1.6 a fragment is demoted or terminated.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.3 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.3 %t

#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require

layout(location = 0) in vec4 color;
layout(location = 0) out vec4 result;

void main() {
  if (color.a < 0.1) terminateInvocation;
  if (color.a < 0.5) demote;
  result = helperInvocationEXT() ? vec4(0) : color;
}
