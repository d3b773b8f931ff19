// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @written(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: f32, %arg3: f64, %arg4: i32, %arg5: index, %arg6: tensor<?x?x2x?xf32>, %arg7: tensor<?x?xi8>) {
  // CHECK: linalg.generic
  %0 = linalg.generic {doc = "row sums", indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x?xf32>) outs(%arg1 : tensor<?xf32>) attrs =  {note} {
  ^bb0(%in: f32, %out: f32):
    %9 = linalg.index 0 : index
    %10 = arith.addf %in, %out : f32
    linalg.yield %10 : f32
  } -> tensor<?xf32>
  // CHECK: linalg.matmul
  %1 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg7, %arg7 : tensor<?x?xi8>, tensor<?x?xi8>) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.contract
  %2 = linalg.contract indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>] ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<?xf32>) outs(%arg1 : tensor<?xf32>) -> tensor<?xf32>
  // CHECK: linalg.fill
  %3 = linalg.fill ins(%arg2 : f32) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.fill_rng_2d
  %4 = linalg.fill_rng_2d ins(%arg3, %arg3, %arg4 : f64, f64, i32) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.copy
  %5 = linalg.copy ins(%arg7 : tensor<?x?xi8>) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.elementwise
  %6 = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%arg0, %arg0 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.elementwise
  %7 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>] ins(%arg1 : tensor<?xf32>) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.map
  %mapped = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%arg0, %arg0 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%arg0 : tensor<?x?xf32>)
  // CHECK: linalg.map
  %mapped_0 = linalg.map ins(%arg0 : tensor<?x?xf32>) outs(%arg0 : tensor<?x?xf32>)
    (%in: f32, %init: f32) {
      linalg.yield %in : f32
    }
  // CHECK: linalg.reduce
  %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<?x?xf32>) outs(%arg1 : tensor<?xf32>) dimensions = [1]
  // CHECK: linalg.reduce
  %reduced_1:2 = linalg.reduce ins(%arg0, %arg0 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%arg1, %arg1 : tensor<?xf32>, tensor<?xf32>) dimensions = [0]
    (%in: f32, %in_2: f32, %init: f32, %init_3: f32) {
      linalg.yield %in, %init_3 : f32, f32
    }
  // CHECK: linalg.broadcast
  %broadcasted = linalg.broadcast ins(%arg1 : tensor<?xf32>) outs(%arg0 : tensor<?x?xf32>) dimensions = [1]
  // CHECK: linalg.transpose
  %transposed = linalg.transpose ins(%arg0 : tensor<?x?xf32>) outs(%arg0 : tensor<?x?xf32>) permutation = [1, 0]
  // CHECK: linalg.softmax
  %8 = linalg.softmax dimension(1) ins(%arg0 : tensor<?x?xf32>) outs(%arg0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  // CHECK: linalg.pack
  %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %arg5] into %arg6 : tensor<?x?xf32> -> tensor<?x?x2x?xf32>
  // CHECK: linalg.unpack
  %unpack = linalg.unpack %arg6 inner_dims_pos = [0, 1] inner_tiles = [2, %arg5] into %arg0 : tensor<?x?x2x?xf32> -> tensor<?x?xf32>
  return
}
func.func @named(%arg0: memref<f32>, %arg1: memref<?xf32>, %arg2: memref<?x?xf32>, %arg3: memref<?x?x?xf32>, %arg4: memref<?x?x?x?xf32>, %arg5: memref<?x?x?x?x?xf32>, %arg6: memref<?x?x?x?x?x?xf32>, %arg7: memref<?xi8>, %arg8: memref<?x?xi8>, %arg9: memref<?x?x?xi8>, %arg10: memref<?x?x?x?xi8>, %arg11: memref<?x?x?x?x?xi8>, %arg12: memref<?x?xi32>, %arg13: memref<?x?x?xi32>, %arg14: memref<?x?x?x?xi32>, %arg15: memref<?x?x?x?x?xi32>, %arg16: memref<?xi1>, %arg17: i32) {
  // CHECK: linalg.abs
  linalg.abs ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.ceil
  linalg.ceil ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.erf
  linalg.erf ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.exp
  linalg.exp ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.floor
  linalg.floor ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.log
  linalg.log ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.negf
  linalg.negf ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.reciprocal
  linalg.reciprocal ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.round
  linalg.round ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.rsqrt
  linalg.rsqrt ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.sqrt
  linalg.sqrt ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.square
  linalg.square ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.tanh
  linalg.tanh ins(%arg1 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.add
  linalg.add ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.sub
  linalg.sub ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.mul
  linalg.mul ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.div
  linalg.div ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.div_unsigned
  linalg.div_unsigned ins(%arg7, %arg7 : memref<?xi8>, memref<?xi8>) outs(%arg7 : memref<?xi8>)
  // CHECK: linalg.max
  linalg.max ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.min
  linalg.min ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.powf
  linalg.powf ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.select
  linalg.select ins(%arg16, %arg1, %arg1 : memref<?xi1>, memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.dot
  linalg.dot ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<f32>)
  // CHECK: linalg.matvec
  linalg.matvec ins(%arg2, %arg1 : memref<?x?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.vecmat
  linalg.vecmat ins(%arg1, %arg2 : memref<?xf32>, memref<?x?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.batch_matvec
  linalg.batch_matvec ins(%arg3, %arg2 : memref<?x?x?xf32>, memref<?x?xf32>) outs(%arg2 : memref<?x?xf32>)
  // CHECK: linalg.batch_vecmat
  linalg.batch_vecmat ins(%arg2, %arg3 : memref<?x?xf32>, memref<?x?x?xf32>) outs(%arg2 : memref<?x?xf32>)
  // CHECK: linalg.mmt4d
  linalg.mmt4d ins(%arg4, %arg4 : memref<?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.batch_mmt4d
  linalg.batch_mmt4d ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.matmul
  linalg.matmul ins(%arg2, %arg2 : memref<?x?xf32>, memref<?x?xf32>) outs(%arg2 : memref<?x?xf32>)
  // CHECK: linalg.batch_matmul
  linalg.batch_matmul ins(%arg3, %arg3 : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.batch_reduce_matmul
  linalg.batch_reduce_matmul ins(%arg3, %arg3 : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%arg2 : memref<?x?xf32>)
  // CHECK: linalg.quantized_matmul
  linalg.quantized_matmul ins(%arg8, %arg8, %arg17, %arg17 : memref<?x?xi8>, memref<?x?xi8>, i32, i32) outs(%arg12 : memref<?x?xi32>)
  // CHECK: linalg.quantized_batch_matmul
  linalg.quantized_batch_matmul ins(%arg9, %arg9, %arg17, %arg17 : memref<?x?x?xi8>, memref<?x?x?xi8>, i32, i32) outs(%arg13 : memref<?x?x?xi32>)
  // CHECK: linalg.conv_1d
  linalg.conv_1d ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg1 : memref<?xf32>)
  // CHECK: linalg.conv_2d
  linalg.conv_2d ins(%arg2, %arg2 : memref<?x?xf32>, memref<?x?xf32>) outs(%arg2 : memref<?x?xf32>)
  // CHECK: linalg.conv_3d
  linalg.conv_3d ins(%arg3, %arg3 : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.conv_1d_ncw_fcw
  linalg.conv_1d_ncw_fcw {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg3 : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.conv_1d_nwc_wcf
  linalg.conv_1d_nwc_wcf {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg3 : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.conv_2d_nchw_fchw
  linalg.conv_2d_nchw_fchw {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg4 : memref<?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.conv_2d_nchw_fchw_q
  linalg.conv_2d_nchw_fchw_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg10, %arg17, %arg17 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg14 : memref<?x?x?x?xi32>)
  // CHECK: linalg.conv_2d_ngchw_fgchw
  linalg.conv_2d_ngchw_fgchw {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.conv_2d_ngchw_gfchw
  linalg.conv_2d_ngchw_gfchw {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.conv_2d_ngchw_gfchw_q
  linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg11, %arg11, %arg17, %arg17 : memref<?x?x?x?x?xi8>, memref<?x?x?x?x?xi8>, i32, i32) outs(%arg15 : memref<?x?x?x?x?xi32>)
  // CHECK: linalg.conv_2d_nhwc_fhwc
  linalg.conv_2d_nhwc_fhwc {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg4 : memref<?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.conv_2d_nhwc_fhwc_q
  linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg10, %arg17, %arg17 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg14 : memref<?x?x?x?xi32>)
  // CHECK: linalg.conv_2d_nhwc_hwcf
  linalg.conv_2d_nhwc_hwcf {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg4 : memref<?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.conv_2d_nhwc_hwcf_q
  linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg10, %arg17, %arg17 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg14 : memref<?x?x?x?xi32>)
  // CHECK: linalg.conv_2d_nhwgc_gfhwc
  linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.conv_2d_nhwgc_gfhwc_q
  linalg.conv_2d_nhwgc_gfhwc_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg11, %arg11, %arg17, %arg17 : memref<?x?x?x?x?xi8>, memref<?x?x?x?x?xi8>, i32, i32) outs(%arg15 : memref<?x?x?x?x?xi32>)
  // CHECK: linalg.conv_3d_ncdhw_fcdhw
  linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.conv_3d_ndhwc_dhwcf
  linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.conv_3d_ndhwc_dhwcf_q
  linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg11, %arg11, %arg17, %arg17 : memref<?x?x?x?x?xi8>, memref<?x?x?x?x?xi8>, i32, i32) outs(%arg15 : memref<?x?x?x?x?xi32>)
  // CHECK: linalg.depthwise_conv_1d_ncw_cw
  linalg.depthwise_conv_1d_ncw_cw {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg2 : memref<?x?x?xf32>, memref<?x?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_1d_nwc_wc
  linalg.depthwise_conv_1d_nwc_wc {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg2 : memref<?x?x?xf32>, memref<?x?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_1d_nwc_wcm
  linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg3 : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_2d_nchw_chw
  linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg3 : memref<?x?x?x?xf32>, memref<?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwc
  linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg3 : memref<?x?x?x?xf32>, memref<?x?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwc_q
  linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg9, %arg17, %arg17 : memref<?x?x?x?xi8>, memref<?x?x?xi8>, i32, i32) outs(%arg14 : memref<?x?x?x?xi32>)
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwcm
  linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg4 : memref<?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwcm_q
  linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg10, %arg17, %arg17 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg15 : memref<?x?x?x?x?xi32>)
  // CHECK: linalg.depthwise_conv_3d_ncdhw_cdhw
  linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg4 : memref<?x?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_3d_ndhwc_dhwc
  linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg4 : memref<?x?x?x?x?xf32>, memref<?x?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.depthwise_conv_3d_ndhwc_dhwcm
  linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg5 : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>) outs(%arg6 : memref<?x?x?x?x?x?xf32>)
  // CHECK: linalg.pooling_ncw_sum
  linalg.pooling_ncw_sum {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg1 : memref<?x?x?xf32>, memref<?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.pooling_ncw_max
  linalg.pooling_ncw_max {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg1 : memref<?x?x?xf32>, memref<?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.pooling_nwc_sum
  linalg.pooling_nwc_sum {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg1 : memref<?x?x?xf32>, memref<?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.pooling_nwc_max
  linalg.pooling_nwc_max {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg1 : memref<?x?x?xf32>, memref<?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.pooling_nwc_min
  linalg.pooling_nwc_min {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg1 : memref<?x?x?xf32>, memref<?xf32>) outs(%arg3 : memref<?x?x?xf32>)
  // CHECK: linalg.pooling_nwc_max_unsigned
  linalg.pooling_nwc_max_unsigned {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg9, %arg7 : memref<?x?x?xi8>, memref<?xi8>) outs(%arg13 : memref<?x?x?xi32>)
  // CHECK: linalg.pooling_nwc_min_unsigned
  linalg.pooling_nwc_min_unsigned {dilations = dense<5> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg9, %arg7 : memref<?x?x?xi8>, memref<?xi8>) outs(%arg13 : memref<?x?x?xi32>)
  // CHECK: linalg.pooling_nchw_sum
  linalg.pooling_nchw_sum {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg2 : memref<?x?x?x?xf32>, memref<?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.pooling_nchw_max
  linalg.pooling_nchw_max {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg2 : memref<?x?x?x?xf32>, memref<?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.pooling_nhwc_sum
  linalg.pooling_nhwc_sum {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg2 : memref<?x?x?x?xf32>, memref<?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.pooling_nhwc_max
  linalg.pooling_nhwc_max {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg2 : memref<?x?x?x?xf32>, memref<?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.pooling_nhwc_min
  linalg.pooling_nhwc_min {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg4, %arg2 : memref<?x?x?x?xf32>, memref<?x?xf32>) outs(%arg4 : memref<?x?x?x?xf32>)
  // CHECK: linalg.pooling_nhwc_max_unsigned
  linalg.pooling_nhwc_max_unsigned {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg8 : memref<?x?x?x?xi8>, memref<?x?xi8>) outs(%arg14 : memref<?x?x?x?xi32>)
  // CHECK: linalg.pooling_nhwc_min_unsigned
  linalg.pooling_nhwc_min_unsigned {dilations = dense<[5, 6]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(%arg10, %arg8 : memref<?x?x?x?xi8>, memref<?x?xi8>) outs(%arg14 : memref<?x?x?x?xi32>)
  // CHECK: linalg.pooling_ndhwc_sum
  linalg.pooling_ndhwc_sum {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg3 : memref<?x?x?x?x?xf32>, memref<?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.pooling_ndhwc_max
  linalg.pooling_ndhwc_max {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg3 : memref<?x?x?x?x?xf32>, memref<?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  // CHECK: linalg.pooling_ndhwc_min
  linalg.pooling_ndhwc_min {dilations = dense<[5, 6, 7]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(%arg5, %arg3 : memref<?x?x?x?x?xf32>, memref<?x?x?xf32>) outs(%arg5 : memref<?x?x?x?x?xf32>)
  return
}
