// RUN: spv-opt %s --split-input-file --verify-diagnostics

func.func @row_of_another_size(%row: vector<3xf32>, %m: vector<2x4xf32>) {
  // expected-error @+1 {{expected the source operand to have type 'vector<4xf32>'}}
  %v = vector.insert %row, %m[0] : vector<3xf32> into vector<2x4xf32>
  return
}

// -----

func.func @too_many_results(%v: vector<100000x100000xf32>) {
  // expected-error @+1 {{has more than 1048576 elements}}
  vector.to_elements %v : vector<100000x100000xf32>
  return
}

// -----

func.func @dimension_twice(%m: memref<4x4xf32>, %i: index, %pad: f32) {
  // expected-error @+1 {{found one dim used more than once}}
  %v = vector.transfer_read %m[%i, %i], %pad {permutation_map = affine_map<(a, b) -> (a, a)>} : memref<4x4xf32>, vector<2x2xf32>
  return
}
