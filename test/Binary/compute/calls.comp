// Parameters that go in and out, a private variable with a table, and exact arithmetic.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 -I%S/../Inputs %s -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh vulkan1.1 %t
// RUN: %if vulkan %{ bash %S/../Inputs/same-values.sh vulkan %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: no_contraction

#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffers.glsl"
layout(local_size_x = 16) in;

const int primes[5] = int[](2, 3, 5, 7, 11);
int calls = 0;

void split(int v, out int quotient, inout int rest) { quotient = v / primes[calls++ % 5]; rest += v % 4; }
float split(float v) { precise float r = v * v + v; return r; }

void main() {
  int quotient, rest = 1;
  split(ints[ID], quotient, rest);
  split(quotient + 90, quotient, rest);
  ints[ID] = quotient * 10 + rest;
  floats[ID] = split(floats[ID]);
}
