// RUN: spv-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @launch
// CHECK: gpu.launch
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: %[[SUM:.*]] = gpu.all_reduce add %arg1 uniform
// CHECK: memref.store %[[SUM]], %arg2[%c0]
func.func @launch(%n: index, %x: f32, %out: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.barrier
    gpu.barrier
    %same = gpu.subgroup_reduce add %x cluster(size = 1) : (f32) -> f32
    %sum = gpu.all_reduce add %same {} : (f32) -> f32
    memref.store %sum, %out[%by] : memref<?xf32>
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @idle_host
// CHECK-NOT: gpu.wait
// CHECK-NOT: gpu.memcpy
func.func @idle_host(%from: memref<4xf32>) {
  %ready = gpu.wait async
  gpu.wait [%ready]
  %unread = gpu.alloc () : memref<4xf32>
  gpu.memcpy %unread, %from : memref<4xf32>, memref<4xf32>
  gpu.dealloc %unread : memref<4xf32>
  return
}
