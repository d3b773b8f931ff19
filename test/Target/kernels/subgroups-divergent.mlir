// A subgroup op involves the lanes that reach it, also where it is emulated.
// RUN: %validate
// RUN: %check --kernel=two_stages --grid=1 --arg=iota --arg=zeros --expect=1=[2016]
// RUN: %check --kernel=choices --grid=1 --arg=random
// RUN: %check --kernel=loops --grid=1 --arg=random

gpu.module @kernels {
  // The first subgroup adds up what all have found.
  gpu.func @two_stages(%a: memref<64xi32>, %out: memref<1xi32>) workgroup(%parts: memref<2xi32, 3>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %t = gpu.thread_id x
    %x = memref.load %a[%t] : memref<64xi32>
    %part = gpu.subgroup_reduce add %x cluster(size = 32) : (i32) -> i32
    %warp = arith.divui %t, %c32 : index
    %lane = arith.remui %t, %c32 : index
    %leads = arith.cmpi eq, %lane, %c0 : index
    scf.if %leads {
      memref.store %part, %parts[%warp] : memref<2xi32, 3>
    }
    gpu.barrier
    %has_part = arith.cmpi ult, %t, %c2 : index
    scf.if %has_part {
      %own = memref.load %parts[%t] : memref<2xi32, 3>
      %other, %valid = gpu.shuffle xor %own, %one, %width : i32
      %total = arith.addi %own, %other : i32
      scf.if %leads {
        memref.store %total, %out[%c0] : memref<1xi32>
      }
    }
    gpu.return
  }

  gpu.func @choices(%a: memref<40xi32>) kernel attributes {known_block_size = array<i32: 40, 1, 1>} {
    %three = arith.constant 3 : i32
    %hundred = arith.constant 100 : i32
    %t = gpu.thread_id x
    %x = memref.load %a[%t] : memref<40xi32>
    %rest = arith.remui %x, %three : i32
    %case = arith.index_cast %rest : i32 to index
    %y = scf.index_switch %case -> i32
    case 1 {
      // Only the lanes that are here may divide.
      %quotient = arith.divui %x, %rest : i32
      %least = gpu.subgroup_reduce minsi %quotient : (i32) -> i32
      scf.yield %least : i32
    }
    case 2 {
      %first = gpu.subgroup_broadcast %x, first_active_lane : i32
      scf.yield %first : i32
    }
    default {
      %odd = arith.trunci %x : i32 to i1
      %z = scf.if %odd -> i32 {
        %float = arith.sitofp %x : i32 to f32
        %greatest = gpu.subgroup_reduce maxnumf %float : (f32) -> f32
        %back = arith.fptosi %greatest : f32 to i32
        scf.yield %back : i32
      } else {
        %marked = arith.ori %x, %hundred : i32
        %common = gpu.subgroup_reduce and %marked : (i32) -> i32
        scf.yield %common : i32
      }
      scf.yield %z : i32
    }
    memref.store %y, %a[%t] : memref<40xi32>
    gpu.return
  }

  gpu.func @loops(%a: memref<64xi32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %step = arith.constant 17 : i32
    %t = gpu.thread_id x
    %x = memref.load %a[%t] : memref<64xi32>
    %counted = scf.for %i = %zero to %x step %step iter_args(%sum = %zero) -> i32 : i32 {
      %lanes = gpu.subgroup_reduce add %one : (i32) -> i32
      %next = arith.addi %sum, %lanes : i32
      scf.yield %next : i32
    }
    %last, %total = scf.while (%left = %x, %sum = %counted) : (i32, i32) -> (i32, i32) {
      %most = gpu.subgroup_reduce maxui %left : (i32) -> i32
      %next = arith.addi %sum, %most : i32
      %more = arith.cmpi ne, %left, %zero : i32
      scf.condition(%more) %left, %next : i32, i32
    } do {
    ^bb0(%left: i32, %sum: i32):
      %half = arith.shrui %left, %one : i32
      %bits = gpu.subgroup_reduce xor %half : (i32) -> i32
      %next = arith.addi %sum, %bits : i32
      scf.yield %half, %next : i32, i32
    }
    memref.store %total, %a[%t] : memref<64xi32>
    gpu.return
  }
}
