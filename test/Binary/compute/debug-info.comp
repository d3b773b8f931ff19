// Non-semantic debug instructions give locations, and are otherwise passed over.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V -gV --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: spv-translate --deserialize-spirv --mlir-print-debuginfo --mlir-print-local-scope %t.spv -o %t.mlir
// RUN: spv-translate --serialize-spirv %t.mlir | spirv-val --target-env vulkan1.1
// RUN: FileCheck %s < %t.mlir

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

// CHECK: spirv.FMul {{.*}} loc("{{.*}}debug-info.comp":[[#@LINE+1]]:
float twice(float v) { return v * 2.0; }

void main() {
  for (int k = 0; k < 3; ++k) {
    if (ints[ID] > 80) break;
    floats[ID] = twice(floats[ID]);
  }
}
