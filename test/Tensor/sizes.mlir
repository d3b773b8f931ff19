// Every size is right: none, one, and more than a block, a loop of one thread or a row of a grid holds.

// REQUIRES: vulkan
// RUN: spv-run %s --device=vulkan --arg=0 | FileCheck %s --check-prefix=NONE
// RUN: spv-run %s --device=vulkan --arg=1 | FileCheck %s --check-prefix=ONE
// RUN: spv-run %s --device=vulkan --arg=70001 | FileCheck %s --check-prefix=LONG
// RUN: spv-run %s --device=vulkan --kernel=wide --arg=8388737 | FileCheck %s --check-prefix=WIDE
// RUN: %if opencl %{ spv-run %s --device=opencl --arg=0 | FileCheck %s --check-prefix=NONE %}
// RUN: %if opencl %{ spv-run %s --device=opencl --arg=70001 | FileCheck %s --check-prefix=LONG %}

// NONE: result0: 0xi32 = []
// NONE: result1: i32 = [-7]
// NONE: result2: i1 = [false]
// ONE: result0: 1xi32 = [0]
// ONE: result1: i32 = [0]
// LONG: result0: 70001xi32 = [0, 1, {{.*}}, 69999, 70000]
// LONG: result1: i32 = [70000]
// LONG: result2: i1 = [true]
func.func @main(%count: index) -> (tensor<?xi32>, tensor<i32>, tensor<i1>) {
  %numbers = func.call @iota(%count) : (index) -> tensor<?xi32>
  %least = arith.constant dense<-7> : tensor<i32>
  %most = linalg.reduce { arith.maxsi } ins(%numbers : tensor<?xi32>) outs(%least : tensor<i32>) dimensions = [0]
  %odd = arith.trunci %numbers : tensor<?xi32> to tensor<?xi1>
  %false = arith.constant dense<false> : tensor<i1>
  %any = linalg.reduce { arith.ori } ins(%odd : tensor<?xi1>) outs(%false : tensor<i1>) dimensions = [0]
  return %numbers, %most, %any : tensor<?xi32>, tensor<i32>, tensor<i1>
}

// WIDE: result0: i32 = [8388736]
func.func @wide(%count: index) -> i32 {
  %numbers = func.call @iota(%count) : (index) -> tensor<?xi32>
  %c1 = arith.constant 1 : index
  %at = arith.subi %count, %c1 : index
  %last = tensor.extract %numbers[%at] : tensor<?xi32>
  return %last : i32
}

func.func private @iota(%count: index) -> tensor<?xi32> {
  %numbers = tensor.generate %count {
  ^bb0(%i: index):
    %number = arith.index_cast %i : index to i32
    tensor.yield %number : i32
  } : tensor<?xi32>
  return %numbers : tensor<?xi32>
}
