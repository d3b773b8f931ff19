// RUN: spv-opt %s --sccp | FileCheck %s

// A value that only ever carries itself around a loop stays the constant that it starts as.
// CHECK-LABEL: func @around_a_loop
// CHECK-DAG: %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK: return %[[FOUR]], %{{[0-9]+}}#1
func.func @around_a_loop(%n: index, %p: i1) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%same = %four, %sum = %four) -> (i32, i32) {
    %small = arith.cmpi slt, %same, %one : i32
    %next = scf.if %small -> i32 {
      scf.yield %one : i32
    } else {
      %m = arith.muli %same, %one : i32
      scf.yield %m : i32
    }
    %s = arith.addi %sum, %next : i32
    scf.yield %next, %s : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: func @through_switches
// CHECK: %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK: return %[[SEVEN]]
func.func @through_switches(%x: i32) -> i32 {
  %minus = arith.constant -1 : i32
  %two = arith.constant 2 : index
  %v = scf.index_switch %two -> i32
  case 5 { scf.yield %x : i32 }
  case 2 { %seven = arith.constant 7 : i32
           scf.yield %seven : i32 }
  default { scf.yield %x : i32 }
  cf.switch %minus : i32, [default: ^end(%x : i32), 1: ^end(%x : i32), -1: ^end(%v : i32)]
^end(%r: i32):
  return %r : i32
}

// All calls of a private function are known, and those of a public one are not.
// CHECK-LABEL: func private @hidden
// CHECK: return %c6_i32
// CHECK-LABEL: func @visible
// CHECK: arith.addi %arg0, %arg0
// CHECK-LABEL: func private @taken
// CHECK: return %arg0
// CHECK-LABEL: func @caller
// CHECK: return %c6_i32, %{{[0-9]+}}, %{{[0-9]+}}
func.func private @hidden(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func @visible(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func private @taken(%x: i32) -> i32 {
  return %x : i32
}
func.func @caller() -> (i32, i32, i32, (i32) -> i32) {
  %three = arith.constant 3 : i32
  %f = func.constant @taken : (i32) -> i32
  %0 = call @hidden(%three) : (i32) -> i32
  %1 = call @visible(%three) : (i32) -> i32
  %2 = call @taken(%three) : (i32) -> i32
  return %0, %1, %2, %f : i32, i32, i32, (i32) -> i32
}
