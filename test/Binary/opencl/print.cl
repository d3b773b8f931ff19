// A format string is a variable with an initial value.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O2 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: bash %S/../Inputs/round-trip.sh spv1.4 %t
// RUN: FileCheck %s < %t.mlir

// CHECK: spirv.CL.printf

kernel void run(global int *ints, global float *floats) {
  if (get_global_id(0) == 0) printf("%d and %f\n", ints[0], floats[0]);
}
