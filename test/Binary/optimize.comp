// -O leaves one function without variables, and keeps what is volatile or precise.
// REQUIRES: glslang, spirv-val
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: spv-opt %t.spv --spec-constant=3=5 -O --spirv-validate=vulkan1.1 -o %t.O.spv
// RUN: spirv-val --target-env vulkan1.1 %t.O.spv
// RUN: spirv-dis %t.O.spv | FileCheck %s --implicit-check-not=OpFunctionCall --implicit-check-not=SpecId \
// RUN:   --implicit-check-not='OpVariable {{.*}} Function' --implicit-check-not=OpLoopMerge
// RUN: not spv-opt %t.spv --spec-constant=4=5 2>&1 | FileCheck %s --check-prefix UNKNOWN
// UNKNOWN: no specialization constant has the id 4

#version 450
layout(constant_id = 3) const int N = 1;
layout(binding = 0) buffer Data { int count; float value; };
layout(binding = 1) volatile buffer Port { int port; };

struct Pair { int first; int second; };
int pick(Pair pair, bool wants_first) {
  if (wants_first) return pair.first;
  return pair.second;
}

void main() {
  int unused = 0;
  for (int i = 0; i < count; i++) unused += i;
  // CHECK: OpStore %{{.*}} %int_10
  count = pick(Pair(0, 2 * N), N < 2);
  // CHECK-COUNT-2: OpLoad %int
  unused = port + port;
  // CHECK: OpFMul %float %{{.*}} %float_1
  precise float same = value * 1.0;
  value = same;
}
