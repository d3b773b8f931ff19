// Loops whose rounds run in any order, and indices as digits.
// RUN: spv-run %s | FileCheck %s --match-full-lines
// RUN: spv-opt %s --canonicalize -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines
// RUN: spv-opt %s --scf-forall-to-for -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines
// RUN: spv-opt %s --scf-forall-to-parallel --scf-parallel-loop-tiling=parallel-loop-tile-sizes=5,3 -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines
// RUN: spv-opt %s --scf-forall-to-parallel --scf-parallel-loop-tiling='parallel-loop-tile-sizes=5,3 no-min-max-bounds' -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines

func.func @digits(%index: index, %radix: index) -> vector<5xindex> {
  %d:4 = affine.delinearize_index %index into (3, %radix, 4) : index, index, index, index
  %middle = affine.linearize_index [%d#3, %d#1, %d#2] by (3, %radix) : index
  %joined = affine.linearize_index disjoint [%d#1, %d#3] by (3, 4) : index
  %e:3 = affine.delinearize_index %joined into (3, 2, 2) : index, index, index
  %all = vector.from_elements %d#0, %middle, %e#0, %e#1, %e#2 : vector<5xindex>
  return %all : vector<5xindex>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %index = arith.constant 1234 : index
  %digits = func.call @digits(%index, %c5) : (index, index) -> vector<5xindex>
  // CHECK: ( 20, 38, 1, 1, 0 )
  vector.print %digits : vector<5xindex>

  %out = memref.alloca() : memref<12xindex>
  scf.forall (%i) in (12) {
    memref.store %c0, %out[%i] : memref<12xindex>
  }
  scf.forall (%i, %j, %k) = (0, 1, 7) to (2, %c5, 8) step (1, 3, 1) {
    %at = affine.linearize_index [%i, %j] by (2, 6) : index
    %value = arith.addi %at, %k : index
    memref.store %value, %out[%at] : memref<12xindex>
  }
  %all = vector.load %out[%c0] : memref<12xindex>, vector<12xindex>
  // CHECK-NEXT: ( 0, 8, 0, 0, 11, 0, 0, 14, 0, 0, 17, 0 )
  vector.print %all : vector<12xindex>

  %sum, %power = affine.parallel (%i, %j) = (0, max(1, symbol(%c0))) to (min(symbol(%c5), 9), 6) step (2, 3) reduce ("addi", "muli") -> (i32, i32) {
    %product = arith.muli %i, %j : index
    %term = arith.index_cast %product : index to i32
    %column = arith.index_cast %j : index to i32
    affine.yield %term, %column : i32, i32
  }
  // CHECK-NEXT: 30
  vector.print %sum : i32
  // CHECK-NEXT: 64
  vector.print %power : i32
  return
}
