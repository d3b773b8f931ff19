// The size and the stride of a cluster are unsigned, so these are large and not negative.
// RUN: %validate
// RUN: spv-opt %s --gpu-select-kernels --gpu-emulate-collectives | FileCheck %s
// CHECK-COUNT-2: arith.addi {{.*}} : i32
// CHECK-NOT: arith.addi {{.*}} : i32
gpu.module @kernels {
  gpu.func @huge(%x: i32, %out: memref<1xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %all = gpu.subgroup_reduce add %x cluster(size = 2147483648) : (i32) -> i32
    %own = gpu.subgroup_reduce add %all cluster(size = 2, stride = 2147483648) : (i32) -> i32
    %first = arith.constant 0 : index
    memref.store %own, %out[%first] : memref<1xi32>
    gpu.return
  }
}
