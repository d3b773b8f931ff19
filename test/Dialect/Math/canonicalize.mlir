// RUN: spv-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @floats
// CHECK-DAG: %[[ROUND:.+]] = arith.constant -3.000000e+00
// CHECK-DAG: %[[EVEN:.+]] = arith.constant -2.000000e+00
// CHECK-DAG: %[[ZERO:.+]] = arith.constant 0.000000e+00
// CHECK: %[[ROOT:.+]] = math.sqrt
// CHECK: return %[[ROUND]], %[[EVEN]], %[[ZERO]], %[[ROOT]]
func.func @floats() -> (f32, f32, f32, f32) {
  %x = arith.constant -2.5 : f32
  %zero = arith.constant 0.0 : f32
  %0 = math.round %x : f32
  %1 = math.roundeven %x : f32
  %2 = math.atan2 %zero, %zero : f32
  %3 = math.sqrt %x : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @integers
// CHECK-DAG: %[[ZEROS:.+]] = arith.constant dense<[6, 0, 6]>
// CHECK-DAG: %[[POWER:.+]] = arith.constant dense<[-13, -1, 0]>
// CHECK: return %[[ZEROS]], %[[POWER]]
func.func @integers() -> (vector<3xi8>, vector<3xi8>) {
  %base = arith.constant dense<[3, -1, 2]> : vector<3xi8>
  %exponent = arith.constant dense<[5, -3, -1]> : vector<3xi8>
  %0 = math.ctlz %base : vector<3xi8>
  %1 = math.ipowi %base, %exponent : vector<3xi8>
  return %0, %1 : vector<3xi8>, vector<3xi8>
}
