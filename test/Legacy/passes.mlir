// Old names of passes, options and anchors.
// RUN: spv-opt %s -legalize-std-for-spirv -convert-std-to-spirv=emulate-non-32-bit-scalar-types | FileCheck %s
// RUN: spv-opt %s -pass-pipeline='func(fold-memref-subview-ops),convert-std-to-spirv' | FileCheck %s
// RUN: not spv-opt %s -convert-linalg-to-spirv 2>&1 | FileCheck %s --check-prefix=REMOVED
// RUN: spv-opt %s --mlir-syntax=22 | not spv-opt -legalize-std-for-spirv 2>&1 | FileCheck %s --check-prefix=MODERN

// CHECK: spv.func @f(%arg0: !spv.ptr<!spv.struct<!spv.array<8 x f32, stride=4> [0]>, StorageBuffer>, %arg1: i32) -> f32
// CHECK: spv.IMul
// CHECK: spv.Load "StorageBuffer"
// CHECK: spv.FAdd
// CHECK: spv.GLSL.Sqrt
// CHECK: spv.ReturnValue
// REMOVED: 'convert-linalg-to-spirv' has no modern form
// MODERN: unknown flag '--legalize-std-for-spirv'
module attributes {spv.target_env = #spv.target_env<#spv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, {}>} {
func @f(%buffer: memref<8xf32>, %i: index) -> f32 {
  %x = load %buffer[%i] : memref<8xf32>
  %sum = addf %x, %x : f32
  %root = sqrt %sum : f32
  return %root : f32
}
}
