// RUN: spv-opt --gpu-launch-sink-index-computations --gpu-kernel-outlining %s | FileCheck %s
// RUN: spv-opt --gpu-kernel-outlining='data-layout-str=#dlti.dl_spec<#dlti.dl_entry<index,32>>' %s | FileCheck %s --check-prefix=LAYOUT
// RUN: not spv-opt --gpu-kernel-outlining=data-layout-str=7 %s 2>&1 | FileCheck %s --check-prefix=BAD

// LAYOUT: gpu.module @host_kernel attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>}
// BAD: error: data-layout-str must be a #dlti.dl_spec, but got '7'

func.func private @leaf() { return }
func.func private @helper() {
  call @leaf() : () -> ()
  return
}

// CHECK: module attributes {gpu.container_module}
// CHECK-LABEL: func.func @host
// CHECK: gpu.launch_func @host_kernel::@host_kernel blocks in (%arg0, %c1, %c1) threads in (%c8, %c1, %c1) args(%arg1 : memref<?xindex>)
// CHECK: gpu.launch_func async @host_kernel::@host_kernel_0
// CHECK: gpu.launch_func @host_kernel_0::@host_kernel
func.func @host(%n: index, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %size = memref.dim %out, %c0 : memref<?xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1)
      workgroup(%tile: memref<8xf32, 3>) {
    func.call @helper() : () -> ()
    memref.store %size, %out[%tx] : memref<?xindex>
    gpu.terminator
  }
  %done = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
      module(@host_kernel) {
    func.call @leaf() : () -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  return
}

// CHECK-LABEL: gpu.module @host_kernel {
// CHECK: gpu.func @host_kernel(%arg0: memref<?xindex>) workgroup(%arg1 : memref<8xf32, 3>) kernel attributes {known_block_size = array<i32: 8, 1, 1>}
// CHECK: %[[SIZE:.*]] = memref.dim %arg0, %c0
// CHECK: memref.store %[[SIZE]], %arg0[%thread_id_x]
// CHECK: func.func private @helper
// CHECK: func.func private @leaf
// CHECK: gpu.func @host_kernel_0() kernel {
// CHECK-NOT: func.func
// CHECK: gpu.module @host_kernel_0 {
