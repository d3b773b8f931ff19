// Most uses are judged without a dominator tree. These need one.
// RUN: spv-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// A block that two others join in sees what their common dominator defines, though that is not the entry.
// CHECK-LABEL: @joined
// CHECK: return %c1_i32
func.func @joined(%c: i1) -> i32 {
  cf.br ^fork
^fork:
  %0 = arith.constant 1 : i32
  cf.cond_br %c, ^side, ^join
^side:
  cf.br ^join
^join:
  return %0 : i32
}

// -----

func.func @from_one_side(%c: i1) -> i32 {
  cf.cond_br %c, ^side, ^join
^side:
  // expected-note@+1 {{operand defined here}}
  %0 = arith.constant 1 : i32
  cf.br ^join
^join:
  // expected-error@+1 {{operand #0 does not dominate this use}}
  return %0 : i32
}

// -----

func.func @from_a_sibling(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  // expected-note@+1 {{operand defined here}}
  %0 = arith.constant 1 : i32
  return %0 : i32
^right:
  // expected-error@+1 {{operand #0 does not dominate this use}}
  return %0 : i32
}
