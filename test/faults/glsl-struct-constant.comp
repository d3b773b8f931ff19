// A shader with a constant struct deserializes and serializes back to a valid module.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.in.spv
// RUN: spv-translate --deserialize-spirv %t.in.spv -o %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv

#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Data { int values[]; } data;

struct Range { int low; int high; };

void main() {
  Range allowed = Range(-5, 90);
  data.values[0] = clamp(data.values[0], allowed.low, allowed.high);
}
