// RUN: spv-opt %s --gpu-select-kernels='block=1' --gpu-lower-kernel-abi --canonicalize --split-input-file --verify-diagnostics | FileCheck %s
// RUN: spv-opt %s --gpu-select-kernels='block=1 target=opencl1.2' --gpu-lower-kernel-abi --split-input-file --verify-diagnostics | FileCheck %s --check-prefix=CL

// CHECK: gpu.func @k(%[[SCALARS:.*]]: memref<3xi32, #spirv.storage_class<PushConstant>>
// CHECK-SAME: %[[M:[a-z0-9]*]]: memref<?xf32, #spirv.storage_class<StorageBuffer>>
// CHECK: memref.load %[[SCALARS]]
// CHECK: arith.muli
// CHECK: memref.store %{{.*}}, %[[M]][%{{[a-z0-9]*}}]
// CL: gpu.func @k(%{{.*}}: f32, %{{.*}}: memref<?xf32, #spirv.storage_class<CrossWorkgroup>>, %{{[a-z0-9]*}}: index, %{{[a-z0-9]*}}: index)
gpu.module @kernels {
  gpu.func @k(%v: f32, %m: memref<4x?xf32>) kernel {
    %i = gpu.block_id x
    memref.store %v, %m[%i, %i] : memref<4x?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{as argument 0, but a host can pass only}}
  gpu.func @k(%v: i65) kernel { gpu.return }
}

// -----

gpu.module @kernels {
  // expected-error @below {{argument 0 is workgroup or private memory}}
  gpu.func @k(%m: memref<4xf32, 3>) kernel { gpu.return }
}

// -----

gpu.module @kernels {
  gpu.func @k(%n: index) kernel {
    // expected-error @below {{must have a size and a layout that are known when it is compiled}}
    %m = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  memref.global @counter : memref<i32> = dense<0>
  gpu.func @k() kernel {
    // expected-error @below {{neither constant nor workgroup or private memory; pass it as an argument}}
    %m = memref.get_global @counter : memref<i32>
    gpu.return
  }
}
