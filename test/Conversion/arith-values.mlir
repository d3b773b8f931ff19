// Lowered ops give the right values without Int8, Int16 and Float16. The SPIR-V folds compute them.
// RUN: spv-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --inline --canonicalize | FileCheck %s

// 100 + 100 is -56 as a signed byte, and 200 as an unsigned one.
func.func private @bytes(%a: i8, %b: i8) -> i32 {
  %sum = arith.addi %a, %a : i8
  %signed = arith.divsi %sum, %b : i8
  %negative = arith.subi %signed, %b : i8
  %unsigned = arith.divui %negative, %b : i8
  %wide = arith.extui %unsigned : i8 to i32
  return %wide : i32
}

// -56 / 7 - 7 = -15, which is 241; and 241 / 7 = 34.
// CHECK-LABEL: spirv.func @divisions
// CHECK-NEXT: spirv.Constant 34 : i32
func.func @divisions() -> i32 {
  %a = arith.constant 100 : i8
  %b = arith.constant 7 : i8
  %0 = call @bytes(%a, %b) : (i8, i8) -> i32
  return %0 : i32
}

func.func private @through_bool(%n: index) -> index {
  %bit = arith.index_cast %n : index to i1
  %0 = arith.index_cast %bit : i1 to index
  return %0 : index
}

// CHECK-LABEL: spirv.func @even
// CHECK-NEXT: spirv.Constant 0 : i32
func.func @even() -> index {
  %n = arith.constant 2 : index
  %0 = call @through_bool(%n) : (index) -> index
  return %0 : index
}

// CHECK-LABEL: spirv.func @odd
// CHECK-NEXT: spirv.Constant -1 : i32
func.func @odd() -> index {
  %n = arith.constant 3 : index
  %0 = call @through_bool(%n) : (index) -> index
  return %0 : index
}
