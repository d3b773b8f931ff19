// RUN: split-file %s %t
// RUN: spv-opt %t/two.mlir --gpu-select-kernels='block=8,2' | FileCheck %s --implicit-check-not=@host
// RUN: spv-opt %t/two.mlir --gpu-select-kernels='block=4 kernel=b::k target=opencl2.2' | FileCheck %s --check-prefix=ONE
// RUN: not spv-opt %t/two.mlir --gpu-select-kernels 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not spv-opt %t/two.mlir --gpu-select-kernels='kernel=z' 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not spv-opt %t/sized.mlir --gpu-select-kernels='block=4' 2>&1 | FileCheck %s --check-prefix=CLASH
// RUN: not spv-opt %t/sized.mlir --target=vulkan1.1 --features=+Int46 2>&1 | FileCheck %s --check-prefix=FEATURE

// CHECK: spv_opt.target = "vulkan1.1"
// CHECK: gpu.func @k() kernel {{.*}}workgroup_size = [8, 2, 1]
// CHECK: gpu.func @b() kernel {{.*}}workgroup_size = [8, 2, 1]
// ONE: spv_opt.target = "opencl2.2"
// ONE-NEXT: gpu.module @b
// SIZE: error: 'gpu.func' op has no block size
// NAME: error: there is no kernel 'z'; the kernels are a::k, b::k
// CLASH: has the block size [2, 1, 1] from known_block_size, but [4, 1, 1] from --block
// FEATURE: unknown feature 'Int46'

//--- two.mlir
func.func private @host()
gpu.module @a {
  gpu.func @k() kernel { gpu.return }
}
gpu.module @b {
  gpu.func @k() kernel { gpu.return }
}

//--- sized.mlir
gpu.module @a {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 2, 1, 1>} { gpu.return }
}
