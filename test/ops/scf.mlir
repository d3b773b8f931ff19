// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @loops(%n: index, %k: i32, %x: f32, %c: i1) {
  // CHECK: %0 = scf.for %arg4 = %arg0 to %arg0 step %arg0 iter_args(%arg5 = %arg2) -> (f32) {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    scf.yield %a : f32
  }
  // CHECK: scf.for unsigned %arg4 = %arg1 to %arg1 step %arg1  : i32 {
  scf.for unsigned %i = %k to %k step %k : i32 {
  } {test.note}
  // CHECK: %1 = scf.while (%arg4 = %arg2) : (f32) -> i32 {
  %1 = scf.while (%a = %x) : (f32) -> i32 {
    // CHECK: scf.condition(%arg3) %arg1 : i32
    scf.condition(%c) %k : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %x : f32
  } attributes {test.note}
  // CHECK: %2 = scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg2) -> f32 {
  %2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // CHECK: scf.reduce(%arg2 : f32) {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  return
}

func.func @choices(%n: index, %x: f32, %c: i1) {
  // CHECK: %0 = scf.if %arg2 -> (f32) {
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  scf.if %c {
  }
  // CHECK: %1 = scf.index_switch %arg0 -> f32
  // CHECK-NEXT: case 3 {
  %1 = scf.index_switch %n -> f32
  case 3 {
    scf.yield %x : f32
  }
  default {
    scf.yield %0 : f32
  }
  scf.index_switch %n {test.note}
  case -1 {
    scf.yield
  }
  default {
  }
  // CHECK: %2 = scf.execute_region -> f32 no_inline {
  %2 = scf.execute_region -> f32 no_inline {
    scf.yield %x : f32
  }
  return
}
