// RUN: spv-opt %s --spirv-form-dot-products | FileCheck %s
// RUN: spv-opt %s --spirv-form-saturating-dot-products | FileCheck %s --check-prefix=SATURATING

// CHECK-LABEL: @mixed_signs
// CHECK-NEXT: %0 = spirv.SUDot %arg1, %arg0
// CHECK-NEXT: spirv.IAdd %0, %arg2
// SATURATING: spirv.SUDotAccSat %arg1, %arg0, %arg2
func.func @mixed_signs(%a: vector<4xi8>, %b: vector<4xi8>, %start: i32) -> i32 {
  %x = arith.extui %a : vector<4xi8> to vector<4xi32>
  %y = arith.extsi %b : vector<4xi8> to vector<4xi32>
  %products = arith.muli %x, %y : vector<4xi32>
  %sum = vector.reduction <add>, %products, %start : vector<4xi32> into i32
  return %sum : i32
}

// CHECK-LABEL: @not_bytes
// CHECK: vector.reduction
func.func @not_bytes(%a: vector<4xi16>) -> i32 {
  %x = arith.extsi %a : vector<4xi16> to vector<4xi32>
  %products = arith.muli %x, %x : vector<4xi32>
  %sum = vector.reduction <add>, %products : vector<4xi32> into i32
  return %sum : i32
}
