// Non-semantic debug instructions give locations, and stay until they are stripped.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V -gV --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: spv-translate --deserialize-spirv --mlir-print-debuginfo --mlir-print-local-scope %t.spv -o %t.mlir
// RUN: spv-opt %t.mlir --emit=spvasm | grep DebugLocalVariable
// RUN: spv-opt %t.mlir --strip-debuginfo -o %t.bare.spv
// RUN: spirv-val --target-env vulkan1.1 %t.bare.spv
// RUN: spirv-dis %t.bare.spv | not grep 'Debug\|OpSource\|OpString'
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
