// Each way to sample, fetch and query a texture.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t

#version 450

layout(set = 0, binding = 0) uniform sampler2D color;
layout(set = 0, binding = 1) uniform sampler2DShadow shadow;
layout(set = 0, binding = 2) uniform samplerCube sky;
layout(set = 0, binding = 3) uniform isampler2DMS samples;
layout(set = 0, binding = 4) uniform samplerBuffer texels;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 result;

void main() {
  result = texture(color, at.xy) + texture(color, at.xy, 0.5) + textureOffset(color, at.xy, ivec2(1, -1));
  result += textureProj(color, at.xyz) + textureProjLod(color, at.xyz, 1.0) + textureLod(sky, at.xyz, 2.0);
  result += textureGrad(color, at.xy, at.zw, at.wz) + textureGather(color, at.xy, 1) + textureGather(shadow, at.xy, 0.5);
  result += texture(shadow, at.xyz) + textureProj(shadow, at) + textureLod(shadow, at.xyz, 0.0);
  result += texelFetch(color, ivec2(at.xy), 0) + vec4(texelFetch(samples, ivec2(at.zw), 1));
  result += texelFetch(texels, 3);
  result.xy += vec2(textureSize(color, 0)) + textureQueryLod(color, at.xy) + vec2(textureSize(samples));
  result.z += float(textureQueryLevels(color) + textureSamples(samples));
}
