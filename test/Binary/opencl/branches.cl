// Unstructured control flow stays a plain graph of blocks.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O0 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t
// RUN: %if opencl %{ bash %S/../Inputs/same-values.sh opencl %t %}
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.EntryPoint "Kernel" @run

kernel void run(global int *ints, global float *floats) {
  size_t id = get_global_id(0);
  int n = ints[id], steps = 0;
  if (n & 1) goto odd;
  while (n > 1 && steps < 90) {
    switch (n % 5) {
      case 0: steps += 2;
      case 3: n -= 1; break;
      default: n /= 2;
    }
  odd:
    floats[id] += n;
    ++steps;
  }
  ints[id] = steps;
}
