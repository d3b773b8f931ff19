// RUN: %validate
// RUN: %check --kernel=bytes --grid=2 --arg=random --arg=random
// RUN: %check --kernel=shorts --grid=2 --arg=random --arg=random
// RUN: %check --kernel=tickets --grid=1 --arg=iota --arg=zeros

gpu.module @kernels {
  // All threads contend for one byte. Whatever their order, each draws another number.
  gpu.func @tickets(%next: memref<2xi8>, %drawn: memref<9xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c1 = arith.constant 1 : index
    %step = arith.constant 1 : i8
    %one = arith.constant 1 : i32
    %ticket = memref.atomic_rmw addi %step, %next[%c1] : (i8, memref<2xi8>) -> i8
    %at = arith.index_cast %ticket : i8 to index
    %old = memref.atomic_rmw addi %one, %drawn[%at] : (i32, memref<9xi32>) -> i32
    gpu.return
  }

  gpu.func @bytes(%in: memref<16xi8>, %out: memref<10xi8>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xi8>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw addi %v, %out[%c0] : (i8, memref<10xi8>) -> i8
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw muli %v, %out[%c1] : (i8, memref<10xi8>) -> i8
    %c2 = arith.constant 2 : index
    %2 = memref.atomic_rmw andi %v, %out[%c2] : (i8, memref<10xi8>) -> i8
    %c3 = arith.constant 3 : index
    %3 = memref.atomic_rmw ori %v, %out[%c3] : (i8, memref<10xi8>) -> i8
    %c4 = arith.constant 4 : index
    %4 = memref.atomic_rmw xori %v, %out[%c4] : (i8, memref<10xi8>) -> i8
    %c5 = arith.constant 5 : index
    %5 = memref.atomic_rmw maxs %v, %out[%c5] : (i8, memref<10xi8>) -> i8
    %c6 = arith.constant 6 : index
    %6 = memref.atomic_rmw maxu %v, %out[%c6] : (i8, memref<10xi8>) -> i8
    %c7 = arith.constant 7 : index
    %7 = memref.atomic_rmw mins %v, %out[%c7] : (i8, memref<10xi8>) -> i8
    %c8 = arith.constant 8 : index
    %8 = memref.atomic_rmw minu %v, %out[%c8] : (i8, memref<10xi8>) -> i8
    %last = arith.constant 9 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<10xi8> {
    ^bb0(%held: i8):
      %new = arith.addi %held, %v : i8
      memref.atomic_yield %new : i8
    }
    gpu.return
  }

  gpu.func @shorts(%in: memref<16xi16>, %out: memref<4xi16>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    %v = memref.load %in[%i] : memref<16xi16>
    %c0 = arith.constant 0 : index
    %0 = memref.atomic_rmw addi %v, %out[%c0] : (i16, memref<4xi16>) -> i16
    %c1 = arith.constant 1 : index
    %1 = memref.atomic_rmw mins %v, %out[%c1] : (i16, memref<4xi16>) -> i16
    %c2 = arith.constant 2 : index
    %2 = memref.atomic_rmw maxu %v, %out[%c2] : (i16, memref<4xi16>) -> i16
    %last = arith.constant 3 : index
    %old = memref.generic_atomic_rmw %out[%last] : memref<4xi16> {
    ^bb0(%held: i16):
      %new = arith.addi %held, %v : i16
      memref.atomic_yield %new : i16
    }
    gpu.return
  }
}
