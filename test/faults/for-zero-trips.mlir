// A loop that runs no iteration returns its initial value, so the result must be defined on the
// path that skips the body.
// RUN: spv-opt %s --convert-scf-to-spirv | FileCheck %s

// Accepted: a result written before the exit test, a value-yielding loop, or a write in the merge block.
// CHECK: {{(spirv\.Store|Variable init|mlir\.loop ->)(.|[[:space:]])*spirv\.BranchConditional|spirv\.Store.*[[:space:]]+spirv\.mlir\.merge}}

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @double_n_times(%n: index, %seed: i32) -> i32 {
    %first = arith.constant 0 : index
    %step = arith.constant 1 : index
    %r = scf.for %k = %first to %n step %step iter_args(%v = %seed) -> i32 {
      %twice = arith.addi %v, %v : i32
      scf.yield %twice : i32
    }
    return %r : i32
  }
}
