// An index constant that does not fit the 32-bit index is refused, not truncated, and the message
// mentions the width so that the user can act on it.
// RUN: not spv-opt %s --convert-arith-to-spirv 2>&1 | FileCheck %s

// CHECK: {{(error|note): .*(32|64)}}

func.func @past_four_gigabytes(%offset: index) -> index {
  %base = arith.constant 5000000000 : index
  %r = arith.addi %offset, %base : index
  return %r : index
}
