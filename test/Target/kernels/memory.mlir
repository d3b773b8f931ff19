// RUN: %validate
// RUN: %check --kernel=workgroup --grid=2 --arg=random --arg=zeros
// RUN: %check --kernel=private --grid=2 --arg=random --arg=zeros
// RUN: %check --kernel=tables --grid=1 --arg=zeros --arg=zeros
// RUN: %check --kernel=narrow_tiles --grid=1 --arg=random --arg=random --arg=random --arg=random

!Attributed = memref<8xi32, #gpu.address_space<workgroup>>
!Classed = memref<8xi32, #spirv.storage_class<Workgroup>>
gpu.module @kernels {
  memref.global "private" @shared : memref<2x4xi32, 3> = uninitialized
  memref.global "private" constant @weights : memref<2x4xf32> = dense<[[1.0, 2.0, 3.0, 4.0], [-1.0, 0.5, 0.25, 8.0]]>
  memref.global "private" constant @sevens : memref<8xi8> = dense<-7>
  memref.global "private" constant @large : memref<2xi64> = dense<[81985529216486895, -2]>

  gpu.func @workgroup(%in: memref<16xi32>, %out: memref<16xi32>) workgroup(%a: !Attributed) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %t = gpu.thread_id x
    %i = gpu.global_id x
    %mirror = arith.subi %c7, %t : index
    %b = memref.alloc() : memref<8xi32, 3>
    %c = memref.alloca() : !Classed
    %d = memref.get_global @shared : memref<2x4xi32, 3>
    %v = memref.load %in[%i] : memref<16xi32>
    memref.store %v, %a[%t] : !Attributed
    gpu.barrier
    %va = memref.load %a[%mirror] : !Attributed
    memref.store %va, %b[%t] : memref<8xi32, 3>
    gpu.barrier
    %vb = memref.load %b[%c4] : memref<8xi32, 3>
    %sum = arith.addi %va, %vb : i32
    memref.store %sum, %c[%t] : !Classed
    gpu.barrier
    %vc = memref.load %c[%mirror] : !Classed
    %row = arith.divui %t, %c4 : index
    %col = arith.remui %t, %c4 : index
    memref.store %vc, %d[%row, %col] : memref<2x4xi32, 3>
    gpu.barrier
    %vd = memref.load %d[%row, %row] : memref<2x4xi32, 3>
    %result = arith.xori %vd, %sum : i32
    memref.store %result, %out[%i] : memref<16xi32>
    memref.dealloc %b : memref<8xi32, 3>
    gpu.return
  }

  gpu.func @private(%in: memref<8x4xf32>, %out: memref<8xf32>) private(%a: memref<4xf32, #gpu.address_space<private>>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %i = gpu.global_id x
    %b = memref.alloca(%c4) : memref<?xf32, 5>
    %total = memref.alloca() : memref<f32>
    memref.store %zero, %total[] : memref<f32>
    scf.for %j = %c0 to %c4 step %c1 {
      %cell = memref.alloca() : memref<1xf32, #spirv.storage_class<Function>>
      %v = memref.load %in[%i, %j] : memref<8x4xf32>
      memref.store %v, %cell[%c0] : memref<1xf32, #spirv.storage_class<Function>>
      %old = memref.load %total[] : memref<f32>
      %same = memref.load %cell[%c0] : memref<1xf32, #spirv.storage_class<Function>>
      %new = arith.addf %old, %same : f32
      memref.store %new, %total[] : memref<f32>
      memref.store %new, %a[%j] : memref<4xf32, #gpu.address_space<private>>
      memref.store %v, %b[%j] : memref<?xf32, 5>
    }
    %x = memref.load %a[%t] : memref<4xf32, #gpu.address_space<private>>
    %y = memref.load %b[%t] : memref<?xf32, 5>
    %product = arith.mulf %x, %y : f32
    memref.store %product, %out[%i] : memref<8xf32>
    gpu.return
  }

  gpu.func @tables(%floats: memref<2x4xf32>, %ints: memref<2x4xi64>) kernel attributes {known_block_size = array<i32: 4, 2, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %weights = memref.get_global @weights : memref<2x4xf32>
    %sevens = memref.get_global @sevens : memref<8xi8>
    %large = memref.get_global @large : memref<2xi64>
    %scales = arith.constant dense<[[1.5, 2.5, 3.5, 4.5], [5.5, 6.5, 7.5, 8.5]]> : tensor<2x4xf32>
    %steps = arith.constant dense<[1, -2, 300, 4]> : tensor<4xi16>
    %wide = arith.constant dense<[1, -20000000000]> : tensor<2xi64>
    %w = memref.load %weights[%y, %x] : memref<2x4xf32>
    %s = tensor.extract %scales[%y, %x] : tensor<2x4xf32>
    %scaled = arith.mulf %w, %s : f32
    memref.store %scaled, %floats[%y, %x] : memref<2x4xf32>
    %seven = memref.load %sevens[%x] : memref<8xi8>
    %step = tensor.extract %steps[%x] : tensor<4xi16>
    %a = arith.extsi %seven : i8 to i64
    %b = arith.extsi %step : i16 to i64
    %c = memref.load %large[%y] : memref<2xi64>
    %d = tensor.extract %wide[%y] : tensor<2xi64>
    %ab = arith.muli %a, %b : i64
    %cd = arith.addi %c, %d : i64
    %all = arith.addi %ab, %cd : i64
    memref.store %all, %ints[%y, %x] : memref<2x4xi64>
    gpu.return
  }

  gpu.func @narrow_tiles(%flags: memref<7xi1>, %bytes: memref<7xi8>, %halves: memref<7xf16>, %longs: memref<7xi64>)
      workgroup(%f: memref<7xi1, 3>, %b: memref<7xi8, 3>, %h: memref<7xf16, 3>, %l: memref<7xi64, 3>) kernel
      attributes {known_block_size = array<i32: 7, 1, 1>} {
    %c6 = arith.constant 6 : index
    %t = gpu.thread_id x
    %m = arith.subi %c6, %t : index
    %0 = memref.load %flags[%t] : memref<7xi1>
    %1 = memref.load %bytes[%t] : memref<7xi8>
    %2 = memref.load %halves[%t] : memref<7xf16>
    %3 = memref.load %longs[%t] : memref<7xi64>
    memref.store %0, %f[%m] : memref<7xi1, 3>
    memref.store %1, %b[%m] : memref<7xi8, 3>
    memref.store %2, %h[%m] : memref<7xf16, 3>
    memref.store %3, %l[%m] : memref<7xi64, 3>
    gpu.barrier
    %4 = memref.load %f[%t] : memref<7xi1, 3>
    %5 = memref.load %b[%t] : memref<7xi8, 3>
    %6 = memref.load %h[%t] : memref<7xf16, 3>
    %7 = memref.load %l[%t] : memref<7xi64, 3>
    memref.store %4, %flags[%t] : memref<7xi1>
    memref.store %5, %bytes[%t] : memref<7xi8>
    memref.store %6, %halves[%t] : memref<7xf16>
    memref.store %7, %longs[%t] : memref<7xi64>
    gpu.return
  }
}
