// The reflection names the features and the limits that not every Vulkan device has.
// RUN: spv-opt %s --target=vulkan1.2 --features=+Int8,+StorageBuffer8BitAccess,+Int64,+Int64Atomics,+AtomicFloat32AddEXT \
// RUN:   --emit=reflect | tr -d ' \n' | FileCheck %s
// CHECK-NOT: no_integer_wrap
// CHECK: "features":["shaderBufferInt64Atomics","shaderInt64","shaderInt8","shaderSharedFloat32AtomicAdd","storageBuffer8BitAccess"]
// CHECK-SAME: "limits":{"maxComputeSharedMemorySize":20000,"maxComputeWorkGroupInvocations":512,"maxComputeWorkGroupSize[1]":256,
// CHECK-SAME: "maxPerStageDescriptorStorageBuffers":5,"maxStorageBufferRange":134217729}
// CHECK-SAME: "binding":4},{"offset":[[#]]}],"unused":true

// OpenCL devices may have addresses of 32 bits.
// RUN: spv-opt %s --target=opencl1.2 --features=+Physical32,+Int64Atomics -o %t.mlir
// RUN: FileCheck %s --check-prefix=NARROW < %t.mlir
// RUN: spv-opt %t.mlir --emit=reflect | FileCheck %s --check-prefix=WIDTH
// RUN: spv-opt %t.mlir -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env spv1.0 %t.spv %}
// NARROW: spirv.module {{.*}} Physical32 OpenCL
// NARROW: built_in("LocalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
// WIDTH: "index_width": 32

// RUN: not spv-opt %s --target=vulkan1.1 --features=+Physical32 2>&1 | FileCheck %s --check-prefix=VULKAN
// VULKAN: Physical32 is a feature of OpenCL targets

// A float control for one width brings its capability and its extension.
// RUN: spv-opt %s --gpu-select-kernels='features=shaderDenormPreserveFloat64,RoundingModeRTE' | FileCheck %s --check-prefix=FLOATS
// FLOATS: DenormPreserve, RoundingModeRTE], [{{.*}}SPV_KHR_float_controls]
// FLOATS-SAME: spv_opt.features = ["shaderDenormPreserveFloat64", "shaderRoundingModeRTEFloat32"]

gpu.module @kernels {
  gpu.func @k(%bytes: memref<134217729xi8>, %longs: memref<?xi64>, %in: memref<?xf32>, %out: memref<?xf32>, %idle: memref<?xf32>)
      workgroup(%tile: memref<5000xf32, 3>) kernel attributes {known_block_size = array<i32: 2, 256, 1>} {
    %t = gpu.thread_id y
    %byte = memref.load %bytes[%t] : memref<134217729xi8>
    %square = arith.muli %byte, %byte : i8
    %long = arith.extui %square : i8 to i64
    %0 = memref.atomic_rmw addi %long, %longs[%t] : (i64, memref<?xi64>) -> i64
    %twice = arith.addi %t, %t overflow<nsw> : index
    %x = memref.load %in[%twice] : memref<?xf32>
    %1 = memref.atomic_rmw addf %x, %tile[%t] : (f32, memref<5000xf32, 3>) -> f32
    memref.store %1, %out[%t] : memref<?xf32>
    gpu.return
  }
}
