// RUN: spv-opt %s | spv-opt | FileCheck %s

// CHECK-DAG: #[[SUM:.*]] = affine_map<(d0)[s0] -> (d0 + s0)>
// CHECK-DAG: #[[TILE:.*]] = affine_map<(d0) -> (d0 + 16, 100)>
// CHECK-LABEL: func.func @all_ops
func.func @all_ops(%m: memref<?x8xf32>, %n: index, %x: f32) -> f32 {
  // CHECK: affine.for %[[I:.*]] = 0 to %arg1 step 16 iter_args(%{{.*}} = %arg2) -> (f32) {
  %total = affine.for %i = 0 to %n step 16 iter_args(%sum = %x) -> f32 {
    // CHECK: affine.apply #[[SUM]](%[[I]])[%arg1]
    %shifted = affine.apply affine_map<(i)[n] -> (n + i)>(%i)[%n]
    // CHECK: affine.min #[[TILE]](%[[I]])
    %least = affine.min affine_map<(i) -> (i + 16, 100)>(%i)
    // CHECK: affine.max #[[TILE]](%[[I]])
    %most = affine.max affine_map<(i) -> (i + 16, 100)>(%i)
    // CHECK: affine.for %[[J:.*]] = max #[[TILE]](%[[I]]) to min #[[TILE]](%[[I]]) {
    affine.for %j = max affine_map<(i) -> (i + 16, 100)>(%i) to min affine_map<(i) -> (i + 16, 100)>(%i) {
      // CHECK: affine.vector_load %arg0[%[[J]] - symbol(%arg1), 0] : memref<?x8xf32>, vector<4xf32>
      %v = affine.vector_load %m[%j - symbol(%n), 0] : memref<?x8xf32>, vector<4xf32>
      // CHECK: affine.vector_store %{{.*}}, %arg0[%[[J]], 4] : memref<?x8xf32>, vector<4xf32>
      affine.vector_store %v, %m[%j, 4] : memref<?x8xf32>, vector<4xf32>
      // CHECK: affine.store %arg2, %arg0[%[[J]] floordiv 8, %[[J]] mod 8] : memref<?x8xf32>
      affine.store %x, %m[%j floordiv 8, %j mod 8] : memref<?x8xf32>
    }
    // CHECK: affine.if #set(%[[I]]) -> f32 {
    %next = affine.if affine_set<(i) : (i >= 2)>(%i) -> f32 {
      // CHECK: affine.load %arg0[%[[I]] - 2, 0] : memref<?x8xf32>
      %e = affine.load %m[%i - 2, 0] : memref<?x8xf32>
      // CHECK: affine.yield %{{.*}} : f32
      affine.yield %e : f32
    } else {
      affine.yield %sum : f32
    }
    affine.yield %next : f32
  }
  return %total : f32
}
