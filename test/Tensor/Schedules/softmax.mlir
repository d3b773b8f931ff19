// A softmax is one kernel, whether a thread, a team or a block takes a row, and whether or not the row fits in registers.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} M=5,N=7 M=37,N=65 M=3,N=1000 M=2,N=4099 M=?3,N=?130 M=?0,N=?4 M=?2,N=?0 | FileCheck %s
// RUN: %if vulkan %{ %{sized} --device=vulkan M=37,N=64 M=?3,N=?130 %}
// RUN: %if opencl %{ %{sized} --device=opencl M=37,N=64 %}
// CHECK-COUNT-7: {{: reduce$}}

func.func @main(%x: tensor<{M}x{N}xf32>) -> tensor<{M}x{N}xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<{M}x{N}xf32>) outs(%x : tensor<{M}x{N}xf32>) -> tensor<{M}x{N}xf32>
  return %y : tensor<{M}x{N}xf32>
}
