// Lowered divisions are right for negative operands. The SPIR-V folds compute them.
// RUN: spv-opt %s --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --inline --canonicalize | FileCheck %s
// RUN: spv-opt %s --convert-index-to-spirv | FileCheck %s --check-prefix=SHADER --implicit-check-not=SRem

// SHADER: spirv.UMod

func.func private @ceildivs(%a: index, %b: index) -> index {
  %0 = index.ceildivs %a, %b
  return %0 : index
}

// CHECK-LABEL: spirv.func @least_ceildivs
// CHECK-NEXT: spirv.Constant -214748364 : i32
func.func @least_ceildivs() -> index {
  %a = index.constant -2147483648
  %b = index.constant 10
  %0 = call @ceildivs(%a, %b) : (index, index) -> index
  return %0 : index
}

func.func private @floordivs(%a: index, %b: index) -> index {
  %0 = index.floordivs %a, %b
  return %0 : index
}

// CHECK-LABEL: spirv.func @least_floordivs
// CHECK-NEXT: spirv.Constant -214748365 : i32
func.func @least_floordivs() -> index {
  %a = index.constant -2147483648
  %b = index.constant 10
  %0 = call @floordivs(%a, %b) : (index, index) -> index
  return %0 : index
}

func.func private @rems(%a: index, %b: index) -> index {
  %0 = index.rems %a, %b
  return %0 : index
}

// CHECK-LABEL: spirv.func @least_rems
// CHECK-NEXT: spirv.Constant -8 : i32
func.func @least_rems() -> index {
  %a = index.constant -2147483648
  %b = index.constant 10
  %0 = call @rems(%a, %b) : (index, index) -> index
  return %0 : index
}
