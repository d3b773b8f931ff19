// A layer norm is one kernel, with the sum before it and the dimensions of size one that exporters leave in it.

// DEFINE: %{sized} = %python %S/../Inputs/sized.py %s
// RUN: %{sized} M=1,N=384 M=33,N=100 M=?5,N=768 M=?5,N=?77 | FileCheck %s
// RUN: %if vulkan %{ %{sized} --device=vulkan M=?33,N=100 %}
// CHECK-COUNT-4: {{: reduce$}}

!all = tensor<{M}x{N}xf32>
!rows = tensor<{M}xf32>
!kept = tensor<{M}x1xf32>
#all = affine_map<(i, j) -> (i, j)>
#kept = affine_map<(i, j) -> (i, 0)>
#columns = affine_map<(i, j) -> (j)>

func.func @main(%x: tensor<{M}x{N}xf32>, %residual: tensor<{M}x{N}xf32>, %gain: tensor<{N}xf32>) -> (!all, !all) {
  %sum = arith.addf %x, %residual : !all
  %mean = func.call @mean(%sum) : (!all) -> !kept
  %centred = linalg.elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = [#all, #kept, #all]
      ins(%sum, %mean : !all, !kept) outs(%x : !all) -> !all
  %squares = arith.mulf %centred, %centred : !all
  %variance = func.call @mean(%squares) : (!all) -> !kept
  %scale = math.rsqrt %variance : !kept
  %y = linalg.generic {indexing_maps = [#all, #kept, #columns, #all], iterator_types = ["parallel", "parallel"]}
      ins(%centred, %scale, %gain : !all, !kept, tensor<{N}xf32>) outs(%x : !all) {
  ^bb0(%a: f32, %b: f32, %c: f32, %out: f32):
    %scaled = arith.mulf %a, %b : f32
    %result = arith.mulf %scaled, %c : f32
    linalg.yield %result : f32
  } -> !all
  return %sum, %y : !all, !all
}

func.func private @mean(%x: !all) -> !kept {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %share = arith.constant 0.01 : f32
  %rows = tensor.dim %x, %c0 : !all
  %splat = tensor.splat %zero[%rows] : tensor<?xf32>
  %zeros = tensor.cast %splat : tensor<?xf32> to !rows
  %sums = linalg.reduce { arith.addf } ins(%x : !all) outs(%zeros : !rows) dimensions = [1]
  %means = linalg.map ins(%sums : !rows) outs(%sums : !rows) (%sum: f32, %out: f32) {
    %mean = arith.mulf %sum, %share : f32
    linalg.yield %mean : f32
  }
  %kept = tensor.expand_shape %means [[0, 1]] output_shape [%rows, 1] : !rows into !kept
  return %kept : !kept
}
