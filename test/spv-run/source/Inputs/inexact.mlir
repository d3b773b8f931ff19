gpu.module @kernels {
  gpu.func @inexact(%data: memref<64xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %x = memref.load %data[%t] : memref<64xf32>
    %y = math.exp %x fastmath<fast> : f32
    memref.store %y, %data[%t] : memref<64xf32>
    gpu.return
  }
}
