// Every gpu.dynamic_shared_memory of a block is the same memory, of the size that the launch gives.
// RUN: spv-run %s | FileCheck %s --match-full-lines

// CHECK: ( 3, 2, 1, 0, 4, 3, 2, 1, 24 )
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<4xi32, #gpu.address_space<workgroup>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %size = arith.constant 24 : i32
  %out = memref.alloc() : memref<9xi32>
  %any = memref.cast %out : memref<9xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  gpu.memset %out, %size : memref<9xi32>, i32
  gpu.launch blocks(%x, %y, %z) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c4, %by = %c1, %bz = %c1)
      dynamic_shared_memory_size %size {
    %first = gpu.dynamic_shared_memory : !bytes
    %written = memref.view %first[%c8][] : !bytes to !words
    %sum = arith.addi %x, %i : index
    %value = arith.index_cast %sum : index to i32
    memref.store %value, %written[%i] : !words
    gpu.barrier
    %second = gpu.dynamic_shared_memory : !bytes
    %read = memref.view %second[%c8][] : !bytes to !words
    %mirror = arith.subi %c3, %i : index
    %other = memref.load %read[%mirror] : !words
    %at = affine.linearize_index [%x, %i] by (4) : index
    memref.store %other, %out[%at] : memref<9xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<9xi32>, vector<9xi32>
  vector.print %all : vector<9xi32>
  return
}
