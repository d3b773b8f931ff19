// Without Int64, the exponent is two words.
// RUN: %validate
// RUN: %check --grid=1 --arg=zeros --arg=zeros --rtol=1e-3

gpu.module @kernels {
  memref.global "private" constant @bases : memref<8xf32> = dense<[3.0, -2.0, -2.0, 0.0, -1.0, 0.5, -2.0, 4.0]>
  memref.global "private" constant @exponents : memref<8xi64> =
      dense<[5, 3, -3, 0, 0x100000001, 0x100000000, -0x7FFFFFFFFFFFFFFF, -2]>

  gpu.func @powers(%singles: memref<8xf32>, %halves: memref<8xf16>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %t = gpu.thread_id x
    %bases = memref.get_global @bases : memref<8xf32>
    %exponents = memref.get_global @exponents : memref<8xi64>
    %single = memref.load %bases[%t] : memref<8xf32>
    %half = arith.truncf %single : f32 to f16
    %n = memref.load %exponents[%t] : memref<8xi64>
    %0 = math.fpowi %single, %n : f32, i64
    %1 = math.fpowi %half, %n : f16, i64
    memref.store %0, %singles[%t] : memref<8xf32>
    memref.store %1, %halves[%t] : memref<8xf16>
    gpu.return
  }
}
