// The OpenCL.std instructions on numbers.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O2 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t
// RUN: %if opencl %{ bash %S/../Inputs/same-values.sh opencl %t %}

kernel void run(global int *ints, global float *floats) {
  size_t id = get_global_id(0);
  float x = floats[id], cosine, whole;
  int exponent, n = ints[id];
  float y = cbrt(x) + hypot(x, 2.0f) + erfc(x) + expm1(x) + log1p(x) + log10(x + 1) + copysign(x, -1.0f);
  y += sincos(x, &cosine) + fract(x * 7, &whole) + frexp(x, &exponent) + pown(x, 3) + ldexp(x, 2) + mad(x, x, x);
  y += native_exp(x) + smoothstep(0.0f, 1.0f, x) + fmod(x, 0.3f) + trunc(x * 5) + isnormal(x) + signbit(x);
  floats[id] = y + cosine + whole;
  ints[id] = clz(n) + popcount(n) + mul24(n, 3) + rotate(n, 30) + add_sat(n, INT_MAX - 50) + hadd(n, exponent);
}
