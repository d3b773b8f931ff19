// Tensors go through calls, loops and choices, also where their sizes change.

// DEFINE: %{args} = --arg=1,2,3,4 --arg=3
// RUN: spv-run %s %{args} | FileCheck %s
// RUN: spv-opt %s --one-shot-bufferize="bufferize-function-boundaries deallocate" --convert-linalg-to-loops | spv-run - %{args} | FileCheck %s
// RUN: %if vulkan %{ spv-run %s %{args} --device=vulkan | FileCheck %s %}
// RUN: %if opencl %{ spv-run %s %{args} --device=opencl | FileCheck %s %}

func.func private @twice(%a: tensor<4xi32>) -> tensor<4xi32> {
  %sum = arith.addi %a, %a : tensor<4xi32>
  return %sum : tensor<4xi32>
}

func.func @main(%a: tensor<4xi32>, %rounds: index) -> (tensor<4xi32>, tensor<4xi32>, tensor<?xi32>, tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // Each round swaps the two.
  // CHECK: result0: 4xi32 = [2, 4, 6, 8]
  // CHECK: result1: 4xi32 = [4, 8, 12, 16]
  %pair:2 = scf.for %i = %c0 to %rounds step %c1 iter_args(%x = %a, %y = %a) -> (tensor<4xi32>, tensor<4xi32>) {
    %doubled = func.call @twice(%x) : (tensor<4xi32>) -> tensor<4xi32>
    scf.yield %y, %doubled : tensor<4xi32>, tensor<4xi32>
  }

  %first = tensor.extract_slice %a[2] [%c1] [1] : tensor<4xi32> to tensor<?xi32>
  // CHECK: result2: 4xi32 = [3, 3, 3, 3]
  %grown = scf.while (%list = %first) : (tensor<?xi32>) -> tensor<?xi32> {
    %length = tensor.dim %list, %c0 : tensor<?xi32>
    %is_short = arith.cmpi ult, %length, %rounds : index
    scf.condition(%is_short) %list : tensor<?xi32>
  } do {
  ^bb0(%list: tensor<?xi32>):
    %longer = tensor.concat dim(0) %list, %list : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %longer : tensor<?xi32>
  }

  %last = tensor.extract %pair#1[%rounds] : tensor<4xi32>
  %limit = arith.constant 10 : i32
  %is_large = arith.cmpi sgt, %last, %limit : i32
  // CHECK: result3: 4xi32 = [1, 2, 3, 4]
  %chosen = scf.if %is_large -> tensor<4xi32> {
    scf.yield %a : tensor<4xi32>
  } else {
    scf.yield %pair#0 : tensor<4xi32>
  }
  // CHECK: result4: i32 = [16]
  return %pair#0, %pair#1, %grown, %chosen, %last : tensor<4xi32>, tensor<4xi32>, tensor<?xi32>, tensor<4xi32>, i32
}
