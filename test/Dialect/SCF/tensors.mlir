// RUN: spv-opt --canonicalize %s | FileCheck %s

func.func private @grow(tensor<?xi32>) -> tensor<?xi32>

// Only the first tensor is known to keep its size.
// CHECK-LABEL: @carried_casts
// CHECK: scf.for {{.*}} -> (tensor<4xi32>, tensor<?xi32>)
func.func @carried_casts(%t: tensor<4xi32>, %x: i32, %n: index) -> (tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %any = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %any, %b = %any) -> (tensor<?xi32>, tensor<?xi32>) {
    %set = tensor.insert %x into %a[%i] : tensor<?xi32>
    %longer = func.call @grow(%b) : (tensor<?xi32>) -> tensor<?xi32>
    scf.yield %set, %longer : tensor<?xi32>, tensor<?xi32>
  }
  return %r#0, %r#1 : tensor<?xi32>, tensor<?xi32>
}

// CHECK-LABEL: @one_round
// CHECK-NEXT: %[[FIRST:.*]] = tensor.insert_slice %arg1 into %arg0[0]
// CHECK-NEXT: %[[SECOND:.*]] = tensor.insert_slice %arg1 into %[[FIRST]][2]
// CHECK-NEXT: return %[[SECOND]], %arg0
func.func @one_round(%t: tensor<4xi32>, %pair: tensor<2xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%written = %t, %idle = %t) -> (tensor<4xi32>, tensor<4xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %pair into %written[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %pair into %written[2] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  return %r#0, %r#1 : tensor<4xi32>, tensor<4xi32>
}
