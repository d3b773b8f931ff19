// A reduction in local memory, with barriers, atomics and an unrolled loop.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O0 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t
// RUN: %if opencl %{ bash %S/../Inputs/same-values.sh opencl %t %}

kernel __attribute__((reqd_work_group_size(16, 1, 1))) void run(global int *ints, global float *floats) {
  local float partial[16];
  size_t lane = get_local_id(0), id = get_global_id(0);
  partial[lane] = floats[id];
#pragma unroll 2
  for (size_t width = get_local_size(0) / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width) partial[lane] += partial[lane + width];
  }
  if (lane == 0) floats[100 + get_group_id(0)] = partial[0];
  atomic_add(ints + 100, ints[id]);
  atomic_max(ints + 101, ints[id]);
  atomic_cmpxchg(ints + 128 + id, 7, 8);
}
