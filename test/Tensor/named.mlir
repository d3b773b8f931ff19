// Named ops give the same values as written, as loops, and as kernels.

// DEFINE: %{args} = --arg=iota --arg=iota --arg=1,-2,3,-4,5,-6
// RUN: spv-run %s %{args} | FileCheck %s
// RUN: spv-opt %s --one-shot-bufferize="bufferize-function-boundaries deallocate" --convert-linalg-to-loops | spv-run - %{args} | FileCheck %s
// RUN: %if vulkan %{ spv-run %s %{args} --device=vulkan | FileCheck %s %}
// RUN: %if opencl %{ spv-run %s %{args} --device=opencl | FileCheck %s %}

func.func @main(%a: tensor<2x3xf32>, %image: tensor<1x5x1xf32>, %bytes: tensor<2x3xi8>)
    -> (tensor<2x2xf32>, tensor<1x2x1xf32>, tensor<1x2x1xf32>, tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x3xf32>, tensor<2xf32>) {
  %ones = arith.constant dense<1.0> : tensor<2x2xf32>
  %blank = tensor.empty() : tensor<3x2xf32>
  %at = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%blank : tensor<3x2xf32>) permutation = [1, 0]
  // CHECK: result0: 2x2xf32 = [6.0, 15.0, 15.0, 51.0]
  %gram = linalg.matmul ins(%a, %at : tensor<2x3xf32>, tensor<3x2xf32>) outs(%ones : tensor<2x2xf32>) -> tensor<2x2xf32>

  %filter = arith.constant dense<[[[1.0]], [[10.0]]]> : tensor<2x1x1xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x2x1xf32>
  // CHECK: result1: 1x2x1xf32 = [20.0, 42.0]
  %conv = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
    ins(%image, %filter : tensor<1x5x1xf32>, tensor<2x1x1xf32>) outs(%zeros : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  %window = tensor.empty() : tensor<3xf32>
  // CHECK: result2: 1x2x1xf32 = [2.0, 4.0]
  %pool = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>}
    ins(%image, %window : tensor<1x5x1xf32>, tensor<3xf32>) outs(%zeros : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>

  %weights = arith.constant dense<[[2, 1], [1, 2], [1, 1]]> : tensor<3x2xi8>
  %sums = arith.constant dense<0> : tensor<2x2xi32>
  %c1 = arith.constant 1 : i32
  %c-1 = arith.constant -1 : i32
  // CHECK: result3: 2x2xi32 = [2, -1, -3, 6]
  %quantized = linalg.quantized_matmul ins(%bytes, %weights, %c-1, %c1 : tensor<2x3xi8>, tensor<3x2xi8>, i32, i32)
    outs(%sums : tensor<2x2xi32>) -> tensor<2x2xi32>
  %wide = tensor.empty() : tensor<2x3xi32>
  // CHECK: result4: 2x3xi32 = [1, 254, 3, 252, 5, 250]
  %unsigned = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes : tensor<2x3xi8>) outs(%wide : tensor<2x3xi32>) -> tensor<2x3xi32>

  // CHECK: result5: 2x3xf32 = [0.0900{{[0-9]*}}, 0.2447{{[0-9]*}}, 0.6652{{[0-9]*}}, 0.0900{{[0-9]*}}, 0.2447{{[0-9]*}}, 0.6652{{[0-9]*}}]
  %softmax = linalg.softmax dimension(1) ins(%a : tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %start = arith.constant dense<[100.0, 200.0]> : tensor<2xf32>
  // CHECK: result6: 2xf32 = [103.0, 212.0]
  %rows = linalg.reduce { arith.addf } ins(%a : tensor<2x3xf32>) outs(%start : tensor<2xf32>) dimensions = [1]
  return %gram, %conv, %pool, %quantized, %unsigned, %softmax, %rows
    : tensor<2x2xf32>, tensor<1x2x1xf32>, tensor<1x2x1xf32>, tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x3xf32>, tensor<2xf32>
}
