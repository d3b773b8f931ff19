// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

module attributes {gpu.container_module} {
  // CHECK: gpu.module @selected<#gpu.select_object<1 : i64>> attributes {test.note} {
  gpu.module @selected<#gpu.select_object<1 : i64>> attributes {test.note} {
  }
  gpu.module @kernels {
    // CHECK: gpu.func @kernel(%arg0: f32, %arg1: i32) workgroup(%arg2 : memref<4xf32, #gpu.address_space<workgroup>> {test.align = 4 : i64}) private(
    gpu.func @kernel(%x: f32, %k: i32) workgroup(%w: memref<4xf32, #gpu.address_space<workgroup>> {test.align = 4})
        private(%p: memref<1xf32, #gpu.address_space<private>>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>} {
      // CHECK: %thread_id_x = gpu.thread_id x upper_bound 8
      %0 = gpu.thread_id x upper_bound 8
      %1 = gpu.block_id y
      %2 = gpu.block_dim z
      %3 = gpu.grid_dim x
      %4 = gpu.global_id x
      %5 = gpu.lane_id upper_bound 32
      %6 = gpu.subgroup_id : index
      %7 = gpu.num_subgroups upper_bound 4 : index
      %8 = gpu.subgroup_size : index
      %cluster = gpu.cluster_id x
      %clusters = gpu.cluster_dim y
      gpu.barrier
      // CHECK: gpu.all_reduce add %arg0 uniform {
      %9 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %10 = gpu.all_reduce %x {
      ^bb0(%a: f32, %b: f32):
        gpu.yield %a : f32
      } : (f32) -> f32
      // CHECK: gpu.subgroup_reduce mul %arg1 uniform cluster(size = 4, stride = 2) : (i32) -> i32
      %11 = gpu.subgroup_reduce mul %k uniform cluster(size = 4, stride = 2) : (i32) -> i32
      %12 = gpu.subgroup_reduce xor %k : (i32) -> i32
      // CHECK: %shuffleResult, %valid = gpu.shuffle xor %arg0, %arg1, %arg1 : f32
      %13:2 = gpu.shuffle xor %x, %k, %k : f32
      %14:2 = gpu.rotate %x, 1, 4 : f32
      %15 = gpu.subgroup_broadcast %x, specific_lane %k : f32
      %16 = gpu.subgroup_broadcast %x, first_active_lane : f32
      // CHECK: gpu.printf "%f\0A", %arg0 : f32
      gpu.printf "%f\n", %x : f32
      gpu.printf "done"
      gpu.return
    }

    gpu.func @matrices(%m: memref<16x16xf16>, %i: index, %x: f16) -> f16 {
      %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      %b = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "BOp">
      %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "COp">
      // CHECK: gpu.subgroup_mma_compute %0, %1, %2 {a_transpose} : !gpu.mma_matrix<16x16xf16, "AOp">,
      %d = gpu.subgroup_mma_compute %a, %b, %c {a_transpose} : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
      %e = gpu.subgroup_mma_elementwise negatef %d : (!gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
      %f = gpu.subgroup_mma_insert_thread_local %x, %e[%i] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
      %g = gpu.subgroup_mma_extract_thread_local %f[%i] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
      gpu.subgroup_mma_store_matrix %f, %m[%i, %i] {leadDimension = 16 : index, transpose} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
      gpu.return %g : f16
    }
  }

  func.func @host(%n: index, %x: f32, %k: i32, %w: i64) {
    %t0 = gpu.wait async
    // CHECK: %memref, %asyncToken = gpu.alloc async [%0] (%arg0) : memref<?xf32>
    %a, %t1 = gpu.alloc async [%t0] (%n) : memref<?xf32>
    %b = gpu.alloc host_shared () : memref<4xf32>
    %t2 = gpu.memcpy async [%t1] %a, %b : memref<?xf32>, memref<4xf32>
    gpu.memcpy %a, %b : memref<?xf32>, memref<4xf32>
    // CHECK: gpu.launch_func async [%1] @kernels::@kernel blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0) dynamic_shared_memory_size %arg2 args(%arg1 : f32, %arg2 : i32)
    %t3 = gpu.launch_func async [%t2] @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
        dynamic_shared_memory_size %k args(%x : f32, %k : i32)
    gpu.launch_func <%w : i64> @kernels::@kernel clusters in (%w, %w, %w) blocks in (%w, %w, %w) threads in (%w, %w, %w) : i64
        args(%x : f32, %k : i32) {test.note}
    gpu.wait [%t3]
    gpu.dealloc %a : memref<?xf32>
    %t4 = gpu.dealloc async [%t3] %b : memref<4xf32>
    // CHECK: gpu.launch blocks(%arg4, %arg5, %arg6) in (%arg10 = %arg0, %arg11 = %arg0, %arg12 = %arg0) threads(%arg7, %arg8, %arg9) in (
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
      gpu.terminator
    }
    %t5 = gpu.launch async [%t4] clusters(%cx, %cy, %cz) in (%ux = %n, %uy = %n, %uz = %n)
        blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
        dynamic_shared_memory_size %k module(@m) function(@f) workgroup(%s: memref<4xf32, 3>) private(%p: memref<1xf32, 5>) {
      gpu.terminator
    } {test.note}
    return
  }
}
