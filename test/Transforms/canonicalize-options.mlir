// RUN: spv-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s --check-prefixes=CHECK,PATTERNS,NORMAL
// RUN: spv-opt %s --allow-unregistered-dialect --canonicalize='top-down=false enable-patterns=arith.addi' | FileCheck %s --check-prefixes=CHECK,PATTERNS,NORMAL
// RUN: spv-opt %s --allow-unregistered-dialect --canonicalize='disable-patterns=arith' | FileCheck %s --check-prefixes=CHECK,FOLDS
// RUN: spv-opt %s --allow-unregistered-dialect --canonicalize='region-simplify=disabled' | FileCheck %s --check-prefix=DISABLED
// RUN: spv-opt %s --allow-unregistered-dialect --canonicalize='region-simplify=aggressive' | FileCheck %s --check-prefix=AGGRESSIVE
// RUN: not spv-opt %s --allow-unregistered-dialect --canonicalize='max-iterations=1 test-convergence' 2>&1 | FileCheck %s --check-prefix=ROUNDS

// ROUNDS: error: canonicalization did not converge in 1 iterations

// CHECK-LABEL: func @sums(
// PATTERNS-NEXT: arith.constant 2
// FOLDS-NEXT: arith.constant 1
func.func @sums(%a: i32) -> i32 {
  %one = arith.constant 1 : i32
  %0 = arith.addi %a, %one : i32
  %1 = arith.addi %0, %one : i32
  return %1 : i32
}

// CHECK-LABEL: func @blocks(
// NORMAL-COUNT-2: other.use
// CHECK-NOT: other.unreachable
// DISABLED: other.unreachable
// AGGRESSIVE-LABEL: func @blocks(
// AGGRESSIVE-NEXT: %[[CHOSEN:.*]] = arith.select %arg0, %arg1, %arg2
// AGGRESSIVE-NEXT: "other.use"(%[[CHOSEN]])
// AGGRESSIVE-NEXT: return
func.func @blocks(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  "other.use"(%a) : (i32) -> ()
  return
^right:
  "other.use"(%b) : (i32) -> ()
  return
^nowhere:
  "other.unreachable"() : () -> ()
  return
}

// AGGRESSIVE-LABEL: func @same_argument(
// AGGRESSIVE: ^bb2:
// AGGRESSIVE-NEXT: return %arg1
func.func @same_argument(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^side, ^end(%a : i32)
^side:
  "other.effect"() : () -> ()
  cf.br ^end(%a : i32)
^end(%x: i32):
  return %x : i32
}
