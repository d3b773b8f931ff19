// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @mem(%arg0: index, %arg1: memref<64xi8>, %arg2: memref<2x?xf32>, %arg3: memref<2xi32>, %arg4: memref<4xf32>, %arg5: f32, %arg6: memref<*xf32>, %arg7: i32) {
  // CHECK: %view = memref.view %arg1[%arg0][%arg0] : memref<64xi8> to memref<?x2xf32>
  %view = memref.view %arg1[%arg0][%arg0] : memref<64xi8> to memref<?x2xf32>
  // CHECK: %transpose = memref.transpose %arg2 (d0, d1) -> (d1, d0) : memref<2x?xf32> to memref<?x2xf32, strided<[1, ?]>>
  %transpose = memref.transpose %arg2 (d0, d1) -> (d1, d0) : memref<2x?xf32> to memref<?x2xf32, strided<[1, ?]>>
  // CHECK: %reshape = memref.reshape %arg2(%arg3) : (memref<2x?xf32>, memref<2xi32>) -> memref<?x?xf32>
  %reshape = memref.reshape %arg2(%arg3) : (memref<2x?xf32>, memref<2xi32>) -> memref<?x?xf32>
  // CHECK: %0 = memref.realloc %arg4(%arg0) {alignment = 8 : i64} : memref<4xf32> to memref<?xf32>
  %0 = memref.realloc %arg4(%arg0) {alignment = 8 : i64} : memref<4xf32> to memref<?xf32>
  // CHECK: %1:2 = memref.distinct_objects %arg4, %arg2 : memref<4xf32>, memref<2x?xf32>
  %1:2 = memref.distinct_objects %arg4, %arg2 : memref<4xf32>, memref<2x?xf32>
  // CHECK: %2 = memref.alloca_scope -> (f32) {
  %2 = memref.alloca_scope  -> (f32) {
    // CHECK: memref.alloca_scope.return %arg5 : f32
    memref.alloca_scope.return %arg5 : f32
  }
  // CHECK: memref.alloca_scope {
  memref.alloca_scope  {
  }
  // CHECK: gpu.host_register %arg6 : memref<*xf32>
  gpu.host_register %arg6 : memref<*xf32>
  // CHECK: gpu.host_unregister %arg6 : memref<*xf32>
  gpu.host_unregister %arg6 : memref<*xf32>
  // CHECK: gpu.memset %arg4, %arg5 : memref<4xf32>, f32
  gpu.memset  %arg4, %arg5 : memref<4xf32>, f32
  // CHECK: %3 = gpu.memset async %arg4, %arg5 : memref<4xf32>, f32
  %3 = gpu.memset async %arg4, %arg5 : memref<4xf32>, f32
  // CHECK: gpu.set_default_device %arg7
  gpu.set_default_device %arg7
  gpu.launch blocks(%arg8, %arg9, %arg10) in (%arg14 = %arg0, %arg15 = %arg0, %arg16 = %arg0) threads(%arg11, %arg12, %arg13) in (%arg17 = %arg0, %arg18 = %arg0, %arg19 = %arg0) {
    // CHECK: %4 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %4 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    // CHECK: %cluster_block_id_x = gpu.cluster_block_id x
    %cluster_block_id_x = gpu.cluster_block_id  x
    // CHECK: %cluster_dim_blocks_y = gpu.cluster_dim_blocks y
    %cluster_dim_blocks_y = gpu.cluster_dim_blocks  y
    gpu.terminator
  }
  return
}
