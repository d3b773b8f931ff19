// Sizes that do not fit and failed assertions are errors, on a device too.

// RUN: not spv-run %s --arg=iota:3 --arg=0,1 2>&1 | FileCheck %s --check-prefix=CPU-SIZES
// RUN: not spv-run %s --arg=iota:2 --arg=0,900000 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: %if vulkan %{ not spv-run %s --arg=iota:3 --arg=0,1 --device=vulkan 2>&1 | FileCheck %s --check-prefix=SIZES %}
// RUN: %if vulkan %{ not spv-run %s --arg=iota:2 --arg=0,900000 --device=vulkan 2>&1 | FileCheck %s --check-prefix=ASSERT %}
// RUN: %if opencl %{ not spv-run %s --arg=iota:2 --arg=0,900000 --device=opencl 2>&1 | FileCheck %s --check-prefix=ASSERT %}

#same = affine_map<(i) -> (i)>
func.func @main(%table: tensor<?xf32>, %picks: tensor<?xi32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %table, %c0 : tensor<?xf32>
  // CPU-SIZES: faults.mlir:[[@LINE+2]]:13: error: 'linalg.generic' op has operands of the sizes [2, 3] along loop 0
  // SIZES: faults.mlir:[[@LINE+1]]:13: dimension 0 of operand 1 does not fit the sizes of the other operands
  %picked = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%picks : tensor<?xi32>) outs(%table : tensor<?xf32>) {
  ^bb0(%pick: i32, %out: f32):
    %at = arith.index_cast %pick : i32 to index
    %exists = arith.cmpi ult, %at, %size : index
    // ASSERT: faults.mlir:[[@LINE+1]]:5: {{.*}}no such entry
    cf.assert %exists, "no such entry"
    %entry = tensor.extract %table[%at] : tensor<?xf32>
    linalg.yield %entry : f32
  } -> tensor<?xf32>
  return %picked : tensor<?xf32>
}
