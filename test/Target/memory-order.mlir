// Each block stores and counts, and the last one reads what all have stored.
// RUN: spv-opt %s --target=vulkan1.1 --emit=mlir | FileCheck %s --check-prefix=VULKAN
// RUN: spv-opt %s --target=opencl1.2 --emit=mlir | FileCheck %s --check-prefix=CL1
// RUN: spv-opt %s --target=opencl2.0 --emit=mlir | FileCheck %s --check-prefix=CL2
// RUN: spv-opt %s --target=opencl3.0 --emit=mlir | FileCheck %s --check-prefix=CL3

// VULKAN-COUNT-2: spirv.GlobalVariable {{.*}} coherent
// VULKAN: spirv.AtomicIAdd <Device> <AcquireRelease|UniformMemory|WorkgroupMemory>

// CL1: spirv.ControlBarrier <Workgroup>, <Workgroup>, <SequentiallyConsistent|WorkgroupMemory|CrossWorkgroupMemory>
// CL1: spirv.MemoryBarrier <Workgroup>, <SequentiallyConsistent|WorkgroupMemory|CrossWorkgroupMemory>
// CL1-NEXT: spirv.AtomicIAdd <Device> <None>
// CL1-NEXT: spirv.MemoryBarrier <Workgroup>, <SequentiallyConsistent|WorkgroupMemory|CrossWorkgroupMemory>

// CL2: spirv.AtomicIAdd <Device> <AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory>

// CL3: spirv.MemoryBarrier <Device>, <AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory>
// CL3-NEXT: spirv.AtomicIAdd <Device> <None>
// CL3-NEXT: spirv.MemoryBarrier <Device>, <AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory>
gpu.module @kernels {
  gpu.func @last(%parts: memref<2xi32>, %count: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %block = gpu.block_id x
    memref.store %one, %parts[%block] : memref<2xi32>
    gpu.barrier
    %before = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    %is_last = arith.cmpi eq, %before, %one : i32
    scf.if %is_last {
      %other = memref.load %parts[%c1] : memref<2xi32>
      memref.store %other, %parts[%c0] : memref<2xi32>
    }
    gpu.return
  }
}
