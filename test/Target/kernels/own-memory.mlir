// RUN: %validate
// RUN: %check --kernel=bytes --grid=1 --arg=random --arg=zeros
// RUN: %check --kernel=bounded --grid=1 --arg=random --arg=zeros
// RUN: %check --kernel=reshaped --grid=1 --arg=random --arg=3,2 --arg=zeros
// RUN: %check --kernel=tables --grid=1 --arg=zeros
// RUN: spv-opt %s --target=vulkan1.1 --kernel=tables --emit=mlir | FileCheck %s

gpu.module @kernels {
  gpu.func @bytes(%in: memref<16xi8>, %out: memref<4x2xi64>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    %words = memref.view %in[%c8][] : memref<16xi8> to memref<2xi32>
    %word = memref.load %words[%t] : memref<2xi32>

    %own = memref.alloca() : memref<16xi8>
    %halves = memref.view %own[%c0][] : memref<16xi8> to memref<4x2xi16>
    %longs = memref.view %own[%c0][] : memref<16xi8> to memref<2xi64>
    %long = arith.extsi %word : i32 to i64
    affine.store %long, %longs[0] : memref<2xi64>
    affine.store %long, %longs[1] : memref<2xi64>
    %turned = memref.transpose %halves (i, j) -> (j, i) : memref<4x2xi16> to memref<2x4xi16, strided<[1, 2]>>
    %half = arith.trunci %word : i32 to i16
    affine.store %half, %turned[0, 3] : memref<2x4xi16, strided<[1, 2]>>
    %mixed = affine.load %longs[1] : memref<2xi64>
    memref.store %mixed, %out[%c0, %t] : memref<4x2xi64>
    gpu.return
  }

  gpu.func @bounded(%in: memref<6xi32>, %out: memref<6xi32>) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %t = gpu.thread_id x
    %row, %column = affine.delinearize_index %t into (2, 3) : index, index
    %rows = affine.min affine_map<(i) -> (2, i + 1)>(%t)
    %columns = affine.apply affine_map<(i) -> (i + 1)>(%t)
    %sum = memref.alloca_scope -> i32 {
      %tile = memref.alloca(%rows, %columns) : memref<?x?xi32>
      scf.forall (%i, %j) in (%rows, %columns) {
        %x = memref.load %in[%j] : memref<6xi32>
        memref.store %x, %tile[%i, %j] : memref<?x?xi32>
      }
      %own = memref.load %tile[%row, %column] : memref<?x?xi32>
      memref.alloca_scope.return %own : i32
    }
    %mask = affine.parallel (%i) = (0) to (6) reduce ("ori") -> i32 {
      %x = affine.load %in[%i] : memref<6xi32>
      affine.yield %x : i32
    }
    %r = arith.addi %sum, %mask : i32
    %is_inside = arith.cmpi ult, %row, %rows : index
    cf.assert %is_inside, "outside"
    %at = affine.linearize_index [%column, %row] by (3, 2) : index
    memref.store %r, %out[%at] : memref<6xi32>
    gpu.return
  }

  gpu.func @reshaped(%in: memref<2x3xi32>, %shape: memref<2xindex>, %out: memref<3xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %tall = memref.reshape %in(%shape) : (memref<2x3xi32>, memref<2xindex>) -> memref<?x?xi32>
    %corner = memref.load %tall[%c2, %c1] : memref<?x?xi32>
    %whole = vector.type_cast %in : memref<2x3xi32> to memref<vector<2x3xi32>>
    %all = memref.load %whole[] : memref<vector<2x3xi32>>
    %pair = vector.extract_strided_slice %all {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x3xi32> to vector<1x2xi32>
    %flat = vector.shape_cast %pair : vector<1x2xi32> to vector<2xi32>
    %short = memref.alloc() : memref<2xi32>
    affine.vector_store %flat, %short[0] : memref<2xi32>, vector<2xi32>
    %long = memref.realloc %short : memref<2xi32> to memref<3xi32>
    memref.store %corner, %long[%c2] : memref<3xi32>
    memref.copy %long, %out : memref<3xi32> to memref<3xi32>
    memref.dealloc %long : memref<3xi32>
    gpu.return
  }

  memref.global "private" constant @halves : memref<2x2xf16> = dense<[[0.5, -1.0], [3.0, 65504.0]]>
  memref.global "private" constant @flags : memref<3xi1> = dense<[true, false, true]>
  memref.global "private" constant @pairs : memref<3xcomplex<f32>> = dense<[(1.0, 2.0), (3.0, 4.0), (5.0, 6.0)]>
  // CHECK: spirv.func @tables
  // CHECK-COUNT-3: spirv.Variable init
  // CHECK: spirv.Store
  // CHECK-NOT: spirv.Store
  gpu.func @tables(%out: memref<3xf32>) kernel attributes {known_block_size = array<i32: 3, 1, 1>} {
    %t = gpu.thread_id x
    %row, %column = affine.delinearize_index %t into (2, 2) : index, index
    %halves = memref.get_global @halves : memref<2x2xf16>
    %flags = memref.get_global @flags : memref<3xi1>
    %pairs = memref.get_global @pairs : memref<3xcomplex<f32>>
    %order = arith.constant dense<[2, 0, 1]> : tensor<3xindex>
    %at = tensor.extract %order[%t] : tensor<3xindex>
    %half = memref.load %halves[%column, %row] : memref<2x2xf16>
    %flag = memref.load %flags[%t] : memref<3xi1>
    %pair = memref.load %pairs[%at] : memref<3xcomplex<f32>>
    %x = arith.extf %half : f16 to f32
    %y = complex.im %pair : complex<f32>
    %sum = arith.addf %x, %y : f32
    %r = arith.select %flag, %sum, %y : f32
    memref.store %r, %out[%t] : memref<3xf32>
    gpu.return
  }
}
