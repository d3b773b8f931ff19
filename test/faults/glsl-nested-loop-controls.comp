// Each of two sibling inner loops keeps its own unroll hint when deserialized.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.in.spv
// RUN: spv-translate --deserialize-spirv %t.in.spv -o %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.mlir.loop control(DontUnroll)
// CHECK: spirv.mlir.loop control(Unroll)

#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Data { int values[]; } data;

void main() {
  for (int pass = 0; pass < 2; ++pass) {
    [[dont_unroll]] for (int a = 0; a < 16; ++a) data.values[a] += 1;
    [[unroll]] for (int b = 0; b < 4; ++b) data.values[b] *= 3;
  }
}
