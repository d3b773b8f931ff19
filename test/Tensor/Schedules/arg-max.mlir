// A team finds the position that one thread would, among ties and NaNs too, in PyTorch's form and in JAX's.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} M=3,N=5,L=2.0 M=5,N=333,L=2.0 M=9,N=1000,L=0.998 M=?2,N=?100,L=0.98 M=?2,N=?0,L=2.0
// RUN: %if vulkan %{ %{sized} --device=vulkan M=1,N=?150000,L=2.0 %}
// RUN: %if opencl %{ %{sized} --device=opencl M=5,N=333,L=0.998 %}

!all = tensor<{M}x{N}xf32>
!best = tensor<{M}xf32>
!where = tensor<{M}xi32>
#search = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @main(%noise: tensor<{M}x{N}xf32>, %least: tensor<{M}xf32>, %none: tensor<{M}xi32>) -> (!where, !where) {
  // Elements rise slowly along a row, many are equal, and those above the limit are NaN.
  %x = linalg.map ins(%noise : !all) outs(%noise : !all) (%in: f32, %out: f32) {
    %limit = arith.constant {L} : f32
    %nan = arith.constant 0x7FC00000 : f32
    %scale = arith.constant 50.0 : f32
    %c1000 = arith.constant 1000 : i32
    %j = linalg.index 1 : index
    %column = arith.index_cast %j : index to i32
    %thousands = arith.divui %column, %c1000 : i32
    %rise = arith.uitofp %thousands : i32 to f32
    %scaled = arith.mulf %in, %scale : f32
    %whole = math.floor %scaled : f32
    %value = arith.addf %whole, %rise : f32
    %is_above = arith.cmpf ogt, %in, %limit : f32
    %element = arith.select %is_above, %nan, %value : f32
    linalg.yield %element : f32
  }
  %torch:2 = linalg.generic #search ins(%x : !all) outs(%least, %none : !best, !where) {
  ^bb0(%in: f32, %best: f32, %where: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %greater = arith.maximumf %in, %best : f32
    %wins = arith.cmpf ogt, %in, %best : f32
    %position = arith.select %wins, %here, %where : i32
    linalg.yield %greater, %position : f32, i32
  } -> (!best, !where)
  %jax:2 = linalg.generic #search ins(%x : !all) outs(%least, %none : !best, !where) {
  ^bb0(%in: f32, %best: f32, %where: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %is_greater = arith.cmpf ogt, %best, %in : f32
    %is_nan = arith.cmpf une, %best, %best : f32
    %stays = arith.ori %is_greater, %is_nan : i1
    %is_tie = arith.cmpf oeq, %best, %in : f32
    %is_first = arith.cmpi slt, %where, %here : i32
    %wins_tie = arith.andi %is_tie, %is_first : i1
    %stays_here = arith.ori %stays, %wins_tie : i1
    %greater = arith.select %stays, %best, %in : f32
    %position = arith.select %stays_here, %where, %here : i32
    linalg.yield %greater, %position : f32, i32
  } -> (!best, !where)
  return %torch#1, %jax#1 : !where, !where
}
