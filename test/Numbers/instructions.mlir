// What --target tells a driver about floats, and what fastmath flags buy.
// RUN: spv-opt %s --target=vulkan1.1 | FileCheck %s --check-prefixes=CHECK,STRICT,UNTOLD
// RUN: spv-opt %s --target=vulkan1.2 --features=+SignedZeroInfNanPreserve,+DenormPreserve,+RoundingModeRTE,+FMAKHR \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STRICT,TOLD
// RUN: spv-opt %s --target=vulkan1.2 --features=+DenormPreserve --fast-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FAST --implicit-check-not=no_contraction --implicit-check-not=Preserve\"
// RUN: spv-opt %s --target=opencl1.2 | FileCheck %s --check-prefix=OPENCL --implicit-check-not=no_contraction
// RUN: spv-opt %s --target=opencl1.2 --fast-math | not grep ContractionOff

gpu.module @kernels {
  // CHECK-LABEL: spirv.func @arithmetic
  // STRICT: spirv.FMul %{{.+}} {no_contraction} : f32
  // STRICT-NEXT: spirv.FAdd %{{[^{]+}} : f32
  gpu.func @arithmetic(%m: memref<f32>, %x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %square = arith.mulf %x, %x : f32
    %sum = arith.addf %square, %x fastmath<contract> : f32
    memref.store %sum, %m[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @function
  // STRICT-NOT: spirv.GL.Tanh
  // FAST: spirv.GL.Tanh
  // CHECK: spirv.GL.Sin
  // OPENCL: spirv.CL.tanh
  gpu.func @function(%m: memref<f32>, %x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %accurate = math.tanh %x : f32
    %bare = math.sin %accurate fastmath<afn> : f32
    memref.store %bare, %m[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @fused
  // UNTOLD-NOT: Fma
  // TOLD: spirv.KHR.Fma
  // FAST: spirv.GL.Fma
  // OPENCL: spirv.CL.fma
  gpu.func @fused(%m: memref<f32>, %x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %result = math.fma %x, %x, %x : f32
    memref.store %result, %m[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @nan
  // UNTOLD: spirv.BitwiseAnd
  // UNTOLD-NOT: spirv.IsNan
  // TOLD: spirv.IsNan
  gpu.func @nan(%m: memref<i32>, %x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %is_nan = math.isnan %x : f32
    %word = arith.extui %is_nan : i1 to i32
    memref.store %word, %m[] : memref<i32>
    gpu.return
  }
}

// TOLD-DAG: spirv.ExecutionMode @nan "SignedZeroInfNanPreserve", 32
// TOLD-DAG: spirv.ExecutionMode @nan "DenormPreserve", 32
// TOLD-DAG: spirv.ExecutionMode @nan "RoundingModeRTE", 32
// OPENCL: spirv.ExecutionMode @nan "ContractionOff"
