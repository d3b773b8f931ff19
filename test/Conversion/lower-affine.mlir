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
