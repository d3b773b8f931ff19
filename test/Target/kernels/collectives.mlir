// RUN: %validate
// RUN: %check --kernel=reductions --grid=2 --arg=random --arg=random --arg=random
// RUN: %check --kernel=clusters --grid=1 --arg=random --arg=random
// RUN: %check --kernel=shuffles --grid=1 --arg=random

gpu.module @kernels {
  gpu.func @reductions(%a: memref<2x3x5xi32>, %b: memref<2x3x5xi64>, %c: memref<2x3x5xf16>) kernel
      attributes {known_block_size = array<i32: 5, 3, 1>} {
    %g = gpu.block_id x
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %0 = memref.load %a[%g, %y, %x] : memref<2x3x5xi32>
    %1 = memref.load %b[%g, %y, %x] : memref<2x3x5xi64>
    %2 = memref.load %c[%g, %y, %x] : memref<2x3x5xf16>
    %3 = gpu.all_reduce %0 uniform {
    ^bb0(%lhs: i32, %rhs: i32):
      %less = arith.cmpi ult, %lhs, %rhs : i32
      cf.cond_br %less, ^left, ^right
    ^left:
      gpu.yield %lhs : i32
    ^right:
      gpu.yield %rhs : i32
    } : (i32) -> i32
    %4 = gpu.all_reduce add %1 uniform {} : (i64) -> i64
    %5 = gpu.all_reduce maximumf %2 {} : (f16) -> f16
    memref.store %3, %a[%g, %y, %x] : memref<2x3x5xi32>
    memref.store %4, %b[%g, %y, %x] : memref<2x3x5xi64>
    memref.store %5, %c[%g, %y, %x] : memref<2x3x5xf16>
    gpu.return
  }

  // Four threads fit in a subgroup of any device, so these results do not depend on its size.
  gpu.func @clusters(%a: memref<4xi32>, %b: memref<4xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %0 = memref.load %a[%t] : memref<4xi32>
    %1 = memref.load %b[%t] : memref<4xf32>
    %2 = gpu.subgroup_reduce maxsi %0 cluster(size = 2) : (i32) -> i32
    %3 = gpu.subgroup_reduce add %1 : (f32) -> f32
    %4 = gpu.subgroup_broadcast %0, first_active_lane : i32
    %5 = arith.subi %2, %4 : i32
    memref.store %5, %a[%t] : memref<4xi32>
    memref.store %3, %b[%t] : memref<4xf32>
    gpu.return
  }

  gpu.func @shuffles(%a: memref<4xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %t = gpu.lane_id
    %0 = memref.load %a[%t] : memref<4xi32>
    %1, %ok1 = gpu.shuffle xor %0, %one, %four : i32
    %2, %ok2 = gpu.shuffle down %1, %one, %four : i32
    %3 = arith.select %ok2, %2, %one : i32
    %4, %ok4 = gpu.shuffle up %0, %one, %four : i32
    %5 = arith.select %ok4, %4, %four : i32
    %6, %ok6 = gpu.shuffle idx %0, %one, %four : i32
    %7 = arith.subi %3, %5 : i32
    %8 = arith.xori %7, %6 : i32
    memref.store %8, %a[%t] : memref<4xi32>
    gpu.return
  }
}
