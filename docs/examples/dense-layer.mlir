// relu(x @ weights + bias), for any number of rows.
func.func @main(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {
  %weights = arith.constant dense<[[1.0, -1.0], [0.0, 1.0], [1.0, -2.0]]> : tensor<3x2xf32>
  %bias = arith.constant dense<[0.5, 1.0]> : tensor<2xf32>
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %blank = tensor.empty(%rows) : tensor<?x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%blank : tensor<?x2xf32>) -> tensor<?x2xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<?x3xf32>, tensor<3x2xf32>)
      outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  %biases = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%blank : tensor<?x2xf32>) dimensions = [0]
  %sum = arith.addf %product, %biases : tensor<?x2xf32>
  %relu = arith.maximumf %sum, %zeros : tensor<?x2xf32>
  return %relu : tensor<?x2xf32>
}
