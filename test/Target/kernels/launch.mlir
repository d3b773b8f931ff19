// RUN: %validate
// RUN: %check --kernel=scale --arg=random:10 --arg=2.5
// RUN: %check --kernel=first::fill --grid=1 --arg=zeros
// RUN: %check --kernel=second::fill --grid=1 --arg=zeros

module attributes {gpu.container_module} {
  func.func private @square(%x: f32) -> f32 {
    %y = arith.mulf %x, %x : f32
    return %y : f32
  }
  func.func @scale(%data: memref<?xf32>, %factor: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %n = memref.dim %data, %c0 : memref<?xf32>
    %blocks = arith.ceildivui %n, %c4 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
        workgroup(%tile: memref<4xf32, #gpu.address_space<workgroup>>) {
      %start = arith.muli %bx, %sx : index
      %i = arith.addi %start, %tx : index
      %inside = arith.cmpi ult, %i, %n : index
      cf.cond_br %inside, ^work, ^done
    ^work:
      %v = memref.load %data[%i] : memref<?xf32>
      memref.store %v, %tile[%tx] : memref<4xf32, #gpu.address_space<workgroup>>
      %same = memref.load %tile[%tx] : memref<4xf32, #gpu.address_space<workgroup>>
      %squared = func.call @square(%same) : (f32) -> f32
      %scaled = arith.mulf %squared, %factor : f32
      memref.store %scaled, %data[%i] : memref<?xf32>
      cf.br ^done
    ^done:
      gpu.terminator
    }
    return
  }
  gpu.module @first {
    gpu.func @fill(%out: memref<4xindex>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      %t = gpu.thread_id x
      memref.store %t, %out[%t] : memref<4xindex>
      gpu.return
    }
  }
  gpu.module @second {
    gpu.func @fill(%out: memref<2xi8>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 2, 1]>} {
      %t = gpu.thread_id y
      %size = gpu.block_dim y
      %byte = arith.index_cast %size : index to i8
      memref.store %byte, %out[%t] : memref<2xi8>
      gpu.return
    }
  }
}
