// RUN: spv-opt --split-input-file --verify-diagnostics %s

func.func @sizes_disagree(%a: vector<3xi32>, %b: vector<4xi32>, %acc: i32) {
  // expected-error @+1 {{invalid contracting dimension map}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %acc : vector<3xi32>, vector<4xi32> into i32
  return
}

// -----

func.func @no_such_dimension(%v: vector<3xi32>, %acc: i32) {
  // expected-error @+1 {{reduction dimension -1 is out of range}}
  %0 = vector.multi_reduction <add>, %v, %acc [-1] : vector<3xi32> to i32
  return
}

// -----

func.func @mask_of_another_shape(%v: vector<2x3xi32>, %acc: vector<2xi32>, %mask: vector<2xi1>) {
  // expected-error @+1 {{expects a 'vector<2x3xi1>' mask for the maskable operation}}
  %0 = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<2x3xi32> to vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return
}

// -----

func.func @passthru_of_a_reduction(%v: vector<3xi32>, %other: i32, %mask: vector<3xi1>) {
  // expected-error @+1 {{doesn't expect a passthru argument for this maskable operation}}
  %0 = vector.mask %mask, %other { vector.reduction <add>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  return
}

// -----

func.func @lost_tensor(%t: tensor<8xi32>, %i: index, %v: vector<3xi32>, %mask: vector<3xi1>) {
  // expected-error @+1 {{requires a result of the base's type just if that is a tensor}}
  vector.scatter %t[%i] [%v], %mask, %v : tensor<8xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  return
}
