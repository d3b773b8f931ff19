// A product is tiled at any size, with either factor transposed, and takes in its start and what follows it.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} M=32,N=64,K=32,T=f32 M=33,N=70,K=19,T=i8 M=8,N=132,K=36,T=f64 M=?5,N=?37,K=?18 M=?3,N=?2,K=?0 M=?0,N=40,K=16 | FileCheck %s
// RUN: %if vulkan %{ %{sized} --device=vulkan M=?33,N=36,K=20,T=i32 %}
// RUN: %if opencl %{ %{sized} --device=opencl M=33,N=36,K=20 %}
// CHECK-COUNT-6: {{: matmul matmul_0$}}

// RUN: sed 's/{.}x/256x/g; s/{T}/f32/g' %s > %t.mlir
// RUN: spv-opt %t.mlir --convert-tensors-to-gpu | FileCheck %s --check-prefix=USUAL
// RUN: spv-opt %t.mlir --convert-tensors-to-gpu='max-threads=32 workgroup-memory=4096' | FileCheck %s --check-prefix=SMALL
// RUN: not spv-opt %t.mlir --convert-tensors-to-gpu=max-threads=0 2>&1 | FileCheck %s --check-prefix=NONE
// USUAL: gpu.func @matmul({{.*}} {llvm.noalias}) workgroup({{.*}}known_block_size = array<i32: 128, 1, 1>
// SMALL: gpu.func @matmul({{.*}}known_block_size = array<i32: 32, 1, 1>
// NONE: error: max-threads must be at least 32

!out = tensor<{M}x{N}x{T}>

func.func @main(%a: tensor<{M}x{K}x{T}>, %b: tensor<{K}x{N}x{T}>, %c: tensor<{K}x{M}x{T}>, %d: tensor<{N}x{K}x{T}>,
                %bias: tensor<{N}x{T}>, %other: tensor<{M}x{N}x{T}>) -> !out {
  %biases = linalg.broadcast ins(%bias : tensor<{N}x{T}>) outs(%other : !out) dimensions = [0]
  %first = linalg.matmul ins(%a, %b : tensor<{M}x{K}x{T}>, tensor<{K}x{N}x{T}>) outs(%biases : !out) -> !out
  %larger = linalg.max ins(%first, %other : !out, !out) outs(%other : !out) -> !out
  %second = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%c, %d : tensor<{K}x{M}x{T}>, tensor<{N}x{K}x{T}>) outs(%larger : !out) -> !out
  return %second : !out
}
