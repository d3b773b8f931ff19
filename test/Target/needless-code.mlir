// What --target leaves out, since it is known, repeated or the same in every trip.
// RUN: spv-opt %s --target=vulkan1.1 --features=+GroupNonUniformArithmetic --emit=mlir \
// RUN:   | FileCheck %s --implicit-check-not=spirv.Variable --implicit-check-not=spirv.Select

gpu.module @kernels {
  // CHECK-LABEL: spirv.func @in_bounds
  // CHECK-NOT: spirv.mlir.selection
  // CHECK: spirv.Return
  gpu.func @in_bounds(%m: memref<512x64xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 8, 1, 1>} {
    %pad = arith.constant 0.0 : f32
    %c512 = arith.constant 512 : index
    %row = gpu.global_id x
    %exists = arith.cmpi slt, %row, %c512 : index
    scf.if %exists {
      affine.for %k = 0 to 64 step 4 {
        %v = vector.transfer_read %m[%row, %k], %pad : memref<512x64xf32>, vector<4xf32>
        %twice = arith.addf %v, %v : vector<4xf32>
        vector.transfer_write %twice, %m[%row, %k] : vector<4xf32>, memref<512x64xf32>
      }
    }
    gpu.return
  }

  // One more block, and the check has to stay.
  // CHECK-LABEL: spirv.func @beyond
  // CHECK: spirv.mlir.selection
  gpu.func @beyond(%m: memref<512xindex>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>, known_grid_size = array<i32: 9, 1, 1>} {
    %c512 = arith.constant 512 : index
    %row = gpu.global_id x
    %exists = arith.cmpi slt, %row, %c512 : index
    scf.if %exists {
      memref.store %row, %m[%row] : memref<512xindex>
    }
    gpu.return
  }

  // An id is not negative, so these need no corrections, and the counter cannot overflow.
  // CHECK-LABEL: spirv.func @strided
  // CHECK: spirv.Load "Input"
  // CHECK-NOT: spirv.Load "Input"
  // CHECK-DAG: spirv.UDiv
  // CHECK-DAG: spirv.UMod
  // CHECK: spirv.IMul
  // CHECK: spirv.mlir.loop -> f32
  // CHECK-NOT: spirv.IMul
  // CHECK-NOT: spirv.Load "Input"
  // CHECK: spirv.Return
  gpu.func @strided(%m: memref<100x1000xf32>, %out: memref<3xf32>) kernel attributes {known_block_size = array<i32: 64, 4, 1>} {
    %c64 = arith.constant 64 : index
    %c1000 = arith.constant 1000 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.global_id x
    %start = affine.apply affine_map<(x) -> (x floordiv 3)>(%x)
    %place = affine.apply affine_map<(x) -> (x mod 3)>(%x)
    %sum = scf.for %k = %start to %c1000 step %c64 iter_args(%partial = %zero) -> f32 {
      %y = gpu.global_id y
      %v = memref.load %m[%y, %k] : memref<100x1000xf32>
      %next = arith.addf %partial, %v : f32
      scf.yield %next : f32
    }
    memref.store %sum, %out[%place] : memref<3xf32>
    gpu.return
  }

  // The first reduction frees its slots for the second, whose total only one thread computes.
  // CHECK-LABEL: spirv.func @sums
  // CHECK: spirv.GroupNonUniformIAdd
  // CHECK: spirv.ControlBarrier
  // CHECK-COUNT-2: spirv.Select
  // CHECK: spirv.GroupNonUniformIAdd
  // CHECK: spirv.Select
  // CHECK: spirv.ControlBarrier
  // CHECK: spirv.GroupNonUniformSMax
  // CHECK: spirv.ControlBarrier
  // CHECK-NOT: spirv.{{ControlBarrier|GroupNonUniform}}
  // CHECK: spirv.Return
  gpu.func @sums(%m: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %v = memref.load %m[%t] : memref<64xi32>
    %sum = gpu.all_reduce add %v uniform {} : (i32) -> i32
    %rest = arith.subi %sum, %v : i32
    %most = gpu.all_reduce maxsi %rest uniform {} : (i32) -> i32
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {
      memref.store %most, %m[%c0] : memref<64xi32>
    }
    gpu.return
  }
}
