// The GLSL.std.450 instructions on numbers.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

void main() {
  float x = floats[ID], whole;
  int exponent;
  float y = step(0.5, x) + smoothstep(0.1, 0.9, x) + radians(x) + degrees(x) + trunc(x * 9.0) + atan(x, 2.0);
  y += modf(x * 5.0, whole) + whole + frexp(x, exponent) + ldexp(x, exponent) + mod(x, 0.3) + sign(x) + fract(x);
  y += sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + sinh(x) + cosh(x) + tanh(x) + asinh(x);
  y += acosh(x + 1.0) + atanh(x * 0.5) + exp(x) + exp2(x) + log(x + 1.0) + log2(x + 1.0) + pow(2.0, x);
  y += sqrt(x) + inversesqrt(x + 1.0) + round(x) + roundEven(x) + floor(x) + ceil(x) + abs(x) + fma(x, x, x);
  floats[ID] = mix(min(y, 90.0), max(y, 3.0), clamp(x, 0.2, 0.7)) + float(isnan(y) || isinf(y));
  ints[ID] = clamp(abs(ints[ID] - 50), 3, 40) * sign(exponent) + int(clamp(ID, 2u, 9u) + min(ID, 4u));
}
