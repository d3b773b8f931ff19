// RUN: %validate
// RUN: %check --grid=1 --arg=iota --arg=zeros --arg=3

!Part = memref<3x2xi32, strided<[4, 1], offset: 5>>
gpu.module @kernels {
  gpu.func @masked(%in: memref<4x4xi32>, %out: memref<9x4xi32>, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %pad = arith.constant -2 : i32
    %other = arith.constant dense<-1> : vector<4xi32>
    %far = arith.constant dense<[5, -1, 2, 1000]> : vector<4xi16>
    %holes = arith.constant dense<[false, true, false, true]> : vector<4xi1>
    %first = vector.create_mask %n : vector<4xi1>

    %0 = vector.maskedload %in[%n, %c1], %first, %other : memref<4x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    affine.vector_store %0, %out[0, 0] : memref<9x4xi32>, vector<4xi32>
    %1 = vector.expandload %in[%n, %c1], %holes, %other : memref<4x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    affine.vector_store %1, %out[1, 0] : memref<9x4xi32>, vector<4xi32>
    %2 = vector.gather %in[%c1, %c0] [%far], %first, %other : memref<4x4xi32>, vector<4xi16>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    affine.vector_store %2, %out[2, 0] : memref<9x4xi32>, vector<4xi32>
    %part = memref.subview %in[1, 1] [3, 2] [1, 1] : memref<4x4xi32> to !Part
    %near = arith.constant dense<[4, -1, 2, 1]> : vector<4xindex>
    %3 = vector.mask %holes, %0 {
      vector.gather %part[%c0, %c1] [%near], %first, %other : !Part, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    } : vector<4xi1> -> vector<4xi32>
    affine.vector_store %3, %out[3, 0] : memref<9x4xi32>, vector<4xi32>
    %4 = vector.mask %first {
      vector.transfer_read %in[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<4x4xi32>, vector<4xi32>
    } : vector<4xi1> -> vector<4xi32>
    affine.vector_store %4, %out[4, 0] : memref<9x4xi32>, vector<4xi32>

    vector.scatter %out[%c6, %c0] [%far], %first, %4 : memref<9x4xi32>, vector<4xi16>, vector<4xi1>, vector<4xi32>
    vector.compressstore %out[%c7, %c0], %holes, %4 : memref<9x4xi32>, vector<4xi1>, vector<4xi32>
    vector.maskedstore %out[%c8, %c1], %first, %2 : memref<9x4xi32>, vector<4xi1>, vector<4xi32>
    vector.mask %holes { vector.transfer_write %0, %out[%c6, %c0] : vector<4xi32>, memref<9x4xi32> } : vector<4xi1>
    gpu.return
  }
}
