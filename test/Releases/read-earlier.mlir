// The text of LLVM 16 to 21 is answered in that of 22.
// RUN: spv-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @custom
func.func @custom(%f: f32, %x: index, %m: memref<?xf32>, %v: vector<4x4xf32>, %p: !spirv.ptr<!spirv.array<2 x i32>, Workgroup>, %i: i32) {
  // CHECK: arith.maximumf
  %max = arith.maxf %f, %f : f32
  // CHECK: vector.extract %arg3[1] : vector<4xf32> from vector<4x4xf32>
  %row = vector.extract %v[1] : vector<4x4xf32>
  // CHECK: gpu.all_reduce maximumf
  %all = gpu.all_reduce max %f {} : (f32) -> f32
  // CHECK: gpu.subgroup_reduce minsi
  %least = gpu.subgroup_reduce min %i : (i32) -> i32
  // CHECK: gpu.printf "%f", %arg0 : f32
  gpu.printf "%f" %f : f32
  // CHECK: %[[SIZE:.*]] = arith.divui
  // CHECK: output_shape [%[[SIZE]], 4]
  %wide = memref.expand_shape %m [[0, 1]] : memref<?xf32> into memref<?x4xf32>
  // CHECK: spirv.AccessChain {{.*}} -> !spirv.ptr<i32, Workgroup>
  // CHECK: spirv.AtomicIAdd <Device> <None>
  %q = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<2 x i32>, Workgroup>, i32
  %old = spirv.AtomicIAdd "Device" "None" %q, %i : !spirv.ptr<i32, Workgroup>
  // CHECK: scf.reduce(%arg0, %arg5 : f32, i32)
  // CHECK: arith.addf
  // CHECK: arith.muli
  %sums:2 = scf.parallel (%j) = (%x) to (%x) step (%x) init (%f, %i) -> (f32, i32) {
    scf.reduce(%f) : f32 {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
    scf.reduce(%i) : i32 {
    ^bb0(%a: i32, %b: i32):
      %c = arith.muli %a, %b : i32
      scf.reduce.return %c : i32
    }
    scf.yield
  }
  return
}

// -----

// CHECK-LABEL: @generic
func.func @generic(%i: i32, %m: memref<i32>, %v: vector<2x2xf32>, %x: index) {
  // CHECK: vector.transpose %arg2, [1, 0]
  %0 = "vector.transpose"(%v) <{transp = [1, 0]}> : (vector<2x2xf32>) -> vector<2x2xf32>
  // The kinds had other numbers.
  // CHECK: memref.atomic_rmw ori
  %1 = "memref.atomic_rmw"(%i, %m) <{kind = 11 : i64}> : (i32, memref<i32>) -> i32
  // CHECK: affine.for %{{.*}} = %arg3 to 8 step 2
  "affine.for"(%x) ({
  ^bb0(%j: index):
    "affine.yield"() : () -> ()
  }) {lower_bound = affine_map<()[s0] -> (s0)>, step = 2 : index, upper_bound = affine_map<() -> (8)>} : (index) -> ()
  return
}

// -----

// CHECK-LABEL: @products
func.func @products(%t: tensor<4x4xf32>) {
  // CHECK: linalg.matmul indexing_maps
  %0 = linalg.matmul_transpose_b ins(%t, %t : tensor<4x4xf32>, tensor<4x4xf32>) outs(%t : tensor<4x4xf32>) -> tensor<4x4xf32>
  // CHECK: bufferization.to_buffer %{{.*}} : tensor<4x4xf32> to memref<4x4xf32>
  %1 = bufferization.to_memref %0 : memref<4x4xf32>
  return
}

// -----

// An error in such a file is reported, and not its first old spelling.
func.func @faulty(%f: f32) {
  %0 = arith.maxf %f, %f : f32
  %1 = arith.minf %f, %f : f32
  // expected-error @+1 {{custom op 'arith.addff' is unknown}}
  %2 = arith.addff %f, %f : f32
  return
}

// -----

// CHECK: #spirv.coop_matrix_props_nv<m_size = 8, n_size = 8, k_size = 32
func.func private @matrix_properties() attributes {properties = #spirv.coop_matrix_props<m_size = 8, n_size = 8,
  k_size = 32, a_type = i8, b_type = i8, c_type = i32, result_type = i32, scope = #spirv.scope<Subgroup>>}
