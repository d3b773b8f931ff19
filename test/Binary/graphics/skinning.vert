// A vertex shader that blends matrices in a loop and packs two outputs into one location.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.2 %t

#version 450

layout(set = 0, binding = 0) readonly buffer Bones { mat4 bones[]; };
layout(set = 0, binding = 1) uniform sampler2D heights;
layout(location = 0) in vec4 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;
layout(location = 0, component = 0) out vec2 uv;
layout(location = 0, component = 2) out float height;

void main() {
  mat4 skin = mat4(0);
  for (int k = 0; k < 4 && weights[k] > 0.0; ++k) skin += bones[joints[k]] * weights[k];
  uv = vec2[](vec2(0), vec2(2, 0), vec2(0, 2))[gl_VertexIndex % 3];
  height = textureLod(heights, uv, 0).r;
  gl_Position = skin * position + vec4(0, height, 0, 0);
}
