// RUN: spv-opt %s --split-input-file --allow-unregistered-dialect --inline=default-pipeline= | FileCheck %s
// RUN: spv-opt %s --split-input-file --allow-unregistered-dialect --inline | FileCheck %s --check-prefix=SIMPLIFIED
// RUN: spv-opt %s --split-input-file --allow-unregistered-dialect --inline='default-pipeline= op-pipelines=func.func(canonicalize)' | FileCheck %s --check-prefix=SIMPLIFIED
// RUN: spv-opt %s --split-input-file --allow-unregistered-dialect --inline=inlining-threshold=0 | FileCheck %s --check-prefix=NEVER
// RUN: spv-opt %s --split-input-file --allow-unregistered-dialect --inline=default-pipeline= --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOC
// RUN: not spv-opt %s --split-input-file --allow-unregistered-dialect --pass-pipeline='builtin.module(func.func(inline))' 2>&1 | FileCheck %s --check-prefix=ANCHOR

// ANCHOR: was scheduled to run under the inliner, but does not define a symbol table

// CHECK-NOT: @double
// CHECK-LABEL: func @chain()
// CHECK-NEXT: %[[C:.*]] = arith.constant 3
// CHECK-NEXT: %[[A:.*]] = arith.addi %[[C]], %[[C]]
// CHECK-NEXT: %[[B:.*]] = arith.addi %[[A]], %[[A]]
// CHECK-NEXT: return %[[B]]
// SIMPLIFIED-LABEL: func @chain()
// SIMPLIFIED-NEXT: arith.constant 12
// NEVER: call @quadruple
// LOC: arith.addi {{.*}} loc(callsite(callsite("add" at "first") at "outer"))
func.func private @double(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32 loc("add")
  return %0 : i32
}
func.func private @quadruple(%x: i32) -> i32 {
  %0 = call @double(%x) : (i32) -> i32 loc("first")
  %1 = call @double(%0) : (i32) -> i32
  return %1 : i32
}
func.func @chain() -> i32 {
  %c = arith.constant 3 : i32
  %0 = call @quadruple(%c) : (i32) -> i32 loc("outer")
  return %0 : i32
}

// -----

// CHECK-LABEL: func @branches(
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK: cf.br ^bb3(%arg1 : i32)
// CHECK: cf.br ^bb3(%arg2 : i32)
// CHECK: ^bb3(%[[FIRST:.*]]: i32):
// CHECK: cf.br ^bb6(%[[FIRST]] : i32)
// CHECK: ^bb6(%[[SECOND:.*]]: i32):
// CHECK-NEXT: return %[[SECOND]]
func.func private @choose(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  return %a : i32
^b:
  return %b : i32
}
func.func @branches(%c: i1, %a: i32, %b: i32) -> i32 {
  %0 = call @choose(%c, %a, %b) : (i1, i32, i32) -> i32
  %1 = call @choose(%c, %0, %a) : (i1, i32, i32) -> i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func @refused(
// CHECK-NEXT: call @declared
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @plain() {no_inline}
// CHECK-NEXT: call @unknown_op
// CHECK-NEXT: call @recursive
func.func @refused() {
  call @declared() : () -> ()
  call @marked() : () -> ()
  call @plain() {no_inline} : () -> ()
  call @unknown_op() : () -> ()
  call @recursive() : () -> ()
  return
}
func.func private @declared()
func.func @marked() attributes {no_inline} { return }
func.func @plain() { return }
func.func @unknown_op() {
  "other.op"() : () -> ()
  return
}
func.func @recursive() {
  call @recursive() : () -> ()
  return
}

// -----

// CHECK-LABEL: func @cycle_a(
// CHECK-NEXT: call @cycle_
// CHECK-NEXT: return
func.func @cycle_a() {
  call @cycle_b() : () -> ()
  return
}
func.func @cycle_b() {
  call @cycle_c() : () -> ()
  return
}
func.func @cycle_c() {
  call @cycle_a() : () -> ()
  return
}
