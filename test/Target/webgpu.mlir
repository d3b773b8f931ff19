// What --target=webgpu does otherwise than Vulkan's targets. The random kernels run its binaries through naga.

// RUN: split-file %s %t
// RUN: spv-opt %t/scale --target=webgpu | FileCheck %t/scale --implicit-check-not=PushConstant --implicit-check-not=coherent --implicit-check-not=non_readable
// RUN: spv-opt %t/scale --target=webgpu --emit=reflect | tr -d ' \n' | FileCheck %t/scale --check-prefix=JSON
// RUN: spv-opt %t/signs --target=webgpu | FileCheck %t/signs --implicit-check-not=AtomicSMax
// RUN: spv-opt %t/signs --target=webgpu --emit=spvasm | FileCheck %t/signs --check-prefix=BINARY
// RUN: spv-opt %t/table --target=webgpu | FileCheck %t/table --implicit-check-not=0x7F800000
// RUN: spv-opt %t/handover --target=webgpu --verify-diagnostics
// RUN: spv-opt %t/signs --target=webgpu -o %t/plain.spv && spv-opt %t/signs --target=webgpu -O -o %t/O.spv && cmp %t/plain.spv %t/O.spv
// RUN: not spv-opt %t/scale --target=webgpu --features=+Int64 2>&1 | FileCheck %s --check-prefix=FEATURE
// FEATURE: error: the target webgpu has no optional feature, such as 'Int64'

//--- scale
// JSON: "scalar_block":{"size":4,"binding":{"set":0,"binding":1}}
// CHECK: %[[ZERO:.*]] = spirv.ShiftRightLogical
// CHECK: %[[PRODUCT:.*]] = spirv.FMul
// CHECK: %[[BITS:.*]] = spirv.Bitcast %[[PRODUCT]] : f32 to i32
// CHECK: spirv.BitwiseOr %[[BITS]], %[[ZERO]]
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
gpu.module @kernels {
  gpu.func @scale(%a: f32, %x: memref<8xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.thread_id x
    %old = memref.load %x[%i] : memref<8xf32>
    %new = arith.mulf %old, %a : f32
    memref.store %new, %x[%i] : memref<8xf32>
    gpu.barrier
    %c0 = arith.constant 0 : index
    %first = memref.load %x[%c0] : memref<8xf32>
    gpu.barrier
    memref.store %first, %x[%i] : memref<8xf32>
    gpu.return
  }
}

//--- signs
// BINARY: [[A:%.*]] = OpBitcast [[INT:%[^ ]*]]
// BINARY-NEXT: [[B:%.*]] = OpBitcast [[INT]]
// BINARY-NEXT: OpSDiv [[INT]] [[A]] [[B]]
// CHECK: spirv.SDiv %{{.*}}, %{{.*}} : si32
// CHECK: spirv.GL.SMax %{{.*}}, %{{.*}} : si32
// CHECK: spirv.AtomicCompareExchange
// CHECK-COUNT-2: spirv.AtomicExchange <Device> <None>
// CHECK-NOT: spirv.AtomicCompareExchange
gpu.module @kernels {
  gpu.func @signs(%a: i32, %b: i32, %x: memref<i32>, %sum: memref<f32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %quotient = arith.divsi %a, %b : i32
    %old = memref.atomic_rmw maxs %quotient, %x[] : (i32, memref<i32>) -> i32
    %float = arith.sitofp %old : i32 to f32
    %unused = memref.atomic_rmw addf %float, %sum[] : (f32, memref<f32>) -> f32
    gpu.return
  }
}

//--- table
// CHECK: spirv.Constant dense<[1065353216, 2139095040]> : tensor<2xi32> : !spirv.array<2 x i32>
gpu.module @kernels {
  gpu.func @table(%x: memref<2xf32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %table = arith.constant dense<[1.0, 0x7F800000]> : tensor<2xf32>
    %infinity = arith.constant 0x7F800000 : f32
    %entry = tensor.extract %table[%i] : tensor<2xf32>
    %quotient = arith.divf %entry, %infinity : f32
    memref.store %quotient, %x[%i] : memref<2xf32>
    gpu.return
  }
}

//--- handover
gpu.module @kernels {
  gpu.func @last_block_reads(%parts: memref<2xi32>, %count: memref<i32>, %out: memref<i32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %block = gpu.block_id x
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    memref.store %one, %parts[%block] : memref<2xi32>
    // expected-note@+1 {{the atomic is here}}
    %before = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    %is_last = arith.cmpi eq, %before, %one : i32
    scf.if %is_last {
      // expected-error@+1 {{WebGPU's atomics order nothing}}
      %first = memref.load %parts[%c0] : memref<2xi32>
      memref.store %first, %out[] : memref<i32>
    }
    gpu.return
  }
}
