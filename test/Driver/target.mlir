// RUN: spv-opt %s --cse --target=vulkan1.1 --block=8,4 --features=+Int8,-GroupNonUniform --kernel=second --dump-pass-pipeline 2>&1 | FileCheck %s --implicit-check-not=@first
// CHECK: builtin.module(
// CHECK-NEXT: cse,
// CHECK: features={+Int8,-GroupNonUniform}
// CHECK: spirv.ExecutionMode @second "LocalSize", 8, 4, 1

// RUN: spv-opt %s --target=opencl2.2 --block=8 -o %t.json
// RUN: spv-opt %s --target=opencl2.2 --block=8 --emit=reflect | cmp - %t.json
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON: "target": "opencl2.2"
// JSON: "first"
// JSON: "second"

// RUN: not spv-opt %s --emit=reflect 2>&1 | FileCheck %s --check-prefix=NO-TARGET
// RUN: not spv-opt %s --block=8 2>&1 | FileCheck %s --check-prefix=NO-TARGET
// NO-TARGET: --target
// RUN: not spv-opt %s --target=metal 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown target 'metal'
// RUN: not spv-opt %s --target=vulkan1.1 --block=8,0 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not spv-opt %s --target=vulkan1.1 --block=1,1,1,1 2>&1 | FileCheck %s --check-prefix=BLOCK
// BLOCK: expected one to three positive numbers

gpu.module @kernels {
  gpu.func @first() kernel {
    gpu.return
  }
  gpu.func @second(%value: f32, %out: memref<1xf32>) kernel {
    %zero = arith.constant 0 : index
    memref.store %value, %out[%zero] : memref<1xf32>
    gpu.return
  }
}
