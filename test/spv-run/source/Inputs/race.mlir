gpu.module @kernels {
  gpu.func @race(%count: memref<1xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %old = memref.load %count[%c0] : memref<1xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %count[%c0] : memref<1xi32>
    gpu.return
  }
}
