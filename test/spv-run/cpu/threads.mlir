// Threads that share memory, and that compute together.
// DEFINE: %{run} = spv-run %s --block=8 --subgroup-size=4
// RUN: %{run} --kernel=reverse --grid=2 --arg=iota | FileCheck %s --check-prefix=REVERSE
// RUN: %{run} --kernel=lanes --grid=1 --arg=zeros --arg=zeros --arg=zeros | FileCheck %s --check-prefix=LANES
// RUN: %{run} --kernel=totals --grid=3 --arg=zeros | FileCheck %s --check-prefix=TOTALS
// RUN: %{run} --kernel=matrices --grid=1 --arg=iota --arg=zeros | FileCheck %s --check-prefix=MATRICES

!Shared = memref<8xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  memref.global "private" @staged : !Shared = uninitialized

  // REVERSE: [7, 7, 7, 7, 7, 7, 7, 7, 23, 23, 23, 23, 23, 23, 23, 23]
  gpu.func @reverse(%data: memref<16xi32>) workgroup(%first: !Shared, %second: !Shared) kernel {
    %i = gpu.global_id x
    %t = gpu.thread_id x
    %mirror = affine.apply affine_map<()[t] -> (7 - t)>()[%t]
    %third = memref.get_global @staged : !Shared
    %own = memref.load %data[%i] : memref<16xi32>
    memref.store %own, %first[%t] : !Shared
    gpu.barrier
    %other = memref.load %first[%mirror] : !Shared
    memref.store %other, %second[%t] : !Shared
    memref.store %other, %third[%t] : !Shared
    gpu.barrier
    %a = memref.load %second[%t] : !Shared
    %b = memref.load %third[%mirror] : !Shared
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %data[%i] : memref<16xi32>
    gpu.return
  }

  // Only the odd lanes take part in the first sum, and all in the second.
  // LANES: arg0: 8xi32 = [0, 4, 0, 4, 0, 12, 0, 12]
  // LANES: arg1: 8xi32 = [6, 6, 6, 6, 22, 22, 22, 22]
  // LANES: arg2: 8xi32 = [1, 2, 3, 3, 5, 6, 7, 7]
  gpu.func @lanes(%odd: memref<8xi32>, %all: memref<8xi32>, %next: memref<8xi32>) kernel {
    %t = gpu.thread_id x
    %value = arith.index_cast %t : index to i32
    %is_odd = arith.trunci %value : i32 to i1
    scf.if %is_odd {
      %some = gpu.subgroup_reduce add %value : (i32) -> i32
      memref.store %some, %odd[%t] : memref<8xi32>
    }
    %sum = gpu.subgroup_reduce add %value : (i32) -> i32
    memref.store %sum, %all[%t] : memref<8xi32>
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %moved, %valid = gpu.shuffle down %value, %one, %four : i32
    %kept = arith.select %valid, %moved, %value : i32
    memref.store %kept, %next[%t] : memref<8xi32>
    gpu.return
  }

  // TOTALS: [672, 168]
  gpu.func @totals(%out: memref<2xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %value = arith.index_cast %t : index to i32
    %sum = gpu.all_reduce add %value {} : (i32) -> i32
    %bits = gpu.all_reduce %value {
    ^bb0(%a: i32, %b: i32):
      %either = arith.ori %a, %b : i32
      gpu.yield %either : i32
    } : (i32) -> i32
    %old = memref.atomic_rmw addi %sum, %out[%c0] : (i32, memref<2xi32>) -> i32
    %before = memref.generic_atomic_rmw %out[%c1] : memref<2xi32> {
    ^bb0(%current: i32):
      %new = arith.addi %current, %bits : i32
      memref.atomic_yield %new : i32
    }
    gpu.return
  }

  // MATRICES: arg1: 2x2xf32 = [2.0, 4.0, 4.0, 14.0]
  gpu.func @matrices(%in: memref<2x2xf32>, %out: memref<2x2xf32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32
    %a = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 2 : index} : memref<2x2xf32> -> !gpu.mma_matrix<2x2xf32, "AOp">
    %b = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 2 : index, transpose} : memref<2x2xf32> -> !gpu.mma_matrix<2x2xf32, "BOp">
    %c = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<2x2xf32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<2x2xf32, "AOp">, !gpu.mma_matrix<2x2xf32, "BOp"> -> !gpu.mma_matrix<2x2xf32, "COp">
    gpu.subgroup_mma_store_matrix %d, %out[%c0, %c0] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xf32, "COp">, memref<2x2xf32>
    gpu.return
  }
}
