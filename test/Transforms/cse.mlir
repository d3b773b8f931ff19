// RUN: spv-opt %s --allow-unregistered-dialect --cse | FileCheck %s

// CHECK-LABEL: func @equal(
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %arg0, %arg1 :
// CHECK-NEXT: %[[FLAGGED:.*]] = arith.addi %arg0, %arg1 overflow<nsw>
// CHECK-NEXT: %[[AB:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT: %[[BA:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[FLAGGED]], %[[AB]], %[[BA]]
func.func @equal(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.addi %a, %b overflow<nsw> : i32
  %3 = arith.subi %a, %b : i32
  %4 = arith.subi %b, %a : i32
  %dead = arith.muli %a, %b : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: func @dominance(
// CHECK-NEXT: %[[TOP:.*]] = arith.addi
// CHECK: ^bb1:
// CHECK-NEXT: arith.muli %[[TOP]]
// CHECK: ^bb2:
// CHECK-NEXT: arith.muli %[[TOP]]
func.func @dominance(%c: i1, %a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.addi %a, %a : i32
  %2 = arith.muli %1, %a : i32
  return %2 : i32
^right:
  %3 = arith.muli %0, %a : i32
  return %3 : i32
}

// An unknown op may be isolated.
// CHECK-LABEL: func @unknown_region(
// CHECK-COUNT-2: arith.constant 1
func.func @unknown_region() -> i32 {
  %0 = arith.constant 1 : i32
  "other.region"() ({
    %1 = arith.constant 1 : i32
    "other.end"(%1) : (i32) -> ()
  }) : () -> ()
  return %0 : i32
}

// CHECK-LABEL: func @reads(
// CHECK-NEXT: %[[BEFORE:.*]] = memref.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store %[[BEFORE]]
// CHECK-NEXT: }
// CHECK-NEXT: %[[AFTER:.*]] = memref.load
// CHECK-NEXT: return %[[BEFORE]], %[[AFTER]], %[[AFTER]]
func.func @reads(%c: i1, %m: memref<f32>, %n: memref<f32>) -> (f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  scf.if %c {
    memref.store %1, %n[] : memref<f32>
  }
  %2 = memref.load %m[] : memref<f32>
  %3 = memref.load %m[] : memref<f32>
  return %0, %2, %3 : f32, f32, f32
}

// CHECK-LABEL: func @allocations(
// CHECK-COUNT-2: memref.alloc
func.func @allocations() -> (memref<f32>, memref<f32>) {
  %0 = memref.alloc() : memref<f32>
  %1 = memref.alloc() : memref<f32>
  return %0, %1 : memref<f32>, memref<f32>
}

// CHECK-LABEL: func @regions(
// CHECK: return %0, %0, %1
func.func @regions(%c: i1, %a: i32, %b: i32) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  %1 = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  %2 = scf.if %c -> i32 { scf.yield %b : i32 } else { scf.yield %a : i32 }
  return %0, %1, %2 : i32, i32, i32
}
