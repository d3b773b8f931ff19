// RUN: %validate
// RUN: %python %S/Inputs/arrays.py write %t
// RUN: %check --grid=1 --arg=%t/nibbles.npy --arg=%t/numbers.npy --arg=0.5,-448 --arg=-3 --arg=-70000000000 --arg=0,1 --arg=1.5 --out-dir %t
// RUN: %python %S/Inputs/arrays.py check %t
// RUN: not spv-run %s --grid=1 --arg=%t/too-wide.npy --arg=zeros --arg=zeros --arg=0 --arg=0 --arg=0 --arg=0 2>&1 | FileCheck %s
// REQUIRES: numpy

// CHECK: it holds 16, which does not fit in i4
gpu.module @kernels {
  gpu.func @scale(%nibbles: memref<2xi4>, %numbers: memref<2xcomplex<f32>>, %floats: memref<2xf8E4M3FN>,
                  %nibble: i4, %wide: i40, %number: complex<f32>, %float: f4E2M1FN)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %t = gpu.thread_id x
    %n = memref.load %nibbles[%t] : memref<2xi4>
    %shift = arith.constant 36 : i40
    %top = arith.shrsi %wide, %shift : i40
    %short = arith.trunci %top : i40 to i4
    %sum = arith.addi %nibble, %short : i4
    %m = arith.addi %n, %sum : i4
    memref.store %m, %nibbles[%t] : memref<2xi4>

    %z = memref.load %numbers[%t] : memref<2xcomplex<f32>>
    %turned = complex.mul %z, %number : complex<f32>
    memref.store %turned, %numbers[%t] : memref<2xcomplex<f32>>

    %x = memref.load %floats[%t] : memref<2xf8E4M3FN>
    %divisor = arith.extf %float : f4E2M1FN to f8E4M3FN
    %y = arith.divf %x, %divisor : f8E4M3FN
    memref.store %y, %floats[%t] : memref<2xf8E4M3FN>
    gpu.return
  }
}
