// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops() {
  // CHECK: = ub.poison : vector<2xi32>
  ub.poison : vector<2xi32>
  // CHECK: ub.unreachable
  ub.unreachable
}
