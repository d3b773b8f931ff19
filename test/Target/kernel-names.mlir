// A kernel's name may hold the brackets and the commas of a pipeline's text.
// RUN: spv-opt %s --target=vulkan1.1 --block=1 --kernel='a}, b{' | FileCheck %s --implicit-check-not=@other
// RUN: spv-run %s --device=cpu --grid=1 --block=1 --kernel='a}, b{' --arg=zeros | FileCheck %s --check-prefix=RESULT
// CHECK: spirv.EntryPoint "GLCompute" @"a}, b{"
// RESULT: 7
gpu.module @kernels {
  gpu.func @"a}, b{"(%out: memref<1xi32>) kernel {
    %first = arith.constant 0 : index
    %seven = arith.constant 7 : i32
    memref.store %seven, %out[%first] : memref<1xi32>
    gpu.return
  }
  gpu.func @other() kernel {
    gpu.return
  }
}
