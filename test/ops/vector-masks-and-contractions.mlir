// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @vec(%arg0: vector<2x3xf32>, %arg1: vector<3x4xf32>, %arg2: vector<2x4xf32>, %arg3: vector<2xf32>, %arg4: vector<4xf32>, %arg5: f32, %arg6: index, %arg7: memref<?x?xf32>, %arg8: tensor<8x8xf32>, %arg9: vector<4xi32>, %arg10: memref<2x4xf32>) {
  // CHECK: vector.contract {indexing_maps = [{{.*}}], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  %0 = vector.contract {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  // CHECK: %1 = vector.multi_reduction <add>, %arg2, %arg3 [1] : vector<2x4xf32> to vector<2xf32>
  %1 = vector.multi_reduction <add>, %arg2, %arg3 [1] : vector<2x4xf32> to vector<2xf32>
  // CHECK: %2 = vector.outerproduct %arg3, %arg4 : vector<2xf32>, vector<4xf32>
  %2 = vector.outerproduct %arg3, %arg4 : vector<2xf32>, vector<4xf32>
  // CHECK: %3 = vector.outerproduct %arg3, %arg4, %arg2 {kind = #vector.kind<add>} : vector<2xf32>, vector<4xf32>
  %3 = vector.outerproduct %arg3, %arg4, %arg2 {kind = #vector.kind<add>} : vector<2xf32>, vector<4xf32>
  // CHECK: %4 = vector.outerproduct %arg3, %arg5, %arg3 {kind = #vector.kind<mul>} : vector<2xf32>, f32
  %4 = vector.outerproduct %arg3, %arg5, %arg3 {kind = #vector.kind<mul>} : vector<2xf32>, f32
  // CHECK: %dest, %accumulated_value = vector.scan <add>, %arg2, %arg3 {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xf32>, vector<2xf32>
  %dest, %accumulated_value = vector.scan <add>, %arg2, %arg3 {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xf32>, vector<2xf32>
  // CHECK: %5 = vector.create_mask %arg6 : vector<4xi1>
  %5 = vector.create_mask %arg6 : vector<4xi1>
  // CHECK: %6 = vector.constant_mask [1, 2] : vector<2x4xi1>
  %6 = vector.constant_mask [1, 2] : vector<2x4xi1>
  // CHECK: %7 = vector.mask %5, %arg4 { vector.transfer_read %arg8[%arg6, %arg6], %arg5 : tensor<8x8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %7 = vector.mask %5, %arg4 { vector.transfer_read %arg8[%arg6, %arg6], %arg5 : tensor<8x8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  // CHECK: %8 = vector.mask %5 { vector.transfer_write %arg4, %arg8[%arg6, %arg6] : vector<4xf32>, tensor<8x8xf32> } : vector<4xi1> -> tensor<8x8xf32>
  %8 = vector.mask %5 { vector.transfer_write %arg4, %arg8[%arg6, %arg6] : vector<4xf32>, tensor<8x8xf32> } : vector<4xi1> -> tensor<8x8xf32>
  // CHECK: vector.mask %5 { vector.yield } : vector<4xi1>
  vector.mask %5 { vector.yield } : vector<4xi1>
  // CHECK: %9 = vector.mask %5 { vector.yield %arg4 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %9 = vector.mask %5 { vector.yield %arg4 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  // CHECK: %10 = vector.maskedload %arg7[%arg6, %arg6], %5, %arg4 {alignment = 4 : i64} : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %10 = vector.maskedload %arg7[%arg6, %arg6], %5, %arg4 {alignment = 4 : i64} : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: vector.maskedstore %arg7[%arg6, %arg6], %5, %arg4 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  vector.maskedstore %arg7[%arg6, %arg6], %5, %arg4 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  // CHECK: %11 = vector.gather %arg7[%arg6, %arg6] [%arg9], %5, %arg4 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %11 = vector.gather %arg7[%arg6, %arg6] [%arg9], %5, %arg4 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: vector.scatter %arg7[%arg6, %arg6] [%arg9], %5, %arg4 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  vector.scatter %arg7[%arg6, %arg6] [%arg9], %5, %arg4 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  // CHECK: %12 = vector.scatter %arg8[%arg6, %arg6] [%arg9], %5, %arg4 : tensor<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8x8xf32>
  %12 = vector.scatter %arg8[%arg6, %arg6] [%arg9], %5, %arg4 : tensor<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8x8xf32>
  // CHECK: %13 = vector.expandload %arg7[%arg6, %arg6], %5, %arg4 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %13 = vector.expandload %arg7[%arg6, %arg6], %5, %arg4 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: vector.compressstore %arg7[%arg6, %arg6], %5, %arg4 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %arg7[%arg6, %arg6], %5, %arg4 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  // CHECK: %14 = vector.type_cast %arg10 : memref<2x4xf32> to memref<vector<2x4xf32>>
  %14 = vector.type_cast %arg10 : memref<2x4xf32> to memref<vector<2x4xf32>>
  return
}
