// A value of an inner loop, which the outer loop carries too, must leave the inner one as a result.
// RUN: spv-opt %s --lift-cf-to-scf | FileCheck %s

// CHECK: scf.while
// CHECK: } do {
// CHECK: scf.while
// CHECK-NOT: cf.cond_br
func.func @nested(%start: i32, %enters: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.cond_br %enters, ^outer(%start : i32), ^exit(%start : i32)
^inner(%i: i32):
  %repeats = arith.cmpi sgt, %i, %one : i32
  %less = arith.subi %i, %one : i32
  cf.cond_br %repeats, ^inner(%less : i32), ^outer(%less : i32)
^outer(%j: i32):
  %goes_on = arith.cmpi sgt, %j, %zero : i32
  %next = arith.subi %j, %one : i32
  cf.cond_br %goes_on, ^inner(%next : i32), ^exit(%next : i32)
^exit(%result: i32):
  return %result : i32
}
