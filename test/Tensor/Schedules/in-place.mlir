// Ops that overwrite what their neighbours read share a kernel only where each element stays with one thread.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} N=5 N=70 N=?70 | FileCheck %s
// CHECK-COUNT-3: {{: copy reduce transpose$}}

!all = memref<{N}x{N}xi32>
!rows = memref<{N}xi32>
#all = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>

func.func @main(%x: memref<{N}x{N}xi32>, %start: memref<{N}xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : !all
  %any = memref.alloc(%n, %n) : memref<?x?xi32>
  %y = memref.cast %any : memref<?x?xi32> to !all
  linalg.copy ins(%x : !all) outs(%y : !all)
  linalg.reduce { arith.addi } ins(%y : !all) outs(%start : !rows) dimensions = [1]
  linalg.elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = [#all, #rows, #all]
      ins(%y, %start : !all, !rows) outs(%y : !all)
  linalg.mul ins(%start, %start : !rows, !rows) outs(%start : !rows)
  linalg.transpose ins(%y : !all) outs(%x : !all) permutation = [1, 0]
  memref.dealloc %any : memref<?x?xi32>
  return
}
