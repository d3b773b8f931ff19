// RUN: spv-opt %s --linalg-generalize-named-ops | FileCheck %s --check-prefix=GENERIC
// RUN: spv-opt %s --convert-linalg-to-parallel-loops | FileCheck %s --check-prefix=PARALLEL
// DEFINE: %{args} = --arg=1,2,3,4 --arg=10,1 --arg=100,100,100
// RUN: spv-run %s %{args} | FileCheck %s
// RUN: spv-opt %s --convert-linalg-to-loops | spv-run - %{args} | FileCheck %s
// RUN: %if vulkan %{ spv-run %s %{args} --device=vulkan | FileCheck %s %}
// RUN: %if vulkan %{ spv-opt %s --convert-linalg-to-parallel-loops | spv-run - %{args} --device=vulkan 2>&1 | FileCheck %s --implicit-check-not=warning %}

// GENERIC: affine_map<(d0, d1) -> (d0 + d1)>
// GENERIC: linalg.generic {{.*}} iterator_types = ["parallel", "reduction"]
// PARALLEL: scf.parallel (%[[I:.*]]) =
// PARALLEL-NEXT: scf.for %[[K:.*]] = %
// PARALLEL-NEXT: affine.apply #map(%[[I]], %[[K]])
// CHECK: arg2: 3xf32 = [112.0, 123.0, 134.0]
func.func @main(%signal: memref<?xf32>, %filter: memref<2xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%signal, %filter : memref<?xf32>, memref<2xf32>) outs(%out : memref<?xf32>)
  return
}
