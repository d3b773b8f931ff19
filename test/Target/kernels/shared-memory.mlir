// The block size folds to a constant, and the launch says how much shared memory there is.
// RUN: %validate
// RUN: %check --arg=iota --expect=0=12,0,12,8,4,5,6,7

!Bytes = memref<?xi8, #gpu.address_space<workgroup>>
!Floats = memref<4xf32, #gpu.address_space<workgroup>>
!Count = memref<i32, #gpu.address_space<workgroup>>
func.func @main(%data: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %bytes = arith.constant 20 : i32
  %size = memref.dim %data, %c0 : memref<8xf32>
  %half = arith.divui %size, %c2 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%bx = %half, %by = %c1, %bz = %c1) dynamic_shared_memory_size %bytes {
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %shared = gpu.dynamic_shared_memory : !Bytes
    %count = memref.view %shared[%c0][] : !Bytes to !Count
    %floats = memref.view %shared[%c4][] : !Bytes to !Floats
    %own = memref.load %data[%t] : memref<8xf32>
    memref.store %own, %floats[%t] : !Floats
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {
      memref.store %zero, %count[] : !Count
    }
    gpu.barrier
    %before = memref.atomic_rmw addi %one, %count[] : (i32, !Count) -> i32
    %old = memref.atomic_rmw maximumf %own, %floats[%c1] : (f32, !Floats) -> f32
    gpu.barrier
    %other = arith.xori %t, %c1 : index
    %theirs = memref.load %floats[%other] : !Floats
    %threads = memref.load %count[] : !Count
    %factor = arith.sitofp %threads : i32 to f32
    %r = arith.mulf %theirs, %factor : f32
    memref.store %r, %data[%t] : memref<8xf32>
    gpu.terminator
  }
  return
}
