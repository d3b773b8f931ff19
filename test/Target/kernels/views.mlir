// RUN: %validate
// RUN: %check --kernel=strided --grid=1 --arg=random:6x9 --arg=zeros:3x4
// RUN: %check --kernel=reshape --grid=1 --arg=iota:4x6 --arg=zeros
// RUN: %check --kernel=copy --grid=1 --arg=random:4x5 --arg=zeros:5x4
// RUN: %check --kernel=ping_pong --grid=1 --arg=random --arg=random --arg=3

!Any = memref<?x?xf32, strided<[?, ?], offset: ?>>
!Row = memref<?xi16, strided<[1], offset: ?>>
!Column = memref<?xi16, strided<[?], offset: ?>>
gpu.module @kernels {
  gpu.func @strided(%in: !Any, %out: memref<?x?xf32>) kernel attributes {known_block_size = array<i32: 8, 4, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %rows = memref.dim %out, %c0 : memref<?x?xf32>
    %cols = memref.dim %out, %c1 : memref<?x?xf32>
    %odd = memref.subview %in[1, 1] [%rows, %cols] [2, 2] : !Any to !Any
    %x_ok = arith.cmpi ult, %x, %cols : index
    %y_ok = arith.cmpi ult, %y, %rows : index
    %ok = arith.andi %x_ok, %y_ok : i1
    scf.if %ok {
      %v = memref.load %odd[%y, %x] : !Any
      memref.store %v, %out[%y, %x] : memref<?x?xf32>
    }
    gpu.return
  }

  gpu.func @reshape(%in: memref<?x6xi32>, %out: memref<24xi32>) kernel attributes {known_block_size = array<i32: 3, 2, 4>} {
    %c0 = arith.constant 0 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %rows = memref.dim %in, %c0 : memref<?x6xi32>
    %flat = memref.collapse_shape %in [[0, 1]] : memref<?x6xi32> into memref<?xi32>
    %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [%rows, 2, 3] : memref<?xi32> into memref<?x2x3xi32>
    %fixed = memref.cast %cube : memref<?x2x3xi32> to memref<4x2x3xi32>
    %base, %offset, %size, %stride = memref.extract_strided_metadata %out : memref<24xi32> -> memref<i32>, index, index, index
    %turned = memref.reinterpret_cast %base to offset: [0], sizes: [4, 2, 3], strides: [1, 4, 8]
        : memref<i32> to memref<4x2x3xi32, strided<[1, 4, 8]>>
    %v = memref.load %fixed[%z, %y, %x] : memref<4x2x3xi32>
    memref.store %v, %turned[%z, %y, %x] : memref<4x2x3xi32, strided<[1, 4, 8]>>
    gpu.return
  }

  gpu.func @copy(%in: memref<?x?xi16>, %out: memref<?x?xi16>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %n = memref.dim %in, %c1 : memref<?x?xi16>
    %row = memref.subview %in[%t, 0] [1, %n] [1, 1] : memref<?x?xi16> to !Row
    %column = memref.subview %out[0, %t] [%n, 1] [1, 1] : memref<?x?xi16> to !Column
    %own = memref.alloca() : memref<5xi16>
    memref.copy %row, %own : !Row to memref<5xi16>
    memref.copy %own, %column : memref<5xi16> to !Column
    gpu.return
  }

  gpu.func @ping_pong(%a: memref<8xi32>, %b: memref<8xi32>, %rounds: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    %next = arith.addi %t, %c1 : index
    %right = arith.remui %next, %c8 : index
    %last:2 = scf.for %round = %c0 to %rounds step %c1 iter_args(%from = %a, %to = %b) -> (memref<8xi32>, memref<8xi32>) {
      %x = memref.load %from[%t] : memref<8xi32>
      %y = memref.load %from[%right] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %to[%t] : memref<8xi32>
      gpu.barrier
      scf.yield %to, %from : memref<8xi32>, memref<8xi32>
    }
    %odd = arith.index_cast %t : index to i1
    %chosen = arith.select %odd, %last#0, %last#1 : memref<8xi32>
    %id = arith.index_cast %t : index to i32
    %old = memref.atomic_rmw addi %id, %chosen[%t] : (i32, memref<8xi32>) -> i32
    gpu.return
  }
}
