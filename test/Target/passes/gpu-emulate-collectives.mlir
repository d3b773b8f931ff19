// RUN: spv-opt %s --gpu-select-kernels='block=2 kernel=uniform' --gpu-inline-calls --gpu-emulate-collectives | FileCheck %s
// RUN: spv-opt %s --gpu-select-kernels='block=64 features=GroupNonUniformShuffle' --gpu-emulate-collectives | FileCheck %s --check-prefix=NATIVE
// RUN: spv-opt %s --gpu-select-kernels='block=2 kernel=divergent' --gpu-emulate-collectives | FileCheck %s --check-prefix=DIVERGED

// CHECK: %[[SLOTS:.*]] = memref.alloc() : memref<2xi32, #spirv.storage_class<Workgroup>>
// CHECK: memref.store %{{.*}}, %[[SLOTS]]
// CHECK-NEXT: gpu.barrier
// CHECK: memref.load %[[SLOTS]]
// CHECK-NEXT: gpu.barrier
// CHECK-NOT: gpu.{{shuffle|all_reduce}}
// NATIVE: spv_opt.subgroups = {native = true, size = 32 : i64}
// NATIVE: gpu.lane_id
// NATIVE: gpu.shuffle idx
// NATIVE-NOT: gpu.all_reduce
// DIVERGED-LABEL: @divergent
// DIVERGED-SAME: spv_opt.subgroups = {native = false, size = 32 : i64}
// DIVERGED-NOT: scf.if
// DIVERGED: gpu.barrier
gpu.module @kernels {
  gpu.func @uniform(%v: i32) kernel {
    %other, %valid = gpu.shuffle xor %v, %v, %v : i32
    %sum = gpu.all_reduce add %other {} : (i32) -> i32
    gpu.return
  }
  gpu.func @divergent(%v: i32) kernel {
    %t = gpu.thread_id x
    %odd = arith.index_cast %t : index to i1
    scf.if %odd {
      %other, %valid = gpu.shuffle xor %v, %v, %v : i32
    }
    gpu.return
  }
}
