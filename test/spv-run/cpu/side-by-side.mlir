// Blocks that run side by side leave what they would leave in turn.
// RUN: spv-run %s --threads=1 > %t.one && spv-run %s | diff - %t.one && FileCheck %s < %t.one

// Launches are ordered, and each sees what the one before has written, also in a global.
// CHECK: ( 4092, 4094 )
// Printing keeps the order of blocks.
// CHECK-NEXT: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31

// The first fault is reported, and what no block wrote stays uninitialized.
// RUN: not spv-run %s --kernel=faults --arg=1500 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: out of bounds: index [1500] {{.*}} in thread [28, 0, 0] of block [23, 0, 0]
// RUN: not spv-run %s --kernel=faults --arg=2049 2>&1 | FileCheck %s --check-prefix=GAP
// GAP: returns uninitialized memory: element 2048

memref.global "private" @doubled : memref<2048xi16> = uninitialized

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c2046 = arith.constant 2046 : index
  %ids = memref.alloc() : memref<2048xi16>
  %doubled = memref.get_global @doubled : memref<2048xi16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c32, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %id = arith.index_cast %i : index to i16
    memref.store %id, %ids[%i] : memref<2048xi16>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c32, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %same = memref.get_global @doubled : memref<2048xi16>
    %id = memref.load %ids[%i] : memref<2048xi16>
    memref.store %id, %same[%i] : memref<2048xi16>
    %again = memref.load %same[%i] : memref<2048xi16>
    %twice = arith.addi %id, %again : i16
    memref.store %twice, %same[%i] : memref<2048xi16>
    gpu.terminator
  }
  %last = vector.load %doubled[%c2046] : memref<2048xi16>, vector<2xi16>
  vector.print %last : vector<2xi16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c32, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      gpu.printf "%d ", %bx : index
    }
    gpu.terminator
  }
  return
}

func.func @faults(%size: index) -> memref<?xindex> {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %ids = memref.alloc(%size) : memref<?xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c32, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    memref.store %i, %ids[%i] : memref<?xindex>
    gpu.terminator
  }
  return %ids : memref<?xindex>
}
