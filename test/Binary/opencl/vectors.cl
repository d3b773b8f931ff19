// Vectors are loaded, shuffled, converted and stored.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O2 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t
// RUN: %if opencl %{ bash %S/../Inputs/same-values.sh opencl %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: saturated_conversion

kernel void run(global int *restrict ints, global float *restrict floats) {
  size_t id = get_global_id(0);
  float4 v = vload4(id, floats);
  int4 n = vload4(id, ints);
  float8 wide = (float8)(v, v.wzyx * 2.0f);
  v = select(wide.even, wide.odd, n > 50) + cross(v, wide.hi) + dot(v, v) + length(normalize(v + 1.0f));
  uchar4 bytes = convert_uchar4_sat_rte(v * 90.0f);
  vstore4(v, id, floats);
  vstore4(n + as_int(bytes) + any(n > 90), id, ints);
  vstore_half_rtz(vload_half(0, (global half *)(ints + 4 * id)), 1, (global half *)(ints + 4 * id));
}
