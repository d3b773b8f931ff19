// A product of halves that sums in f32 uses the matrices of subgroups, where the target has them.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} --options='matrix-size=16 workgroup-memory=32768' M=70,N=65,K=19 M=?9,N=?37,K=?40 | FileCheck %s
// RUN: %{sized} --options='matrix-size=8 workgroup-memory=32768' M=16,N=72,K=32 M=?3,N=?2,K=?0 | FileCheck %s
// RUN: %if vulkan %{ %{sized} --device=vulkan M=70,N=65,K=19 %}
// CHECK-COUNT-2: {{: matmul$}}

// RUN: sed 's/{.}x/256x/g' %s > %t.mlir
// RUN: spv-opt %t.mlir --target=vulkan1.3 --features=+Float16,+CooperativeMatrixKHR,+VulkanMemoryModel -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.3 %t.spv %}
// RUN: spv-opt %t.spv | FileCheck %s --check-prefix=MATRICES
// RUN: spv-opt %t.mlir --target=vulkan1.3 --features=+Float16 | FileCheck %s --check-prefix=SCALARS
// MATRICES-COUNT-4: spirv.KHR.CooperativeMatrixMulAdd {{.*}} -> !spirv.coopmatrix<16x16xf32, Subgroup, MatrixAcc>
// SCALARS-NOT: coopmatrix

!out = tensor<{M}x{N}xf32>

func.func @main(%a: tensor<{M}x{K}xf16>, %b: tensor<{K}x{N}xf16>, %c: tensor<{M}x{N}xf32>) -> !out {
  %sum = linalg.matmul ins(%a, %b : tensor<{M}x{K}xf16>, tensor<{K}x{N}xf16>) outs(%c : !out) -> !out
  %magnitude = linalg.abs ins(%sum : !out) outs(%sum : !out) -> !out
  return %magnitude : !out
}
