// Vulkan 1.3 gives the workgroup's size by ids.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.3 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.3 %t
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.ExecutionModeId @main "LocalSizeId"

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16, local_size_x_id = 0) in;

void main() { ints[ID] += int(gl_WorkGroupSize.x); }
