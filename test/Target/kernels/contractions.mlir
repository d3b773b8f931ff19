// RUN: %validate
// RUN: %check --kernel=products --grid=1 --arg=random --arg=random --arg=random --arg=2
// RUN: %check --kernel=reductions --grid=1 --arg=random --arg=zeros --arg=2

#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
gpu.module @kernels {
  gpu.func @products(%a: memref<vector<3x2xi8>>, %b: memref<vector<4x3xi8>>, %out: memref<4xvector<2x4xi32>>, %n: index)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %a[] : memref<vector<3x2xi8>>
    %y = memref.load %b[] : memref<vector<4x3xi8>>
    %acc = affine.load %out[0] : memref<4xvector<2x4xi32>>
    %all = vector.contract #matmul %x, %y, %acc : vector<3x2xi8>, vector<4x3xi8> into vector<2x4xi32>
    affine.store %all, %out[0] : memref<4xvector<2x4xi32>>

    %mask = vector.create_mask %n, %n, %n : vector<2x4x3xi1>
    %some = vector.mask %mask { vector.contract #matmul %x, %y, %acc : vector<3x2xi8>, vector<4x3xi8> into vector<2x4xi32> }
        : vector<2x4x3xi1> -> vector<2x4xi32>
    affine.store %some, %out[1] : memref<4xvector<2x4xi32>>

    %row = vector.extract %all[1] : vector<4xi32> from vector<2x4xi32>
    %pair = vector.shuffle %row, %row [3, 0] : vector<4xi32>, vector<4xi32>
    %outer = vector.outerproduct %pair, %row : vector<2xi32>, vector<4xi32>
    affine.store %outer, %out[2] : memref<4xvector<2x4xi32>>
    %corner = vector.constant_mask [1, 3] : vector<2x4xi1>
    %most = vector.mask %corner { vector.outerproduct %pair, %row, %acc {kind = #vector.kind<maxsi>} : vector<2xi32>, vector<4xi32> }
        : vector<2x4xi1> -> vector<2x4xi32>
    affine.store %most, %out[3] : memref<4xvector<2x4xi32>>
    gpu.return
  }

  gpu.func @reductions(%in: memref<vector<2x3xf32>>, %out: memref<6x3xf32>, %n: index)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %in[] : memref<vector<2x3xf32>>
    %row = vector.extract %x[1] : vector<3xf32> from vector<2x3xf32>
    %mask = vector.create_mask %n, %n : vector<2x3xi1>
    %sums = vector.mask %mask { vector.multi_reduction <add>, %x, %row [0] : vector<2x3xf32> to vector<3xf32> }
        : vector<2x3xi1> -> vector<3xf32>
    affine.vector_store %sums, %out[0, 0] : memref<6x3xf32>, vector<3xf32>

    %first = vector.create_mask %n : vector<3xi1>
    %least = vector.mask %first { vector.reduction <minimumf>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
    affine.store %least, %out[1, 0] : memref<6x3xf32>

    %start = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
    %before, %last = vector.scan <mul>, %x, %start {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xf32>, vector<2xf32>
    affine.vector_store %before, %out[2, 0] : memref<6x3xf32>, vector<2x3xf32>
    affine.vector_store %last, %out[1, 1] : memref<6x3xf32>, vector<2xf32>
    %upto, %total = vector.scan <add>, %x, %row {inclusive = true, reduction_dim = 0 : i64} : vector<2x3xf32>, vector<3xf32>
    affine.vector_store %upto, %out[4, 0] : memref<6x3xf32>, vector<2x3xf32>
    gpu.return
  }
}
