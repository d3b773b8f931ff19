// RUN: %validate
// RUN: %check --kernel=helpers --grid=1 --arg=random --arg=zeros
// RUN: %check --kernel=machine --grid=1 --arg=zeros
// RUN: %check --kernel=switches --grid=1 --arg=zeros
// RUN: %check --kernel=affine --grid=1 --arg=random --arg=zeros --arg=7
// RUN: %check --kernel=parallel --grid=1 --arg=random --arg=zeros --arg=zeros

gpu.module @kernels {
  // The first position at or after %from that holds less than %limit, and what it holds.
  func.func private @find(%data: memref<?xi32>, %from: index, %limit: i32) -> (index, i32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %data, %c0 : memref<?xi32>
    cf.br ^head(%from : index)
  ^head(%i: index):
    %more = arith.cmpi ult, %i, %n : index
    cf.cond_br %more, ^test, ^missing
  ^test:
    %v = memref.load %data[%i] : memref<?xi32>
    %hit = arith.cmpi slt, %v, %limit : i32
    %next = arith.addi %i, %c1 : index
    cf.cond_br %hit, ^found, ^head(%next : index)
  ^found:
    return %i, %v : index, i32
  ^missing:
    return %n, %limit : index, i32
  }
  func.func private @put(%out: memref<8xi32>, %at: index, %position: index, %value: i32) {
    %number = arith.index_cast %position : index to i32
    %both = arith.xori %number, %value : i32
    memref.store %both, %out[%at] : memref<8xi32>
    return
  }
  gpu.func @helpers(%in: memref<8xi32>, %out: memref<8xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %t = gpu.thread_id x
    %data = memref.cast %in : memref<8xi32> to memref<?xi32>
    %own = memref.load %in[%t] : memref<8xi32>
    %first:2 = func.call @find(%data, %t, %own) : (memref<?xi32>, index, i32) -> (index, i32)
    %second:2 = func.call @find(%data, %first#0, %first#1) : (memref<?xi32>, index, i32) -> (index, i32)
    func.call @put(%out, %t, %second#0, %first#1) : (memref<8xi32>, index, index, i32) -> ()
    gpu.return
  }

  // A loop with two entries and three exits.
  gpu.func @machine(%out: memref<16xi32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %c3 = arith.constant 3 : i32
    %c5 = arith.constant 5 : i32
    %c40 = arith.constant 40 : i32
    %t = gpu.thread_id x
    %id = arith.index_cast %t : index to i32
    %odd = arith.trunci %id : i32 to i1
    cf.cond_br %odd, ^dispatch(%id : i32), ^grow(%id : i32)
  ^dispatch(%x: i32):
    %state = arith.remui %x, %c5 : i32
    cf.switch %state : i32, [default: ^grow(%x : i32), 0: ^done(%x : i32), 2: ^skip, 4: ^grow(%c40 : i32)]
  ^grow(%y: i32):
    %z = arith.addi %y, %c3 : i32
    %large = arith.cmpi sgt, %z, %c40 : i32
    cf.cond_br %large, ^done(%z : i32), ^dispatch(%z : i32)
  ^skip:
    gpu.return
  ^done(%result: i32):
    memref.store %result, %out[%t] : memref<16xi32>
    gpu.return
  }

  gpu.func @switches(%out: memref<8xi64>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %one = arith.constant 1 : i64
    %large = arith.constant 5000000000 : i64
    %t = gpu.thread_id x
    %id = arith.index_cast %t : index to i64
    %result = scf.index_switch %t -> i64
    case 1 {
      scf.yield %large : i64
    }
    case 5 {
      %end = arith.addi %large, %id : i64
      %sum = scf.for %i = %large to %end step %one iter_args(%sum = %id) -> i64 : i64 {
        %more = arith.addi %sum, %i : i64
        scf.yield %more : i64
      }
      scf.yield %sum : i64
    }
    default {
      %grown = scf.while (%x = %one) : (i64) -> i64 {
        %small = arith.cmpi slt, %x, %large : i64
        scf.condition(%small) %x : i64
      } do {
      ^bb0(%x: i64):
        %twice = arith.shli %x, %one : i64
        %next = arith.addi %twice, %id : i64
        scf.yield %next : i64
      }
      scf.yield %grown : i64
    }
    memref.store %result, %out[%t] : memref<8xi64>
    gpu.return
  }

  gpu.func @affine(%in: memref<32xf32>, %out: memref<8xf32>, %n: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %end = affine.min affine_map<()[s0, s1] -> (s0 + 3, s1)>()[%t, %n]
    %sum = affine.for %i = max affine_map<()[s0] -> (s0 - 2, 0)>()[%t] to %end iter_args(%sum = %zero) -> f32 {
      %v = affine.if affine_set<(d0)[s0] : (d0 - s0 == 0)>(%i)[%t] -> f32 {
        affine.yield %zero : f32
      } else {
        %v = affine.load %in[(%i - 5) mod 4 + ((%i - 3) floordiv 2 + 2) * 4 + %i ceildiv 3] : memref<32xf32>
        affine.yield %v : f32
      }
      %more = arith.addf %sum, %v : f32
      affine.yield %more : f32
    }
    affine.store %sum, %out[7 - symbol(%t)] : memref<8xf32>
    gpu.return
  }

  gpu.func @parallel(%in: memref<4x3x6xi32>, %copy: memref<4x3x6xi32>, %out: memref<4xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c6 = arith.constant 6 : index
    %seven = arith.constant 7 : i32
    %t = gpu.thread_id x
    scf.parallel (%j) = (%c0) to (%c6) step (%c1) {
      memref.store %seven, %copy[%t, %c1, %j] : memref<4x3x6xi32>
    }
    %r:2 = scf.parallel (%i, %j) = (%c0, %t) to (%c3, %c6) step (%c1, %c2) init (%seven, %seven) -> (i32, i32) {
      %v = memref.load %in[%t, %i, %j] : memref<4x3x6xi32>
      scf.reduce(%v, %v : i32, i32) {
      ^bb0(%a: i32, %b: i32):
        %sum = arith.addi %a, %b : i32
        scf.reduce.return %sum : i32
      }, {
      ^bb0(%a: i32, %b: i32):
        %most = arith.maxsi %a, %b : i32
        scf.reduce.return %most : i32
      }
    }
    %both = arith.subi %r#0, %r#1 : i32
    memref.store %both, %out[%t] : memref<4xi32>
    gpu.return
  }
}
