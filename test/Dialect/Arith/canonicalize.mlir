// RUN: spv-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0, %arg1, %arg0, %arg2, %arg0
func.func @identities(%a: i32, %b: i32, %x: f32) -> (i32, i32, i32, f32, i32) {
  %sum = arith.addi %a, %b : i32
  %0 = arith.subi %sum, %b : i32
  %mixed = arith.xori %a, %b : i32
  %1 = arith.xori %a, %mixed : i32
  %wide = arith.extsi %a : i32 to i64
  %2 = arith.trunci %wide : i64 to i32
  %zero = arith.constant -0.0 : f32
  %3 = arith.addf %x, %zero : f32
  %same = arith.cmpi ne, %a, %b : i32
  %4 = arith.select %same, %a, %b : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, f32, i32
}

// CHECK-LABEL: @corner_values
// CHECK-DAG: %[[REM:.+]] = arith.constant dense<[-8, 7]>
// CHECK-DAG: %[[CEIL:.+]] = arith.constant dense<-12>
// CHECK-DAG: %[[FLOOR:.+]] = arith.constant dense<-13>
// CHECK-DAG: %[[HIGH:.+]] = arith.constant dense<[5, 122]>
// CHECK: return %[[REM]], %[[CEIL]], %[[FLOOR]], %[[HIGH]]
func.func @corner_values() -> (vector<2xi8>, vector<2xi8>, vector<2xi8>, vector<2xi8>) {
  %a = arith.constant dense<[-128, 127]> : vector<2xi8>
  %b = arith.constant dense<[10, -10]> : vector<2xi8>
  %0 = arith.remsi %a, %b : vector<2xi8>
  %1 = arith.ceildivsi %a, %b : vector<2xi8>
  %2 = arith.floordivsi %a, %b : vector<2xi8>
  %low, %high = arith.mului_extended %a, %b : vector<2xi8>
  return %0, %1, %2, %high : vector<2xi8>, vector<2xi8>, vector<2xi8>, vector<2xi8>
}

// CHECK-LABEL: @undefined_stays
// CHECK: arith.divsi
// CHECK: arith.shli
// CHECK: arith.fptoui
func.func @undefined_stays() -> (i8, i8, i8) {
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %large = arith.constant 256.0 : f32
  %0 = arith.divsi %least, %minus_one : i8
  %1 = arith.shli %least, %minus_one : i8
  %2 = arith.fptoui %large : f32 to i8
  return %0, %1, %2 : i8, i8, i8
}

// 2^60 + 2^36 + 1 lies just above a tie, which a detour through f64 would hide.
// CHECK-LABEL: @rounds_once
// CHECK: arith.constant 1.15292164E+18
func.func @rounds_once() -> f32 {
  %n = arith.constant 0x1000001000000001 : i64
  %0 = arith.sitofp %n : i64 to f32
  return %0 : f32
}

// The merged constant wraps, so the promise not to wrap goes.
// CHECK-LABEL: @merged_offsets
// CHECK: arith.addi %arg0, %c-56_i8 : i8
func.func @merged_offsets(%a: i8) -> i8 {
  %c = arith.constant 100 : i8
  %0 = arith.addi %a, %c overflow<nsw> : i8
  %1 = arith.addi %0, %c overflow<nsw> : i8
  return %1 : i8
}

// CHECK-LABEL: @lossy_round_trip_stays
// CHECK-COUNT-2: arith.index_cast
func.func @lossy_round_trip_stays(%a: index) -> index {
  %0 = arith.index_cast %a : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}

// CHECK-LABEL: @comparisons
// CHECK: arith.cmpi sle, %arg0, %c4_i16
// CHECK: arith.cmpi uge, %arg0, %arg1
func.func @comparisons(%a: i16, %b: i16) -> (i1, i1) {
  %bound = arith.constant 4.5 : f32
  %x = arith.sitofp %a : i16 to f32
  %0 = arith.cmpf olt, %x, %bound : f32
  %true = arith.constant true
  %less = arith.cmpi ult, %a, %b : i16
  %1 = arith.xori %less, %true : i1
  return %0, %1 : i1, i1
}

// CHECK-LABEL: @poison
// CHECK-NEXT: %[[P:.+]] = ub.poison
// CHECK-NEXT: return %[[P]], %arg0
func.func @poison(%a: i32, %c: i1) -> (i32, i32) {
  %p = ub.poison : i32
  %0 = arith.muli %a, %p : i32
  %1 = arith.select %c, %p, %a : i32
  return %0, %1 : i32, i32
}
