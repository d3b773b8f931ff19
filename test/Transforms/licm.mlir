// RUN: spv-opt %s --loop-invariant-code-motion | FileCheck %s
// RUN: spv-opt %s --loop-invariant-code-motion=loads | FileCheck %s --check-prefixes=LOADS

// CHECK-LABEL: func @out_of_two_loops
// CHECK: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.store
func.func @out_of_two_loops(%m: memref<?xindex>, %a: index, %n: index) {
  scf.for %i = %a to %n step %a {
    scf.for %j = %a to %n step %a {
      %square = arith.muli %a, %a : index
      %at = arith.addi %square, %i : index
      %v = memref.load %m[%a] : memref<?xindex>
      memref.store %v, %m[%at] : memref<?xindex>
    }
  }
  return
}

// The loop may have no trip, so only what cannot trap leaves it.
// CHECK-LABEL: func @divisions
// CHECK: arith.divui %arg0, %c-1_i32
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divsi %arg0, %c-1_i32
// CHECK-NEXT: arith.divui %arg0, %arg0
// CHECK-NEXT: arith.remsi %arg0, %arg0
// CHECK-NEXT: index.divs
func.func @divisions(%x: i32, %a: index) {
  %minus = arith.constant -1 : i32
  scf.for %i = %a to %a step %a {
    %0 = arith.divsi %x, %minus : i32
    %1 = arith.divui %x, %minus : i32
    %2 = arith.divui %x, %x : i32
    %3 = arith.remsi %x, %x : i32
    %4 = index.divs %a, %a
  }
  return
}

// A store to a view of the allocation cannot change the argument, but one to another argument can.
// LOADS-LABEL: func @loads
// LOADS: memref.load %arg0
// LOADS-NEXT: scf.for
// LOADS-NEXT: memref.load %alloca
// LOADS: scf.for
// LOADS-NEXT: memref.load %arg0
// LOADS: scf.for
// LOADS-NEXT: memref.load %arg0
func.func @loads(%a: memref<4xi32>, %b: memref<4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %own = memref.alloca() : memref<4xi32>
  %view = memref.cast %own : memref<4xi32> to memref<?xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    %0 = memref.load %own[%c0] : memref<4xi32>
    %1 = memref.load %a[%c0] : memref<4xi32>
    memref.store %1, %view[%i] : memref<?xi32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %0 = memref.load %a[%c0] : memref<4xi32>
    memref.store %0, %b[%i] : memref<4xi32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %a[%n] : memref<4xi32>
  }
  return
}
