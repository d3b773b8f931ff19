// RUN: %validate
// RUN: %check --kernel=halves --grid=2 --arg=random --arg=random
// RUN: %check --kernel=brains --grid=2 --arg=random --arg=random

gpu.module @kernels {
  gpu.func @halves(%in: memref<16xf16>, %out: memref<3xf16>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xf16>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw maxnumf %v, %out[%c0] : (f16, memref<3xf16>) -> f16
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw minimumf %v, %out[%c1] : (f16, memref<3xf16>) -> f16
    %last = arith.constant 2 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<3xf16> {
    ^bb0(%held: f16):
      %new = arith.maximumf %held, %v : f16
      memref.atomic_yield %new : f16
    }
    gpu.return
  }

  gpu.func @brains(%in: memref<16xbf16>, %out: memref<2xbf16>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xbf16>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw minnumf %v, %out[%c0] : (bf16, memref<2xbf16>) -> bf16
    %last = arith.constant 1 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<2xbf16> {
    ^bb0(%held: bf16):
      %new = arith.maximumf %held, %v : bf16
      memref.atomic_yield %new : bf16
    }
    gpu.return
  }
}
