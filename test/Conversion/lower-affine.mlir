// RUN: spv-opt %s --lower-affine --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: gpu.func @kernel
// CHECK: %[[END:.*]] = arith.minsi %arg1, %c64
// CHECK: scf.for %[[I:.*]] = %c0 to %[[END]] step %c2 {
// CHECK: %[[INSIDE:.*]] = arith.cmpi sge
// CHECK: scf.if %[[INSIDE]] {
// CHECK: %[[BEFORE:.*]] = arith.addi %[[I]], %c-1
// CHECK: %[[X:.*]] = memref.load %arg0[%[[BEFORE]]]
// CHECK: memref.store %[[X]], %arg0[%[[I]]]
gpu.module @kernels {
  gpu.func @kernel(%m: memref<64xf32>, %n: index) kernel {
    affine.for %i = 0 to min affine_map<()[n] -> (n, 64)>()[%n] step 2 {
      affine.if affine_set<(i) : (i >= 1)>(%i) {
        %x = affine.load %m[%i - 1] : memref<64xf32>
        affine.store %x, %m[%i] : memref<64xf32>
      }
    }
    gpu.return
  }
}

// -----

// CHECK-LABEL: @remainder_is_never_negative
// CHECK: %[[REST:.*]] = arith.remsi %arg0, %c3
// CHECK: %[[NEGATIVE:.*]] = arith.cmpi slt, %[[REST]], %c0
// CHECK: %[[RAISED:.*]] = arith.addi %[[REST]], %c3
// CHECK: arith.select %[[NEGATIVE]], %[[RAISED]], %[[REST]]
func.func @remainder_is_never_negative(%n: index) -> index {
  %r = affine.apply affine_map<(n) -> (n mod 3)>(%n)
  return %r : index
}

// -----

func.func @negative_divisor(%n: index) -> index {
  // expected-error @+1 {{division by non-positive value is not supported}}
  %r = affine.apply affine_map<(n) -> (n floordiv -2)>(%n)
  return %r : index
}

// -----

// CHECK-LABEL: @digits
// CHECK: arith.floordivsi %arg0, %c15
// CHECK: arith.muli %{{.*}}, %arg1 overflow<nsw>
func.func @digits(%i: index, %n: index) -> index {
  %digits:3 = affine.delinearize_index %i into (2, 3, 5) : index, index, index
  %joined = affine.linearize_index [%digits#2, %digits#0] by (%n) : index
  return %joined : index
}

// CHECK-LABEL: @parallel
// CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK: scf.parallel {{.*}} init (%[[LEAST]])
// CHECK: memref.prefetch %arg0[%{{.*}}], read, locality<3>, data
// CHECK: scf.reduce(
// CHECK: arith.maximumf
func.func @parallel(%m: memref<4xf32>) -> f32 {
  %most = affine.parallel (%i) = (0) to (4) reduce ("maximumf") -> f32 {
    affine.prefetch %m[%i + 1], read, locality<3>, data : memref<4xf32>
    %x = affine.load %m[%i] : memref<4xf32>
    affine.yield %x : f32
  }
  return %most : f32
}
