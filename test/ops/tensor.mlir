// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: tensor<2x?xf32>, %arg1: index) {
  // CHECK: %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<2x?xf32>
  %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<2x?xf32>
  return
}
