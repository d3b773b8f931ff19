// Contractions, reductions and scans, with and without masks.
// RUN: spv-run %s | FileCheck %s --match-full-lines
// RUN: spv-opt %s --canonicalize -o %t.mlir && spv-run %t.mlir | FileCheck %s --match-full-lines

#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @main() {
  %a = arith.constant dense<[[1, -2, 3], [4, 5, 100]]> : vector<2x3xi8>
  %b = arith.constant dense<[[7, 8, 9], [-1, 0, 100]]> : vector<2x3xi8>
  %acc = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %product = vector.contract #matmul %a, %b, %acc : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  // CHECK: ( ( 19, 970 ), ( 302, 10000 ) )
  vector.print %product : vector<2x2xi32>

  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %u = arith.constant dense<[10, 20]> : vector<2xi32>
  %v = arith.constant dense<[1, -1, 2]> : vector<3xi32>
  %outer = vector.outerproduct %u, %v, %m : vector<2xi32>, vector<3xi32>
  // CHECK-NEXT: ( ( 11, -8, 23 ), ( 24, -15, 46 ) )
  vector.print %outer : vector<2x3xi32>
  %three = arith.constant 3 : i32
  %scaled = vector.outerproduct %v, %three : vector<3xi32>, i32
  // CHECK-NEXT: ( 3, -3, 6 )
  vector.print %scaled : vector<3xi32>
  %columns = vector.multi_reduction <mul>, %m, %v [0] : vector<2x3xi32> to vector<3xi32>
  // CHECK-NEXT: ( 4, -10, 36 )
  vector.print %columns : vector<3xi32>
  %box = vector.constant_mask [2, 2] : vector<2x3xi1>
  %rows = vector.mask %box { vector.multi_reduction <add>, %m, %u [1] : vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  // CHECK-NEXT: ( 13, 29 )
  vector.print %rows : vector<2xi32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %greatest = vector.mask %two { vector.reduction <maxsi>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  // CHECK-NEXT: 1
  vector.print %greatest : i32

  %sums, %last = vector.scan <add>, %m, %u {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  // CHECK-NEXT: ( ( 1, 3, 6 ), ( 4, 9, 15 ) )
  vector.print %sums : vector<2x3xi32>
  // CHECK-NEXT: ( 6, 15 )
  vector.print %last : vector<2xi32>
  %before, %rest = vector.scan <add>, %m, %v {inclusive = false, reduction_dim = 0} : vector<2x3xi32>, vector<3xi32>
  // CHECK-NEXT: ( ( 1, -1, 2 ), ( 2, 1, 5 ) )
  vector.print %before : vector<2x3xi32>
  // CHECK-NEXT: ( 2, 1, 5 )
  vector.print %rest : vector<3xi32>
  return
}
