// RUN: spv-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{integer return type must be signless}}
%0 = arith.constant 1 : ui8

// -----

func.func @narrowing_extension(%a: i32) {
  // expected-error @+1 {{operand type 'i32' and result type 'i8' are cast incompatible}}
  %0 = arith.extsi %a : i32 to i8
  return
}

// -----

func.func @reshaping_cast(%a: vector<2xi32>) {
  // expected-error @+1 {{requires the same shape for all operands and results}}
  %0 = arith.sitofp %a : vector<2xi32> to vector<3xf32>
  return
}

// -----

func.func @condition_of_another_shape(%c: vector<3xi1>, %a: vector<2xi32>) {
  // expected-error @+1 {{condition is signless i1 or has matching shape}}
  %0 = arith.select %c, %a, %a : vector<3xi1>, vector<2xi32>
  return
}
