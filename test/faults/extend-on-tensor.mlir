// Arithmetic on tensors that were not bufferized first is refused with a located error, not a
// crash. Users need the error here.
// RUN: not spv-opt %s --convert-arith-to-spirv 2>&1 | FileCheck %s

// CHECK: .mlir:{{[0-9]+}}:{{[0-9]+}}: error:

func.func @widen_samples(%samples: tensor<2x3xi16>) -> tensor<2x3xi32> {
  %r = arith.extsi %samples : tensor<2x3xi16> to tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}
