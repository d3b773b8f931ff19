// Two subgroups each add a product to a tile, whose sizes are no multiples of the grid of lanes.
// RUN: %validate
// RUN: %check --grid=1 --arg=random --arg=random --arg=random
// RUN: spv-opt %s --target=vulkan1.3 --features=+CooperativeMatrixKHR,+VulkanMemoryModel -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.3 %t.spv %}

!A = !gpu.mma_matrix<6x3xf32, "AOp">
!B = !gpu.mma_matrix<3x10xf32, "BOp">
!C = !gpu.mma_matrix<6x10xf32, "COp">
gpu.module @kernels {
  gpu.func @tiles(%a: memref<2x6x4xf32>, %b: memref<10x3xf32>, %c: memref<2x6x12xf32>) kernel attributes {
    known_block_size = array<i32: 32, 2, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 32>
  } {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %two = arith.constant 2.0 : f32
    %tile = gpu.thread_id y
    %x = gpu.subgroup_mma_load_matrix %a[%tile, %c0, %c1] {leadDimension = 4 : index} : memref<2x6x4xf32> -> !A
    %y = gpu.subgroup_mma_load_matrix %b[%c0, %c0] {leadDimension = 3 : index, transpose} : memref<10x3xf32> -> !B
    %z = gpu.subgroup_mma_load_matrix %c[%tile, %c0, %c1] {leadDimension = 12 : index} : memref<2x6x12xf32> -> !C
    %twos = gpu.subgroup_mma_constant_matrix %two : !C
    %sum = gpu.subgroup_mma_compute %x, %y, %z : !A, !B -> !C
    %r = gpu.subgroup_mma_elementwise mulf %sum, %twos : (!C, !C) -> !C
    gpu.barrier
    gpu.subgroup_mma_store_matrix %r, %c[%tile, %c0, %c1] {leadDimension = 12 : index} : !C, memref<2x6x12xf32>
    gpu.return
  }
}
