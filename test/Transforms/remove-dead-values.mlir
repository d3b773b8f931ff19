// RUN: spv-opt %s --remove-dead-values | FileCheck %s

// CHECK-LABEL: func private @helper(%arg0: i32 {kept.here}) -> i32
// CHECK-NEXT: return %arg0 : i32
func.func private @helper(%a: i32, %b: i32 {kept.here}) -> (i32, i32) {
  %0 = arith.muli %a, %a : i32
  return %0, %b : i32, i32
}

// CHECK-LABEL: func @public(%arg0: i32, %arg1: i32) -> i32
// CHECK-NEXT: %[[R:.*]] = call @helper(%arg1)
// CHECK-NEXT: return %[[R]]
func.func @public(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  %1:2 = call @helper(%0, %b) : (i32, i32) -> (i32, i32)
  return %1#1 : i32
}

// CHECK-LABEL: func private @address_taken(%arg0: i32)
func.func private @address_taken(%a: i32) { return }
func.func @takes_address() -> ((i32) -> ()) {
  %f = constant @address_taken : (i32) -> ()
  return %f : (i32) -> ()
}

// CHECK-LABEL: func @counter(
// CHECK-NOT: arith.addi
// CHECK: cf.cond_br %arg0, ^bb1, ^bb2
func.func @counter(%c: i1, %a: i32) {
  cf.br ^loop(%a : i32)
^loop(%i: i32):
  %next = arith.addi %i, %a : i32
  cf.cond_br %c, ^loop(%next : i32), ^exit
^exit:
  return
}

// CHECK-LABEL: func @carried(
// CHECK-NEXT: %0:2 = scf.for {{.*}} iter_args(%[[SUM:.*]] = %arg1, %[[STEP:.*]] = %arg1)
// CHECK-NEXT: arith.addi %[[SUM]], %[[STEP]]
// CHECK-NEXT: arith.subi %[[STEP]]
// CHECK-NEXT: scf.yield
func.func @carried(%n: index, %a: i32, %end: index) -> i32 {
  %square = arith.muli %a, %a : i32
  %0:3 = scf.for %i = %n to %end step %n iter_args(%idle = %square, %sum = %a, %step = %a) -> (i32, i32, i32) {
    %1 = arith.muli %idle, %sum : i32
    %2 = arith.addi %sum, %step : i32
    %3 = arith.subi %step, %a : i32
    scf.yield %1, %2, %3 : i32, i32, i32
  }
  return %0#1 : i32
}


// CHECK-LABEL: func @until(
// CHECK-NEXT: %0:2 = scf.while (%[[LEFT:.*]] = %arg0, %[[SUM:.*]] = %arg1) : (i32, i32) -> (i32, i32)
// CHECK-NEXT: arith.cmpi
// CHECK-NEXT: scf.condition(%1) %[[LEFT]], %[[SUM]] :
// CHECK-NOT: arith.muli
// CHECK: return %0#1
func.func @until(%n: i32, %a: i32) -> i32 {
  %square = arith.muli %a, %a : i32
  %0:3 = scf.while (%idle = %square, %left = %n, %sum = %a) : (i32, i32, i32) -> (i32, i32, i32) {
    %more = arith.cmpi sgt, %left, %a : i32
    %twice = arith.muli %idle, %left : i32
    scf.condition(%more) %left, %twice, %sum : i32, i32, i32
  } do {
  ^bb0(%left: i32, %idle: i32, %sum: i32):
    %1 = arith.muli %idle, %sum : i32
    %2 = arith.subi %left, %a : i32
    %3 = arith.addi %sum, %left : i32
    scf.yield %1, %2, %3 : i32, i32, i32
  }
  return %0#2 : i32
}

// CHECK-LABEL: func @affine(
// CHECK-NEXT: affine.for {{.*}} iter_args(%[[SUM:[a-z0-9]*]] = %arg0) ->
// CHECK-NEXT: %1 = arith.addi %[[SUM]], %arg0
// CHECK-NEXT: affine.yield %1 :
func.func @affine(%a: i32) -> i32 {
  %0:2 = affine.for %i = 0 to 8 iter_args(%idle = %a, %sum = %a) -> (i32, i32) {
    %1 = arith.muli %idle, %sum : i32
    %2 = arith.addi %sum, %a : i32
    affine.yield %1, %2 : i32, i32
  }
  return %0#1 : i32
}
