// RUN: %validate
// RUN: %check --kernel=scalars --grid=1 --arg=true --arg=-3 --arg=-300 --arg=-70000 --arg=-5000000000 --arg=9 --arg=1.5 --arg=-2.5 --arg=0.1 --arg=zeros --arg=zeros
// RUN: %check --kernel=many --grid=1 --arg=7 --arg=0x123456789 --arg=1,-2,3 --arg=zeros
// RUN: %check --kernel=buffers --grid=1 --arg=random --arg=random --arg=random --arg=random --arg=random --arg=random
// RUN: %check --kernel=complex --grid=1 --arg=random

gpu.module @kernels {
  gpu.func @scalars(%a: i1, %b: i8, %c: i16, %d: i32, %e: i64, %f: index, %g: f16, %h: bf16, %i: f32,
                    %ints: memref<6xi64>, %floats: memref<3xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %0 = arith.extui %a : i1 to i64
    %1 = arith.extsi %b : i8 to i64
    %2 = arith.extui %c : i16 to i64
    %3 = arith.extsi %d : i32 to i64
    %4 = arith.index_cast %f : index to i64
    %5 = vector.from_elements %0, %1, %2, %3, %e, %4 : vector<6xi64>
    vector.store %5, %ints[%c0] : memref<6xi64>, vector<6xi64>
    %6 = arith.extf %g : f16 to f32
    %7 = arith.extf %h : bf16 to f32
    %8 = vector.from_elements %6, %7, %i : vector<3xf32>
    vector.store %8, %floats[%c0] : memref<3xf32>, vector<3xf32>
    gpu.return
  }

  // More scalars than push constants hold.
  gpu.func @many(%a: vector<33xi32>, %b: i64, %c: vector<3xi8>, %out: memref<i64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = vector.reduction <add>, %a : vector<33xi32> into i32
    %1 = vector.reduction <mul>, %c : vector<3xi8> into i8
    %2 = arith.extsi %0 : i32 to i64
    %3 = arith.extsi %1 : i8 to i64
    %4 = arith.muli %2, %b : i64
    %5 = arith.addi %4, %3 : i64
    memref.store %5, %out[] : memref<i64>
    gpu.return
  }

  gpu.func @buffers(%a: memref<7xi1>, %b: memref<7xi8>, %c: memref<7xi16>, %d: memref<7xi64>, %e: memref<7xf16>, %f: memref<7xbf16>) kernel
      attributes {known_block_size = array<i32: 7, 1, 1>} {
    %t = gpu.thread_id x
    %0 = memref.load %a[%t] : memref<7xi1>
    %1 = memref.load %b[%t] : memref<7xi8>
    %2 = memref.load %c[%t] : memref<7xi16>
    %3 = memref.load %d[%t] : memref<7xi64>
    %4 = memref.load %e[%t] : memref<7xf16>
    %5 = memref.load %f[%t] : memref<7xbf16>
    %6 = arith.cmpf olt, %4, %4 : f16
    %7 = arith.cmpi eq, %0, %6 : i1
    %8 = arith.muli %1, %1 : i8
    %9 = arith.subi %2, %2 : i16
    %10 = arith.muli %3, %3 : i64
    %11 = math.exp %4 : f16
    %12 = arith.mulf %5, %5 : bf16
    memref.store %7, %a[%t] : memref<7xi1>
    memref.store %8, %b[%t] : memref<7xi8>
    memref.store %9, %c[%t] : memref<7xi16>
    memref.store %10, %d[%t] : memref<7xi64>
    memref.store %11, %e[%t] : memref<7xf16>
    memref.store %12, %f[%t] : memref<7xbf16>
    gpu.return
  }

  gpu.func @complex(%data: memref<4xf16>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %data[%t] : memref<4xf16>
    %negated = arith.negf %v : f16
    %made = complex.create %v, %negated : complex<f16>
    %fixed = complex.constant [1.5 : f16, -2.0 : f16] : complex<f16>
    %odd = arith.index_cast %t : index to i1
    %z = arith.select %odd, %made, %fixed : complex<f16>
    %re = complex.re %z : complex<f16>
    %im = complex.im %z : complex<f16>
    %difference = arith.subf %re, %im : f16
    memref.store %difference, %data[%t] : memref<4xf16>
    gpu.return
  }
}
