// The instructions on vectors and matrices.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  vec3 a = vec3(floats[ID], 1, 2), b = normalize(a.zxy + 1.0);
  mat3 m = outerProduct(a, b) + mat3(2.0);
  mat3x2 wide = mat3x2(a.xy, b.yz, a.zz);
  vec3 c = inverse(m) * cross(a, b) + reflect(a, b) * transpose(m) + refract(b, b, 0.5) + faceforward(a, b, a);
  c[ID % 3] += determinant(matrixCompMult(m, m * 0.5));
  floats[ID] = length(wide * m * c) + distance(a, c) + dot(b, c);
}
