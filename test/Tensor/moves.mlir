// The ops that move elements, on dynamic shapes.

// DEFINE: %{args} = --arg=iota:2x3 --arg=2,0
// RUN: spv-run %s %{args} | FileCheck %s
// RUN: spv-opt %s --one-shot-bufferize="bufferize-function-boundaries deallocate" --convert-linalg-to-loops | spv-run - %{args} | FileCheck %s
// RUN: %if vulkan %{ spv-run %s %{args} --device=vulkan | FileCheck %s %}
// RUN: %if opencl %{ spv-run %s %{args} --device=opencl | FileCheck %s %}

func.func @main(%a: tensor<?x?xi32>, %columns: tensor<2x1xi32>)
    -> (tensor<?x?xi32>, tensor<?x?xi32>, tensor<2x?xi32>, tensor<?x?xi32>, tensor<?x?x2xi32>, tensor<?x?xi32>, tensor<?x?xi32>, tensor<?xi32>, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %rows = tensor.dim %a, %c0 : tensor<?x?xi32>
  %width = tensor.dim %a, %c1 : tensor<?x?xi32>
  // CHECK: result0: 3x4xi32 = [9, 9, 9, 9, 0, 1, 2, 9, 3, 4, 5, 9]
  %padded = tensor.pad %a low[1, 0] high[0, %c1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  // CHECK: result1: 2x6xi32 = [0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5]
  %joined = tensor.concat dim(1) %a, %a : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  // CHECK: result2: 2x2xi32 = [2, 5, 0, 3]
  %gathered = tensor.gather %a[%columns] gather_dims([1]) : (tensor<?x?xi32>, tensor<2x1xi32>) -> tensor<2x?xi32>
  %negated = arith.subi %gathered, %gathered : tensor<2x?xi32>
  // CHECK: result3: 2x3xi32 = [0, 1, 0, 0, 4, 0]
  %scattered = tensor.scatter %negated into %a[%columns] scatter_dims([1]) unique
    : (tensor<2x?xi32>, tensor<?x?xi32>, tensor<2x1xi32>) -> tensor<?x?xi32>

  %tiles = tensor.empty(%c2, %rows) : tensor<?x?x2xi32>
  // CHECK: result4: 2x2x2xi32 = [0, 1, 3, 4, 2, 9, 5, 9]
  %packed = linalg.pack %a padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %tiles
    : tensor<?x?xi32> -> tensor<?x?x2xi32>
  // CHECK: result5: 2x3xi32 = [0, 1, 2, 3, 4, 5]
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %scattered
    : tensor<?x?x2xi32> -> tensor<?x?xi32>

  %shape = tensor.from_elements %width, %rows : tensor<2xindex>
  // CHECK: result6: 3x2xi32 = [0, 1, 2, 3, 4, 5]
  %reshaped = tensor.reshape %a(%shape) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  // CHECK: result7: 3xi32 = [5, 4, 3]
  %reversed = tensor.extract_slice %a[1, 2] [1, %width] [1, -1] : tensor<?x?xi32> to tensor<?xi32>
  %corner = tensor.extract %a[%c1, %c2] : tensor<?x?xi32>
  // CHECK: result8: 2x3xi32 = [0, 5, 2, 3, 4, 5]
  %inserted = tensor.insert %corner into %a[%c0, %c1] : tensor<?x?xi32>
  return %padded, %joined, %gathered, %scattered, %packed, %unpacked, %reshaped, %reversed, %inserted
    : tensor<?x?xi32>, tensor<?x?xi32>, tensor<2x?xi32>, tensor<?x?xi32>, tensor<?x?x2xi32>, tensor<?x?xi32>, tensor<?x?xi32>, tensor<?xi32>, tensor<?x?xi32>
}
