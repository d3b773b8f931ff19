// Whatever size a kernel's subgroups get, it and the reference agree on it.
// RUN: %validate
// RUN: %check --kernel=ids --grid=2 --arg=zeros
// RUN: %check --kernel=types --grid=1 --arg=iota --arg=iota --arg=iota --arg=iota
// RUN: %check --kernel=rotate --grid=1 --arg=iota

// A shuffle's width is a least size, so these values hold on every device.
// RUN: %check --kernel=wide --grid=1 --arg=iota --expect=0=32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
// RUN: %check --kernel=requested --grid=1 --arg=zeros --expect=0=[128]
// RUN: %check --kernel=requested --grid=1 --arg=zeros --expect=0=[256] --subgroup-size=256
// RUN: spv-run %s --kernel=requested --grid=1 --arg=zeros --expect=0=[128]

// RUN: %check --kernel=twice --grid=1 --arg=iota --arg=zeros --expect=0=5,5,5,5,5,5 --expect=1=15,15,15,15,15,15
// RUN: %check --kernel=partial --grid=1 --arg=iota

// A value that was read before a barrier is kept, whatever is stored after it.
// RUN: %check --kernel=held --grid=1 --arg=iota --expect=0=5,4,3,2,1,0

gpu.module @kernels {
  // Rows of whole subgroups, so that the device's own can be used.
  gpu.func @ids(%out: memref<2x128x5xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 2>} {
    %c0 = arith.constant 0 : index
    %z = gpu.thread_id z
    %x = gpu.global_id x
    %lane = gpu.lane_id
    %id = gpu.subgroup_id : index
    %size = gpu.subgroup_size : index
    %count = gpu.num_subgroups : index
    %own = arith.index_cast %x : index to i32
    %sum = gpu.subgroup_reduce add %own : (i32) -> i32
    %total = gpu.all_reduce add %own {} : (i32) -> i32
    %both = arith.addi %sum, %total : i32
    %wide = arith.index_cast %both : i32 to index
    %all = vector.from_elements %lane, %id, %size, %count, %wide : vector<5xindex>
    %narrow = arith.index_cast %all : vector<5xindex> to vector<5xi32>
    vector.store %narrow, %out[%z, %x, %c0] : memref<2x128x5xi32>, vector<5xi32>
    gpu.return
  }

  gpu.func @types(%a: memref<64xi64>, %b: memref<64xi8>, %c: memref<64xf16>, %d: memref<64xi32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %three = arith.constant 3 : i32
    %0 = memref.load %a[%t] : memref<64xi64>
    %1 = memref.load %b[%t] : memref<64xi8>
    %2 = memref.load %c[%t] : memref<64xf16>
    %3 = memref.load %d[%t] : memref<64xi32>
    %4 = gpu.subgroup_reduce add %0 : (i64) -> i64
    %5 = gpu.subgroup_reduce maxsi %1 : (i8) -> i8
    %6 = gpu.subgroup_reduce maxnumf %2 : (f16) -> f16
    %block = gpu.block_id x
    %first = arith.index_cast %block : index to i32
    %lane = arith.addi %first, %three : i32
    %7 = gpu.subgroup_broadcast %3, specific_lane %lane : i32
    %is_three = arith.cmpi eq, %3, %three : i32
    %any = gpu.subgroup_reduce or %is_three : (i1) -> i1
    %8 = arith.select %any, %3, %7 : i32
    memref.store %4, %a[%t] : memref<64xi64>
    memref.store %5, %b[%t] : memref<64xi8>
    memref.store %6, %c[%t] : memref<64xf16>
    memref.store %8, %d[%t] : memref<64xi32>
    gpu.return
  }

  // Lanes beyond the width take no part.
  gpu.func @rotate(%a: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %0 = memref.load %a[%t] : memref<64xi32>
    %1, %rotated = gpu.rotate %0, 3, 4 : i32
    %2 = arith.select %rotated, %1, %0 : i32
    %3, %shuffled = gpu.shuffle idx %2, %one, %two : i32
    %4 = arith.select %shuffled, %3, %2 : i32
    memref.store %4, %a[%t] : memref<64xi32>
    gpu.return
  }

  gpu.func @wide(%a: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %half = arith.constant 32 : i32
    %width = arith.constant 64 : i32
    %0 = memref.load %a[%t] : memref<64xi32>
    %1, %valid = gpu.shuffle xor %0, %half, %width : i32
    memref.store %1, %a[%t] : memref<64xi32>
    gpu.return
  }

  gpu.func @requested(%out: memref<1xindex>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1], subgroup_size = 128>} {
    %c0 = arith.constant 0 : index
    %size = gpu.subgroup_size : index
    memref.store %size, %out[%c0] : memref<1xindex>
    gpu.return
  }

  gpu.func @twice(%a: memref<6xi32>, %b: memref<6xi32>) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %t = gpu.thread_id x
    %0 = memref.load %a[%t] : memref<6xi32>
    %max = gpu.all_reduce maxsi %0 uniform {} : (i32) -> i32
    %sum = gpu.all_reduce add %0 uniform {} : (i32) -> i32
    memref.store %max, %a[%t] : memref<6xi32>
    memref.store %sum, %b[%t] : memref<6xi32>
    gpu.return
  }

  // The last subgroup would not be full.
  gpu.func @partial(%a: memref<100xf32>) kernel attributes {known_block_size = array<i32: 100, 1, 1>} {
    %t = gpu.thread_id x
    %0 = memref.load %a[%t] : memref<100xf32>
    %sum = gpu.all_reduce add %0 uniform {} : (f32) -> f32
    memref.store %sum, %a[%t] : memref<100xf32>
    gpu.return
  }

  gpu.func @held(%a: memref<6xi32>) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %c5 = arith.constant 5 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %mirror = arith.subi %c5, %t : index
    %held = memref.load %a[%mirror] : memref<6xi32>
    gpu.barrier
    memref.store %zero, %a[%t] : memref<6xi32>
    gpu.barrier
    %cleared = memref.load %a[%mirror] : memref<6xi32>
    gpu.barrier
    %is_cleared = arith.cmpi eq, %cleared, %zero : i32
    scf.if %is_cleared {
      memref.store %held, %a[%t] : memref<6xi32>
    }
    gpu.return
  }
}
