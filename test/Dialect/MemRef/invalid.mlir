// RUN: spv-opt %s --split-input-file --verify-diagnostics

func.func @past_the_end(%m: memref<8xf32>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 8 >= 8}}
  %view = memref.subview %m[2][3][3] : memref<8xf32> to memref<3xf32, strided<[3], offset: 2>>
  return
}

// -----

func.func @lost_offset(%m: memref<8xf32>) {
  // expected-error @+1 {{(mismatch of result layout)}}
  %view = memref.subview %m[2][3][1] : memref<8xf32> to memref<3xf32>
  return
}

// -----

func.func @gaps(%m: memref<2x3xf32, strided<[4, 1]>>) {
  // expected-error @+1 {{collapsing non-contiguous dims}}
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[4, 1]>> into memref<6xf32>
  return
}

// -----

func.func @effects_in_atomic(%m: memref<f32>) {
  %old = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%now: f32):
    // expected-error @+1 {{only operations with no side effects}}
    %again = memref.load %m[] : memref<f32>
    memref.atomic_yield %again : f32
  }
  return
}
