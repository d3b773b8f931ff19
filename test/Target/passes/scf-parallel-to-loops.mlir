// RUN: spv-opt %s --scf-parallel-to-loops | FileCheck %s

// CHECK: (%[[L:.*]]: index, %[[U:.*]]: index, %[[S:.*]]: index)
// CHECK-NEXT: %[[R:.*]] = scf.for %[[I:.*]] = %[[L]] to %[[U]] step %[[S]] iter_args(%[[OUTER:.*]] = %[[L]])
// CHECK-NEXT: scf.for %[[J:.*]] = %[[S]] to %[[U]] step %[[S]] iter_args(%[[SUM:.*]] = %[[OUTER]])
// CHECK-NEXT: %[[TERM:.*]] = arith.muli %[[I]], %[[J]]
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[SUM]], %[[TERM]]
// CHECK-NEXT: scf.yield %[[NEXT]]
// CHECK: return %[[R]]
func.func @sum(%lower: index, %upper: index, %step: index) -> index {
  %r = scf.parallel (%i, %j) = (%lower, %step) to (%upper, %upper) step (%step, %step) init (%lower) -> index {
    %term = arith.muli %i, %j : index
    scf.reduce(%term : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %r : index
}
