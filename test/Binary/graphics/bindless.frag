// Separate textures and samplers, picked by a non-uniform index.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.2 %t
// RUN: FileCheck %s < %t.mlir

// CHECK: !spirv.sampler
// CHECK: non_uniform

#version 450
#extension GL_EXT_nonuniform_qualifier : require

layout(set = 0, binding = 0) uniform texture2D textures[];
layout(set = 0, binding = 1) uniform sampler linear;
layout(set = 1, binding = 0, input_attachment_index = 1) uniform subpassInput below;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 result;

void main() {
  result = texture(nonuniformEXT(sampler2D(textures[material], linear)), uv) + subpassLoad(below);
}
