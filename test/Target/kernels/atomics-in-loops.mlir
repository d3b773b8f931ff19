// Threads take tickets in loops of different lengths, and the barrier after those still holds them all.
// RUN: %validate
// RUN: %check --grid=1 --arg=zeros --arg=zeros --expect=0='[496]'

gpu.module @kernels {
  gpu.func @tickets(%count: memref<1xi32>, %seen: memref<32xi32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %t = gpu.thread_id x
    scf.for %i = %c0 to %t step %c1 {
      %ticket = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32>) -> i32
    }
    gpu.barrier
    %all = memref.load %count[%c0] : memref<1xi32>
    memref.store %all, %seen[%t] : memref<32xi32>
    gpu.return
  }
}
