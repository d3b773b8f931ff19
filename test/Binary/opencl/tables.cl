// Constant tables, packed structs passed by value, and arrays that start as zeros.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O0 %s -o %t.bc
// RUN: %llvm-spirv --spirv-max-version=1.3 %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t
// RUN: %if opencl %{ bash %S/../Inputs/same-values.sh opencl %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: initial_value
// CHECK: func_param_attr

typedef struct __attribute__((packed)) { char tag; int weight; float scale[2]; } Entry;
constant Entry entries[3] = {{1, 10, {0.5f, 2}}, {-2, 20, {1, 3}}, {0}};
constant short squares[] = {0, 1, 4, 9, 16, -25};

__attribute__((noinline)) float weigh(Entry entry, char extra) { return entry.weight * entry.scale[1] + entry.tag + extra; }

kernel void run(global int *ints, global float *floats) {
  size_t id = get_global_id(0);
  int counts[400] = {0};
  counts[ints[id]] = squares[id % 6];
  floats[id] = weigh(entries[id % 3], -3);
  ints[id] = counts[ints[id] & ~1];
}
