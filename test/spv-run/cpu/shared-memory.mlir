// A launch gives the size of dynamic shared memory, which each block has to itself.
// RUN: spv-run %s --kernel=swap --arg=8 --arg=iota --expect=1=1,0
// RUN: not spv-run %s --kernel=swap --arg=4 --arg=iota 2>&1 | FileCheck %s
// CHECK: 'memref.view' op is out of bounds: 8 bytes from byte 0 of 4

// A barrier of the subgroup orders its lanes, and no others.
// RUN: sed 's/gpu.barrier$/gpu.barrier scope <subgroup>/' %s > %t.mlir
// RUN: spv-run %t.mlir --kernel=swap --arg=8 --arg=iota --expect=1=1,0
// RUN: sed 's/arith.subi/arith.shrui/' %t.mlir | sed 's/shrui .c1,/shrui %%c0,/' > %t.first.mlir
// RUN: spv-run %t.first.mlir --kernel=swap --arg=8 --arg=iota --expect=1=0,0
// RUN: not spv-run %t.first.mlir --kernel=swap --arg=8 --arg=iota --subgroup-size=1 2>&1 | FileCheck %s --check-prefix=APART
// APART: is in a data race

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!pair = memref<2xi32, #gpu.address_space<workgroup>>

func.func @swap(%size: i32, %a: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %size {
    %memory = gpu.dynamic_shared_memory : !bytes
    %pair = memref.view %memory[%c0][] : !bytes to !pair
    %own = memref.load %a[%t] : memref<2xi32>
    memref.store %own, %pair[%t] : !pair
    gpu.barrier
    %again = gpu.dynamic_shared_memory : !bytes
    %same = memref.view %again[%c0][] : !bytes to !pair
    %other = arith.subi %c1, %t : index
    %swapped = memref.load %same[%other] : !pair
    memref.store %swapped, %a[%t] : memref<2xi32>
    gpu.terminator
  }
  return
}
