// A convolution is tiled as a product is, with its channels first or last.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} B=2,C=4,F=12 B=?1,C=?3,F=?9 | FileCheck %s
// RUN: %if vulkan %{ %{sized} --device=vulkan B=2,C=4,F=12 %}
// CHECK-COUNT-2: : conv_2d_nhwc_hwcf conv_2d_nchw_fchw{{$}}

func.func @main(%x: tensor<{B}x13x9x{C}xf32>, %w: tensor<3x3x{C}x{F}xf32>, %y: tensor<{B}x6x7x{F}xf32>,
                %u: tensor<{B}x{C}x9x10xf32>, %v: tensor<{F}x{C}x2x3xf32>, %z: tensor<{B}x{F}x7x8xf32>)
    -> (tensor<{B}x6x7x{F}xf32>, tensor<{B}x{F}x7x8xf32>) {
  %start = arith.negf %y : tensor<{B}x6x7x{F}xf32>
  %last = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%x, %w : tensor<{B}x13x9x{C}xf32>, tensor<3x3x{C}x{F}xf32>)
      outs(%start : tensor<{B}x6x7x{F}xf32>) -> tensor<{B}x6x7x{F}xf32>
  %other = arith.negf %z : tensor<{B}x{F}x7x8xf32>
  %first = linalg.conv_2d_nchw_fchw {dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%u, %v : tensor<{B}x{C}x9x10xf32>, tensor<{F}x{C}x2x3xf32>)
      outs(%other : tensor<{B}x{F}x7x8xf32>) -> tensor<{B}x{F}x7x8xf32>
  return %last, %first : tensor<{B}x6x7x{F}xf32>, tensor<{B}x{F}x7x8xf32>
}
