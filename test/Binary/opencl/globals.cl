// Globals that start with the addresses of others, and a list that is walked through generic pointers.
// REQUIRES: llvm-spirv, spirv-val
// RUN: %clang -c -target spir64 -cl-std=CL2.0 -emit-llvm -Xclang -no-opaque-pointers -O0 %s -o %t.bc
// RUN: %llvm-spirv %t.bc -o %t.spv
// RUN: spv-translate --deserialize-spirv %t.spv | spv-translate --serialize-spirv | spirv-val

typedef struct Node { global struct Node *next; int value; } Node;
global int counter = 3;
global int *global current = &counter;
constant char *constant names[2] = {"one", "three"};

int read(int *from) { return *from + (to_global(from) != 0); }

kernel void run(global Node *list) {
  int sum = read(current);
  for (global Node *node = list; node; node = node->next) sum += names[node->value & 1][0];
  list->value = read(&sum);
}
