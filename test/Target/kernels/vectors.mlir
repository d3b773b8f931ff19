// RUN: %validate
// RUN: %check --kernel=transfers --grid=1 --arg=random:5x7 --arg=zeros:7x5
// RUN: %check --kernel=tiles --grid=1 --arg=random --arg=random

gpu.module @kernels {
  gpu.func @transfers(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel attributes {known_block_size = array<i32: 2, 3, 1>} {
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %pad = arith.constant -1.0 : f32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %row = arith.muli %y, %c2 : index
    %col = arith.muli %x, %c4 : index
    %tile = vector.transfer_read %in[%row, %col], %pad : memref<?x?xf32>, vector<2x4xf32>
    %first = vector.transfer_read %in[%row, %col], %pad {in_bounds = [true, false], permutation_map = affine_map<(d0, d1) -> (0, d1)>}
        : memref<?x?xf32>, vector<2x4xf32>
    %sum = vector.fma %tile, %first, %tile : vector<2x4xf32>
    vector.transfer_write %sum, %out[%col, %row] {permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : vector<2x4xf32>, memref<?x?xf32>
    gpu.return
  }

  gpu.func @tiles(%bytes: memref<4x2x16xi8>, %words: memref<4xvector<3xi32>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %0 = vector.load %bytes[%t, %c0, %c0] : memref<4x2x16xi8>, vector<2x16xi8>
    %1 = vector.bitcast %0 : vector<2x16xi8> to vector<2x4xi32>
    %2 = vector.transpose %1, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
    %3 = vector.extract %2[%t] : vector<2xi32> from vector<4x2xi32>
    %4 = memref.load %words[%t] : memref<4xvector<3xi32>>
    %5 = vector.shuffle %3, %4 [4, 0, 1] : vector<2xi32>, vector<3xi32>
    memref.store %5, %words[%t] : memref<4xvector<3xi32>>
    %6 = vector.shape_cast %2 : vector<4x2xi32> to vector<2x4xi32>
    %7 = vector.insert_strided_slice %4, %6 {offsets = [1, 1], strides = [1]} : vector<3xi32> into vector<2x4xi32>
    %8 = vector.bitcast %7 : vector<2x4xi32> to vector<2x16xi8>
    vector.store %8, %bytes[%t, %c0, %c0] : memref<4x2x16xi8>, vector<2x16xi8>
    gpu.return
  }
}
