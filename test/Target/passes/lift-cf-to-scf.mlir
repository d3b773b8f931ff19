// RUN: spv-opt %s --lift-cf-to-scf --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s --implicit-check-not=cf.br --implicit-check-not=cf.cond_br

// CHECK-LABEL: @diamond
// CHECK-SAME: (%[[C:.*]]: i1, %[[A:.*]]: i32, %[[B:.*]]: i32)
// CHECK: %[[R:.*]] = scf.if %[[C]]
// CHECK-NEXT: scf.yield %[[A]]
// CHECK: scf.yield %[[B]]
// CHECK: return %[[R]]
func.func @diamond(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^join(%a : i32), ^join(%b : i32)
^join(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @loop
// CHECK: scf.while
// CHECK: %[[MORE:.*]] = arith.cmpi slt
// CHECK: scf.condition(%[[MORE]])
func.func @loop(%start: i32, %end: i32) -> i32 {
  cf.br ^head(%start : i32)
^head(%x: i32):
  %twice = arith.addi %x, %x : i32
  %more = arith.cmpi slt, %twice, %end : i32
  cf.cond_br %more, ^head(%twice : i32), ^exit
^exit:
  return %twice : i32
}

// -----

func.func @unknown_branch() {
  // expected-error @below {{is no branch that can be made structured}}
  "other.jump"()[^next] : () -> ()
^next:
  return
}
