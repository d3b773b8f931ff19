// RUN: spv-opt --gpu-map-parallel-loops --convert-parallel-loops-to-gpu %s -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: spv-run %s | FileCheck %s --check-prefix=OUT
// RUN: spv-run %t.mlir | FileCheck %s --check-prefix=OUT

// The last tile is short, so its spare threads are turned off.
// CHECK-LABEL: func @tiles
// CHECK: gpu.launch
// CHECK: scf.if
// CHECK-NOT: scf.parallel
func.func @tiles(%out: memref<10xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  scf.parallel (%tile) = (%c0) to (%c10) step (%c4) {
    %size = affine.min affine_map<(i) -> (4, 10 - i)>(%tile)
    scf.parallel (%i) = (%c0) to (%size) step (%c1) {
      %at = arith.addi %tile, %i : index
      memref.store %at, %out[%at] : memref<10xindex>
    }
  }
  return
}

// The initial value counts once.
// CHECK-LABEL: func @sums
// CHECK: %[[SUM:.*]] = gpu.all_reduce
// CHECK: arith.addi %c100_i32, %[[SUM]]
func.func @sums(%out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %start = arith.constant 100 : i32
  scf.parallel (%row) = (%c0) to (%c2) step (%c1) {
    %sum = scf.parallel (%i) = (%c1) to (%c7) step (%c2) init (%start) -> i32 {
      %both = arith.addi %row, %i : index
      %term = arith.index_cast %both : index to i32
      scf.reduce(%term : i32) {
      ^bb0(%a: i32, %b: i32):
        %c = arith.addi %a, %b : i32
        scf.reduce.return %c : i32
      }
    }
    memref.store %sum, %out[%row] : memref<2xi32>
  }
  return
}

// Every thread would add to the element.
// CHECK-LABEL: func @update_around_a_loop
// CHECK-NOT: gpu.launch
func.func @update_around_a_loop(%out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%row) = (%c0) to (%c2) step (%c1) {
    scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    }
    %old = memref.load %out[%row] : memref<2xi32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %out[%row] : memref<2xi32>
  }
  return
}

// OUT: ( 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 )
// OUT-NEXT: ( 218, 224 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %counts = memref.alloc() : memref<10xindex>
  func.call @tiles(%counts) : (memref<10xindex>) -> ()
  %a = vector.load %counts[%c0] : memref<10xindex>, vector<10xindex>
  vector.print %a : vector<10xindex>
  %sums = memref.alloc() : memref<2xi32>
  func.call @sums(%sums) : (memref<2xi32>) -> ()
  func.call @update_around_a_loop(%sums) : (memref<2xi32>) -> ()
  %b = vector.load %sums[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %b : vector<2xi32>
  return
}
