// A shader that calls the standard step function deserializes and serializes back to a valid
// module.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.in.spv
// RUN: spv-translate --deserialize-spirv %t.in.spv -o %t.mlir
// RUN: spv-translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv

#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Data { int values[]; } data;

void main() {
  data.values[0] = int(step(10.0, float(data.values[1])));
}
