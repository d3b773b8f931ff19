// What the driver is told of each buffer, and what barriers and atomics order.
// RUN: spv-opt %s --target=vulkan1.1 --emit=mlir | FileCheck %s
// RUN: spv-opt %s --target=opencl2.0 --emit=mlir | FileCheck %s --check-prefix=CL
// RUN: %if spirv-val %{ spv-opt %s --target=vulkan1.0 -o %t.spv && spirv-val --target-env vulkan1.0 %t.spv %}

!row = memref<64xi32>
!tile = memref<64xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  // The loaded value is in the tile before the barrier, so nothing has to be ordered even if both are one buffer.
  // CHECK: @staged_arg_0 bind(0, 0) {aliased, non_writable}
  // CHECK: @staged_arg_1 bind(0, 1) {aliased, non_readable}
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
  // CL-LABEL: spirv.func @staged
  // CL: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory>
  gpu.func @staged(%in: !row, %out: !row) workgroup(%tile: !tile) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : !row
    memref.store %v, %tile[%t] : !tile
    gpu.barrier
    %w = memref.load %tile[%c0] : !tile
    memref.store %w, %out[%t] : !row
    gpu.return
  }

  // A driver could put the load off until the value is needed, when a neighbour may have overwritten it.
  // CHECK: @held_arg_0 bind(0, 0) {aliased} :
  // CHECK: @held_arg_1 bind(0, 1) {aliased, non_readable}
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  gpu.func @held(%in: !row, %out: !row) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %v = memref.load %in[%c0] : !row
    gpu.barrier
    memref.store %v, %out[%t] : !row
    gpu.return
  }

  // A driver would take `NonWritable` as leave to drop the second load.
  // CHECK: @reread_arg_0 bind(0, 0) {aliased} :
  gpu.func @reread(%in: !row, %out: !row) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : !row
    %twice = arith.addi %v, %v : i32
    memref.store %twice, %out[%t] : !row
    %w = memref.load %in[%t] : !row
    memref.store %w, %out[%t] : !row
    gpu.return
  }

  // Only the buffer that threads talk through bypasses the cache.
  // CHECK: @talk_arg_0 bind(0, 0) {non_writable, restrict}
  // CHECK: @talk_arg_1 bind(0, 1) {coherent, restrict}
  // CHECK: @talk_arg_2 bind(0, 2) {non_readable} :
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  gpu.func @talk(%in: !row {llvm.noalias}, %mail: !row {llvm.noalias}, %out: !row) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : !row
    memref.store %v, %mail[%t] : !row
    gpu.barrier
    %w = memref.load %mail[%c0] : !row
    %x = memref.load %in[%c0] : !row
    %sum = arith.addi %w, %x : i32
    memref.store %sum, %out[%t] : !row
    gpu.return
  }

  // The store of one trip comes before the load of the next.
  // CHECK: @rounds_arg_0 bind(0, 0) {aliased, coherent}
  // CHECK: @rounds_arg_1 bind(0, 1) {aliased, coherent, non_readable}
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  gpu.func @rounds(%in: !row, %out: !row) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    affine.for %i = 0 to 4 {
      gpu.barrier
      %v = memref.load %in[%i] : !row
      memref.store %v, %out[%t] : !row
    }
    gpu.return
  }

  // CHECK: @distinct_arg_0 bind(0, 0) {non_writable, restrict}
  // CHECK: @distinct_arg_1 bind(0, 1) {non_readable, restrict}
  // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
  // CL-LABEL: spirv.func @distinct
  // CL: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
  gpu.func @distinct(%a: !row, %b: !row) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %in, %out = memref.distinct_objects %a, %b : !row, !row
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %v = memref.load %in[%c0] : !row
    gpu.barrier
    memref.store %v, %out[%t] : !row
    gpu.return
  }

  // No thread looks at what an atomic gives, so none can learn from one.
  // CHECK: @counts_arg_0 bind(0, 0) {aliased} :
  // CHECK: @counts_arg_1 bind(0, 1) {aliased} :
  // CHECK: spirv.AtomicIAdd <Device> <None>
  // CHECK-NOT: spirv.MemoryBarrier
  // CHECK: spirv.AtomicCompareExchange <Device> <None> <None>
  // CHECK-NOT: spirv.MemoryBarrier
  // CHECK: spirv.Return
  gpu.func @counts(%bins: !row, %sum: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1 : i32
    %half = arith.constant 0.5 : f32
    %t = gpu.thread_id x
    %count = memref.atomic_rmw addi %one, %bins[%t] : (i32, !row) -> i32
    %old = memref.atomic_rmw addf %half, %sum[] : (f32, memref<f32>) -> f32
    gpu.return
  }

  // The ticket is used, but no memory is accessed before it is drawn.
  // CHECK: @tickets_arg_0 bind(0, 0) {aliased} :
  // CHECK: spirv.AtomicIAdd <Device> <None>
  gpu.func @tickets(%next: memref<i32>, %out: !row) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1 : i32
    %t = gpu.thread_id x
    %ticket = memref.atomic_rmw addi %one, %next[] : (i32, memref<i32>) -> i32
    memref.store %ticket, %out[%t] : !row
    gpu.return
  }

  // A loop of swaps whose result is used keeps its fences.
  // CHECK: @handed_arg_0 bind(0, 0) {aliased, coherent, non_readable}
  // CHECK: spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  // CHECK: spirv.AtomicCompareExchange
  // CHECK: spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  gpu.func @handed(%parts: memref<64xf32>, %count: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1.0 : f32
    %t = gpu.thread_id x
    memref.store %one, %parts[%t] : memref<64xf32>
    %before = memref.atomic_rmw addf %one, %count[] : (f32, memref<f32>) -> f32
    memref.store %before, %parts[%t] : memref<64xf32>
    gpu.return
  }
}
