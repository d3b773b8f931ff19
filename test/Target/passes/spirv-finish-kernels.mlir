// RUN: spv-opt %s --target=vulkan1.1 | FileCheck %s --implicit-check-not=gpu.module
// RUN: spv-opt %s --target=vulkan1.0 | FileCheck %s --check-prefix=OLD
// RUN: spv-opt %s --target=opencl1.2 | FileCheck %s --check-prefix=CL

// CHECK-COUNT-2: spirv.GlobalVariable {{.*}}aliased{{.*}}StorageBuffer>
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
// OLD-COUNT-2: spirv.GlobalVariable {{.*}}BufferBlock>, Uniform>
// CL: spirv.ControlBarrier <Workgroup>, <Workgroup>, <SequentiallyConsistent|WorkgroupMemory|CrossWorkgroupMemory>
gpu.module @kernels {
  gpu.func @k(%in: memref<4xf32>, %out: memref<4xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<4xf32>
    gpu.barrier
    memref.store %v, %out[%t] : memref<4xf32>
    gpu.return
  }
}
