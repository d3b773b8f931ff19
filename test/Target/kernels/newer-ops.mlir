// The ops that came after LLVM 22.
// RUN: %validate
// RUN: %check --kernel=votes --grid=1 --arg=zeros --expect=0=5,5,5,5
// RUN: %check --kernel=integers --grid=1 --arg=3,5 --expect=0=-2,1
// RUN: %check --kernel=floats --grid=1 --arg=1,1e-10,nan,3 --arg=zeros \
// RUN:   --expect=1=1065353217,1065353216,1065353215,1051372202,1051372203,1077936128,1077936128,1065353216

gpu.module @kernels {
  gpu.func @votes(%out: memref<4xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %x = gpu.thread_id x
    %id = arith.index_castui %x nneg : index to i32
    %is_odd = arith.trunci %id : i32 to i1
    %true = arith.constant true
    %is_even = arith.xori %is_odd, %true : i1
    %votes = gpu.ballot %is_even : i32
    gpu.barrier scope <subgroup>
    memref.store %votes, %out[%x] : memref<4xi32>
    gpu.return
  }

  gpu.func @integers(%pair: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %a = memref.load %pair[%c0] alignment(4) invariant(true) : memref<2xi32>
    %b = memref.load %pair[%c1] : memref<2xi32>
    %diff, %borrow = arith.subui_extended %a, %b : i32, i1
    %word = arith.extui %borrow : i1 to i32
    gpu.barrier memfence [#gpu.address_space<global>]
    memref.store %diff, %pair[%c0] : memref<2xi32>
    memref.store %word, %pair[%c1] : memref<2xi32>
    gpu.return
  }

  gpu.func @floats(%in: memref<4xf32>, %out: memref<8xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %all = vector.load %in[%c0] : memref<4xf32>, vector<4xf32>
    %one, %tiny, %nan, %three = vector.to_elements %all : vector<4xf32>
    %0 = arith.addf %one, %tiny upward : f32
    %1 = math.fma %one, %tiny, %one downward : f32
    %2 = arith.subf %one, %tiny toward_zero : f32
    %3 = arith.divf %one, %three downward : f32
    %4 = arith.divf %one, %three upward : f32
    %5 = arith.maximumnumf %nan, %three : f32
    %6 = arith.flush_denormals %three : f32
    %half = arith.truncf %one : f32 to f16
    %brain = arith.convertf %half : f16 to bf16
    %7 = arith.extf %brain : bf16 to f32
    %results = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7 : vector<8xf32>
    %bits = arith.bitcast %results : vector<8xf32> to vector<8xi32>
    vector.store %bits, %out[%c0] : memref<8xi32>, vector<8xi32>
    gpu.return
  }
}
