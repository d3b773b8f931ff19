// Sums of rows and of columns. Few long ones are split among blocks, and a second kernel joins the parts.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} M=70,N=50 M=1,N=33001 M=1100,N=9,T=i8 M=?40,N=3,T=i64 M=?0,N=3 M=?9,N=?200 | FileCheck %s
// RUN: %if vulkan %{ %{sized} --device=vulkan M=?70001,N=2,T=i32 %}
// RUN: %if opencl %{ %{sized} --device=opencl M=1,N=?33001,T=i32 %}
// CHECK: M=70,N=50: contract vecmat{{$}}
// CHECK: M=1,N=33001: contract join
// CHECK: M=1100,N=9,T=i8: contract vecmat join{{$}}
// CHECK: M=?40,N=3,T=i64: contract vecmat join{{$}}

!all = tensor<{M}x{N}x{T}>

func.func @main(%x: tensor<{M}x{N}x{T}>, %rows: tensor<{M}x{T}>, %columns: tensor<{N}x{T}>)
    -> (tensor<{M}x{T}>, tensor<{N}x{T}>) {
  %across = linalg.contract indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>]
      ins(%x, %columns : !all, tensor<{N}x{T}>) outs(%rows : tensor<{M}x{T}>) -> tensor<{M}x{T}>
  %down = linalg.vecmat ins(%rows, %x : tensor<{M}x{T}>, !all) outs(%columns : tensor<{N}x{T}>) -> tensor<{N}x{T}>
  return %across, %down : tensor<{M}x{T}>, tensor<{N}x{T}>
}
