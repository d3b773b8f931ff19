// The kernels of several modules end in one, with one variable for each built-in, and their own for all else.
// RUN: spv-opt %s --target=vulkan1.1 | FileCheck %s
// RUN: spv-opt %s --target=vulkan1.1 -o %t.spv
// RUN: %if spirv-val %{ spirv-val --target-env vulkan1.1 %t.spv %}

// A host knows nothing of memory spaces.
// CHECK: spv_opt.kernels = [{function_type = (memref<4xf32>) -> (), {{.*}} sym_name = "first"}, {{.*}} sym_name = "second"}]
// CHECK: spirv.module
// CHECK-DAG: built_in("LocalInvocationId")
// CHECK-DAG: spirv.GlobalVariable @[[FIRST:__workgroup_mem__[_0-9]*]] :
// CHECK: spirv.func @first
// CHECK: spirv.mlir.addressof @[[FIRST]] :
// CHECK-NOT: {{spirv.module|built_in}}
// CHECK: spirv.GlobalVariable @[[SECOND:__workgroup_mem__[_0-9]*]] :
// CHECK-NOT: built_in
// CHECK: spirv.func @second
// CHECK: spirv.mlir.addressof @[[SECOND]] :
gpu.module @a {
  gpu.func @first(%x: memref<4xf32, 42>) workgroup(%tile: memref<4xf32, 3>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %own = memref.load %x[%t] : memref<4xf32, 42>
    memref.store %own, %tile[%t] : memref<4xf32, 3>
    gpu.barrier
    %c0 = arith.constant 0 : index
    %first = memref.load %tile[%c0] : memref<4xf32, 3>
    memref.store %first, %x[%t] : memref<4xf32, 42>
    gpu.return
  }
}
gpu.module @b {
  gpu.func @second(%x: memref<4xf32, "other">) workgroup(%tile: memref<4xf32, 3>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %own = memref.load %x[%t] : memref<4xf32, "other">
    memref.store %own, %tile[%t] : memref<4xf32, 3>
    gpu.barrier
    %c0 = arith.constant 0 : index
    %first = memref.load %tile[%c0] : memref<4xf32, 3>
    memref.store %first, %x[%t] : memref<4xf32, "other">
    gpu.return
  }
}
