// RUN: %validate
// RUN: spv-opt %s --target=vulkan1.1 --features=+Float16 --emit=mlir | FileCheck %s
// RUN: spv-opt %s --target=opencl2.2 --kernel=unaligned --emit=mlir | FileCheck %s --check-prefix=CL
// RUN: spv-opt %s --target=vulkan1.3 --features=+DotProduct,+DotProductInput4x8BitPacked --kernel=bytes --emit=mlir \
// RUN:   | FileCheck %s --check-prefix=DOT --implicit-check-not=IMul
// RUN: %check --kernel=edges --grid=1 --arg=random:27 --arg=zeros:27
// RUN: %check --kernel=unaligned --grid=1 --arg=random --arg=zeros
// RUN: %check --kernel=ordered --grid=1 --arg=random
// RUN: %check --kernel=bytes --grid=1 --arg=-128,127,-1,0,5,-7,100,-99 --arg=255,128,1,0,9,200,3,77 --arg=zeros --arg=zeros
// RUN: %check --kernel=halves --grid=1 --arg=random --arg=zeros
// RUN: %check --kernel=tiles --grid=1 --arg=random --arg=zeros

!tile = memref<8x8xf32, #gpu.address_space<workgroup>>
!half_tile = memref<32xf16, #gpu.address_space<workgroup>>
gpu.module @kernels {
  // Whole vectors where all lanes are within bounds, and scalars at the edge, through two variables of one binding.
  // CHECK: @edges_arg_1 bind(0, 0) {{.*}}rtarray<f32, stride=4>
  // CHECK: @edges_arg_2 bind(0, 0) {{.*}}rtarray<vector<4xf32>, stride=16>
  // CHECK-LABEL: spirv.func @edges
  // CHECK: spirv.Load "StorageBuffer" %{{.*}} : vector<4xf32>
  // CHECK-COUNT-4: spirv.Load "StorageBuffer" %{{.*}} : f32
  // CHECK: spirv.Store "StorageBuffer" %{{.*}} : vector<4xf32>
  gpu.func @edges(%in: memref<?xf32>, %out: memref<?xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c4 = arith.constant 4 : index
    %pad = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %at = arith.muli %t, %c4 : index
    %v = vector.transfer_read %in[%at], %pad : memref<?xf32>, vector<4xf32>
    vector.transfer_write %v, %out[%at] : vector<4xf32>, memref<?xf32>
    gpu.return
  }

  // Elements 1 to 6 of eight: a scalar, two pairs and a scalar. The stores have no known alignment.
  // CHECK-LABEL: spirv.func @unaligned
  // CHECK: spirv.Load "StorageBuffer" %{{.*}} : i32
  // CHECK-COUNT-2: spirv.Load "StorageBuffer" %{{.*}} : vector<2xi32>
  // CHECK: spirv.Load "StorageBuffer" %{{.*}} : i32
  // CHECK-COUNT-6: spirv.Store "StorageBuffer" %{{.*}} : i32
  // CL: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 4] : vector<4xi32>
  // CL: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 4] : vector<4xi32>
  gpu.func @unaligned(%in: memref<4x8xi32>, %out: memref<4x7xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %v = vector.load %in[%t, %c1] : memref<4x8xi32>, vector<6xi32>
    vector.store %v, %out[%t, %c0] : memref<4x7xi32>, vector<6xi32>
    gpu.return
  }

  // No access moves across another that it may overlap.
  // CHECK-LABEL: spirv.func @ordered
  // CHECK-NOT: vector<2xi32>
  // CHECK: spirv.Return
  gpu.func @ordered(%m: memref<4xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %a = memref.load %m[%c0] : memref<4xi32>
    memref.store %a, %m[%c1] : memref<4xi32>
    %b = memref.load %m[%c1] : memref<4xi32>
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %m[%c0] : memref<4xi32>
    memref.store %a, %m[%c2] : memref<4xi32>
    %always = arith.cmpi sge, %a, %b : i32
    scf.if %always {
      memref.store %sum, %m[%c2] : memref<4xi32>
    }
    memref.store %b, %m[%c3] : memref<4xi32>
    gpu.return
  }

  // A whole word needs no atomic, although the target cannot store bytes.
  // CHECK-LABEL: spirv.func @bytes
  // CHECK-COUNT-2: spirv.Load "StorageBuffer" %{{.*}} : vector<2xi32>
  // CHECK-NOT: Atomic
  // CHECK: spirv.Store "StorageBuffer" %{{.*}} : vector<2xi32>
  // DOT-COUNT-2: spirv.SDot %{{.*}}PackedVectorFormat4x8Bit
  // DOT-COUNT-2: spirv.SUDot
  gpu.func @bytes(%a: memref<8xi8>, %b: memref<8xi8>, %sums: memref<8xi8>, %dots: memref<2xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %seven = arith.constant 7 : i32
    %x = vector.load %a[%c0] : memref<8xi8>, vector<8xi8>
    %y = vector.load %b[%c0] : memref<8xi8>, vector<8xi8>
    %sum = arith.addi %x, %y : vector<8xi8>
    vector.store %sum, %sums[%c0] : memref<8xi8>, vector<8xi8>
    %signed = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                               iterator_types = ["reduction"]} %x, %y, %seven : vector<8xi8>, vector<8xi8> into i32
    memref.store %signed, %dots[%c0] : memref<2xi32>
    %wide_x = arith.extsi %x : vector<8xi8> to vector<8xi32>
    %wide_y = arith.extui %y : vector<8xi8> to vector<8xi32>
    %products = arith.muli %wide_y, %wide_x : vector<8xi32>
    %mixed = vector.reduction <add>, %products : vector<8xi32> into i32
    memref.store %mixed, %dots[%c1] : memref<2xi32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @halves
  // CHECK: spirv.Load "StorageBuffer" %{{.*}} : vector<4xi32>
  // CHECK: spirv.Store "Workgroup" %{{.*}} : vector<4xi32>
  // CHECK-COUNT-2: spirv.Load "Workgroup" %{{.*}} : i32
  // CHECK: spirv.Store "StorageBuffer" %{{.*}} : vector<2xi32>
  gpu.func @halves(%in: memref<32xf16>, %out: memref<16xf16>) workgroup(%tile: !half_tile) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    %eight = arith.muli %t, %c8 : index
    %four = arith.muli %t, %c4 : index
    %v = vector.load %in[%eight] : memref<32xf16>, vector<8xf16>
    vector.store %v, %tile[%eight] : !half_tile, vector<8xf16>
    gpu.barrier
    %w = vector.load %tile[%four] : !half_tile, vector<4xf16>
    %squares = arith.mulf %w, %w : vector<4xf16>
    vector.store %squares, %out[%four] : memref<16xf16>, vector<4xf16>
    gpu.return
  }

  // The tile is stored lane by lane, transposed, and loaded in rows.
  // CHECK-LABEL: spirv.func @tiles
  // CHECK: spirv.Load "StorageBuffer" %{{.*}} : vector<4xf32>
  // CHECK-COUNT-4: spirv.Store "Workgroup" %{{.*}} : f32
  // CHECK: spirv.Load "Workgroup" %{{.*}} : vector<4xf32>
  gpu.func @tiles(%in: memref<8x8xf32>, %out: memref<8x2xvector<4xf32>>) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 2, 8, 1>} {
    %c4 = arith.constant 4 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = arith.muli %x, %c4 : index
    %v = vector.load %in[%y, %column] : memref<8x8xf32>, vector<4xf32>
    vector.transfer_write %v, %tile[%column, %y] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, !tile
    gpu.barrier
    %w = vector.load %tile[%y, %column] : !tile, vector<4xf32>
    memref.store %w, %out[%y, %x] : memref<8x2xvector<4xf32>>
    gpu.return
  }
}
