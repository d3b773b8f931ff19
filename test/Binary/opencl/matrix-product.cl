// An unrolled loop over pointers. llvm-spirv 15 writes a block before its dominator, which the round trip mends.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O2 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: spv-translate --deserialize-spirv %t.spv | spv-translate --serialize-spirv -o %t.out.spv
// RUN: spirv-val %t.out.spv
// RUN: %if opencl %{ bash %S/../Inputs/same-values.sh opencl %t %}

kernel void run(global int *ints, global float *floats) {
  int id = get_global_id(0), size = ints[255] % 2 + 7;
  global const float *row = floats + 64 + (id & 56), *column = floats + 128 + (id & 7);
  double sum = 0;
  for (int k = 0; k < size; ++k, column += 8) {
    sum += (double)row[k] * *column;
    floats[id] = sum;
  }
}
