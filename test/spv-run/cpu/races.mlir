// The reference reports data races, with both accesses. 32 blocks are enough to run side by side.
// DEFINE: %{race} = not spv-run %s 2>&1 --kernel
// DEFINE: %{check} = FileCheck %s --check-prefix

!tile = memref<64xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // RUN: %{race}=read_after_write --grid=1 | %{check}=RAW
  // RUN: sed 's|// gpu.barrier|gpu.barrier|' %s | spv-run - --kernel=read_after_write --grid=32
  gpu.func @read_after_write() workgroup(%tile: !tile) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %t = gpu.thread_id x
    memref.store %one, %tile[%t] : !tile
    // gpu.barrier
    %first = memref.load %tile[%c0] : !tile
    // RAW: races.mlir:[[@LINE-1]]:14: error: 'memref.load' op is in a data race: it reads element 0, in thread [1, 0, 0] of block [0, 0, 0]
    // RAW: races.mlir:[[@LINE-4]]:5: note: thread [0, 0, 0] of block [0, 0, 0] writes that memory here
    gpu.return
  }

  // The barrier at the end of a round is missing.
  // RUN: %{race}=write_after_read --grid=1 | %{check}=WAR
  // RUN: sed 's|// gpu.barrier|gpu.barrier|' %s | spv-run - --kernel=write_after_read --grid=32
  // WAR: error: 'memref.store' op is in a data race: it writes element 32, in thread [0, 8, 0] of block [0, 0, 0]
  // WAR: note: thread [3, 7, 0] of block [0, 0, 0] reads that memory here
  gpu.func @write_after_read() workgroup(%tile: !tile) kernel attributes {known_block_size = array<i32: 4, 16, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    %one = arith.constant 1 : i32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %t = affine.linearize_index [%y, %x] by (16, 4) : index
    %next = arith.addi %t, %c1 : index
    %neighbour = arith.minui %next, %c32 : index
    %is_31 = arith.cmpi eq, %next, %c32 : index
    scf.for %round = %c0 to %c2 step %c1 {
      memref.store %one, %tile[%t] : !tile
      gpu.barrier
      scf.if %is_31 {
        %value = memref.load %tile[%neighbour] : !tile
      }
      // gpu.barrier
    }
    gpu.return
  }

  // A barrier does not order blocks, and the report is the same for any number of threads.
  // RUN: %{race}=between_blocks --grid=32 --arg=zeros --arg=64 --threads=1 | cat > %t.one
  // RUN: %{race}=between_blocks --grid=32 --arg=zeros --arg=64 --threads=2 | diff - %t.one
  // RUN: %{check}=BLOCKS < %t.one
  // RUN: spv-run %s --kernel=between_blocks --grid=32 --arg=iota --arg=0 --expect=0=iota
  // BLOCKS: 'memref.store' op is in a data race: it writes element 64, in thread [0, 0, 0] of block [1, 0, 0]
  // BLOCKS: note: thread [0, 0, 0] of block [0, 0, 0] reads that memory here
  gpu.func @between_blocks(%data: memref<2112xi8>, %shift: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.global_id x
    %source = arith.addi %i, %shift : index
    %value = memref.load %data[%source] : memref<2112xi8>
    gpu.barrier
    memref.store %value, %data[%i] : memref<2112xi8>
    gpu.return
  }

  // Stores of one value leave the same in any order.
  // RUN: spv-run %s --kernel=stores --grid=32 --arg=zeros --arg=0 --expect=0=[1]
  // RUN: %{race}=stores --grid=32 --arg=zeros --arg=1 | %{check}=STORES
  // STORES: data race: it writes element 0, in thread [0, 0, 0] of block [1, 0, 0]
  gpu.func @stores(%out: memref<1xindex>, %factor: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %block = gpu.block_id x
    %part = arith.muli %block, %factor : index
    %value = arith.addi %part, %c1 : index
    memref.store %value, %out[%c0] : memref<1xindex>
    gpu.return
  }

  // An atomic races with a plain access.
  // RUN: %{race}=peek --grid=1 --arg=zeros | %{check}=PEEK
  // PEEK: 'memref.atomic_rmw' op is in a data race: it atomically updates element 0, in thread [1, 0, 0]
  gpu.func @peek(%count: memref<i32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    %now = memref.load %count[] : memref<i32>
    gpu.return
  }

  // Store, count, and the last block reads: the barriers and the atomic order that. A store after the count they do not.
  // RUN: spv-run %s --kernel=last_block --grid=32 --arg=zeros --arg=zeros --arg=zeros --arg=false --expect=2=[64512]
  // RUN: %{race}=last_block --grid=32 --arg=zeros --arg=zeros --arg=zeros --arg=true | %{check}=LATE
  // LATE: 'memref.load' op is in a data race: it reads element 0, in thread [0, 0, 0] of block [31, 0, 0]
  gpu.func @last_block(%parts: memref<32x64xi32>, %count: memref<i32>, %total: memref<1xi32>, %is_late: i1)
      workgroup(%flag: memref<i1, 3>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %one = arith.constant 1 : i32
    %last = arith.constant 31 : i32
    %t = gpu.thread_id x
    %block = gpu.block_id x
    %own = arith.index_cast %t : index to i32
    memref.store %own, %parts[%block, %t] : memref<32x64xi32>
    gpu.barrier
    %leads = arith.cmpi eq, %t, %c0 : index
    scf.if %leads {
      %before = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
      %is_last = arith.cmpi eq, %before, %last : i32
      memref.store %is_last, %flag[] : memref<i1, 3>
      scf.if %is_late {
        memref.store %one, %parts[%block, %t] : memref<32x64xi32>
      }
    }
    gpu.barrier
    %reads = memref.load %flag[] : memref<i1, 3>
    scf.if %reads {
      scf.for %other = %c0 to %c32 step %c1 {
        %part = memref.load %parts[%other, %t] : memref<32x64xi32>
        %old = memref.atomic_rmw addi %part, %total[%c0] : (i32, memref<1xi32>) -> i32
      }
    }
    gpu.return
  }

  // All threads read before the first one writes, which was also the first to read.
  // RUN: %{race}=first_reader_writes --grid=1 --arg=zeros | %{check}=FIRST
  // RUN: %{race}=first_reader_writes --grid=32 --arg=zeros | %{check}=FIRST
  // FIRST: 'memref.store' op is in a data race: it writes element 0, in thread [0, 0, 0] of block [0, 0, 0]
  // FIRST: note: thread [1, 0, 0] of block [0, 0, 0] reads that memory here
  gpu.func @first_reader_writes(%data: memref<32xi32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %block = gpu.block_id x
    %old = memref.load %data[%block] : memref<32xi32>
    %sum = gpu.subgroup_reduce add %old : (i32) -> i32
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {
      memref.store %sum, %data[%block] : memref<32xi32>
    }
    gpu.return
  }

  // Vectors overlap in one lane.
  // RUN: %{race}=vectors --grid=1 --arg=zeros | %{check}=VECTORS
  // VECTORS: 'vector.store' op is in a data race: it writes elements 1 to 2, in thread [1, 0, 0]
  gpu.func @vectors(%out: memref<4xindex>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %t = gpu.thread_id x
    %both = vector.broadcast %t : index to vector<2xindex>
    vector.store %both, %out[%t] : memref<4xindex>, vector<2xindex>
    gpu.return
  }

  // A subgroup loads and stores a matrix once, and not once for each lane.
  // RUN: spv-run %s --kernel=matrix --grid=1 --arg=iota --expect=0=0,2,4,6
  gpu.func @matrix(%m: memref<2x2xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %old = gpu.subgroup_mma_load_matrix %m[%c0, %c0] {leadDimension = 2 : index} : memref<2x2xf32> -> !gpu.mma_matrix<2x2xf32, "COp">
    %new = gpu.subgroup_mma_elementwise addf %old, %old : (!gpu.mma_matrix<2x2xf32, "COp">, !gpu.mma_matrix<2x2xf32, "COp">) -> !gpu.mma_matrix<2x2xf32, "COp">
    gpu.subgroup_mma_store_matrix %new, %m[%c0, %c0] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xf32, "COp">, memref<2x2xf32>
    gpu.return
  }
}
