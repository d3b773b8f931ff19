// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: tensor<2x?xf32>, %arg1: index, %arg2: f32, %arg3: tensor<3x1xi32>, %arg4: tensor<1xindex>) {
  // CHECK: %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<2x?xf32>
  %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<2x?xf32>
  // CHECK: %inserted = tensor.insert %arg2 into %arg0[%arg1, %arg1] : tensor<2x?xf32>
  %inserted = tensor.insert %arg2 into %arg0[%arg1, %arg1] : tensor<2x?xf32>
  // CHECK: %0 = tensor.empty(%arg1) : tensor<2x?xf32>
  %0 = tensor.empty(%arg1) : tensor<2x?xf32>
  // CHECK: %splat = tensor.splat %arg2[%arg1] : tensor<?xf32>
  %splat = tensor.splat %arg2[%arg1] : tensor<?xf32>
  // CHECK: %from_elements = tensor.from_elements %arg2, %arg2 : tensor<2xf32>
  %from_elements = tensor.from_elements %arg2, %arg2 : tensor<2xf32>
  // CHECK: %generated = tensor.generate %arg1
  %generated = tensor.generate %arg1 {
  ^bb0(%arg5: index):
    tensor.yield %arg2 : f32
  } : tensor<?xf32>
  // CHECK: %padded = tensor.pad %arg0 nofold low[1, %arg1] high[0, 2]
  %padded = tensor.pad %arg0 nofold low[1, %arg1] high[0, 2] {
  ^bb0(%arg5: index, %arg6: index):
    tensor.yield %arg2 : f32
  } : tensor<2x?xf32> to tensor<3x?xf32>
  // CHECK: %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<2x?xf32>, tensor<2x?xf32>) -> tensor<4x?xf32>
  %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<2x?xf32>, tensor<2x?xf32>) -> tensor<4x?xf32>
  // CHECK: %dim = tensor.dim %arg0, %arg1 : tensor<2x?xf32>
  %dim = tensor.dim %arg0, %arg1 : tensor<2x?xf32>
  // CHECK: %rank = tensor.rank %arg0 : tensor<2x?xf32>
  %rank = tensor.rank %arg0 : tensor<2x?xf32>
  // CHECK: %gather = tensor.gather %arg0[%arg3] gather_dims([1]) : (tensor<2x?xf32>, tensor<3x1xi32>) -> tensor<3x2xf32>
  %gather = tensor.gather %arg0[%arg3] gather_dims([1]) : (tensor<2x?xf32>, tensor<3x1xi32>) -> tensor<3x2xf32>
  // CHECK: %scatter = tensor.scatter %gather into %arg0[%arg3] scatter_dims([1]) unique : (tensor<3x2xf32>, tensor<2x?xf32>, tensor<3x1xi32>) -> tensor<2x?xf32>
  %scatter = tensor.scatter %gather into %arg0[%arg3] scatter_dims([1]) unique : (tensor<3x2xf32>, tensor<2x?xf32>, tensor<3x1xi32>) -> tensor<2x?xf32>
  // CHECK: %extracted_slice = tensor.extract_slice %arg0[1, %arg1] [1, 2] [1, 3] : tensor<2x?xf32> to tensor<2xf32>
  %extracted_slice = tensor.extract_slice %arg0[1, %arg1] [1, 2] [1, 3] : tensor<2x?xf32> to tensor<2xf32>
  // CHECK: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 0] [2, 1] [1, %arg1] : tensor<2xf32> into tensor<2x?xf32>
  %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 0] [2, 1] [1, %arg1] : tensor<2xf32> into tensor<2x?xf32>
  // CHECK: %cast = tensor.cast %arg0 : tensor<2x?xf32> to tensor<*xf32>
  %cast = tensor.cast %arg0 : tensor<2x?xf32> to tensor<*xf32>
  // CHECK: %1 = tensor.bitcast %arg0 : tensor<2x?xf32> to tensor<2x?xi32>
  %1 = tensor.bitcast %arg0 : tensor<2x?xf32> to tensor<2x?xi32>
  // CHECK: %reshape = tensor.reshape %arg0(%arg4) : (tensor<2x?xf32>, tensor<1xindex>) -> tensor<?xf32>
  %reshape = tensor.reshape %arg0(%arg4) : (tensor<2x?xf32>, tensor<1xindex>) -> tensor<?xf32>
  // CHECK: tensor.collapse_shape
  %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x?xf32> into tensor<?xf32>
  // CHECK: tensor.expand_shape
  %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, 2] : tensor<?xf32> into tensor<?x2xf32>
  %2 = scf.forall (%arg5) in (%arg1) shared_outs(%arg6 = %arg0) -> (tensor<2x?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %extracted_slice into %arg6[0, %arg5] [2, 1] [1, 1] : tensor<2xf32> into tensor<2x?xf32>
    }
  }
  return
}
