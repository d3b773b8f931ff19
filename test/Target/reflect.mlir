// RUN: spv-opt %s --target=vulkan1.1 --features=+Int64 --emit=reflect | tr -d ' \n' | FileCheck %s
// RUN: spv-opt %s --target=opencl1.2 --emit=reflect | tr -d ' \n' | FileCheck %s --check-prefix=CL
// RUN: not spv-opt %s --emit=reflect 2>&1 | FileCheck %s --check-prefix=NONE

// CHECK: "version":1,"api":"vulkan","target":"vulkan1.1"
// CHECK-SAME: "capabilities":[{{[^]]*}}"Int64"
// CHECK-SAME: "index_width":32
// CHECK-SAME: "name":"k","block_size":[4,2,1],"workgroup_memory":32,"scalar_block":{"size":12}
// CHECK-SAME: "element":"i64"{{.*}}"places":[{"offset":0}]
// CHECK-SAME: "shape":[null],"strides":[1],"element_size":8,"places":[{"set":0,"binding":0},{"offset":8}]
// CL: "index_width":64
// CL-SAME: "places":[{"parameter":0}]{{.*}}"places":[{"parameter":1},{"parameter":2}]
// NONE: error: the module has no target; pass --target
gpu.module @kernels {
  gpu.func @k(%v: i64, %out: memref<?xi64>) workgroup(%tile: memref<4xi64, 3>) kernel attributes {known_block_size = array<i32: 4, 2, 1>} {
    %t = gpu.thread_id x
    memref.store %v, %tile[%t] : memref<4xi64, 3>
    gpu.barrier
    %w = memref.load %tile[%t] : memref<4xi64, 3>
    memref.store %w, %out[%t] : memref<?xi64>
    gpu.return
  }
}
