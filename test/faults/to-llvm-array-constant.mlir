// An array constant converts to the LLVM dialect.
// RUN: spv-opt %s --convert-spirv-to-llvm | FileCheck %s --implicit-check-not=spirv.

// CHECK: llvm.func @primes() -> !llvm.array<3 x i32>
// CHECK: llvm.return

spirv.func @primes() -> !spirv.array<3 x i32> "None" {
  %table = spirv.Constant dense<[2, 3, 5]> : tensor<3xi32> : !spirv.array<3 x i32>
  spirv.ReturnValue %table : !spirv.array<3 x i32>
}
