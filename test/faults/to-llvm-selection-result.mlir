// A selection that yields a value converts to the LLVM dialect.
// RUN: spv-opt %s --convert-spirv-to-llvm | FileCheck %s --implicit-check-not=spirv.

// CHECK: llvm.func @negate_if
// CHECK: llvm.fneg
// CHECK: llvm.return %{{.+}} : f32

spirv.func @negate_if(%flip: i1, %x: f32) -> f32 "None" {
  %r = spirv.mlir.selection -> f32 {
    spirv.BranchConditional %flip, ^negate, ^done(%x : f32)
  ^negate:
    %n = spirv.FNegate %x : f32
    spirv.Branch ^done(%n : f32)
  ^done(%v: f32):
    spirv.mlir.merge %v : f32
  }
  spirv.ReturnValue %r : f32
}
