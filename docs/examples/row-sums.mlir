// Sums each row of a matrix of any size, with one block for each row.
gpu.module @kernels {
  gpu.func @row_sums(%matrix: memref<?x?xi32>, %sums: memref<?xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %row = gpu.block_id x
    %thread = gpu.thread_id x
    %threads = gpu.block_dim x
    %columns = memref.dim %matrix, %c1 : memref<?x?xi32>

    %part = scf.for %column = %thread to %columns step %threads iter_args(%sum = %zero) -> i32 {
      %element = memref.load %matrix[%row, %column] : memref<?x?xi32>
      %next = arith.addi %sum, %element : i32
      scf.yield %next : i32
    }
    %total = gpu.all_reduce add %part uniform {} : (i32) -> i32

    %c0 = arith.constant 0 : index
    %is_first = arith.cmpi eq, %thread, %c0 : index
    scf.if %is_first {
      memref.store %total, %sums[%row] : memref<?xi32>
    }
    gpu.return
  }
}
