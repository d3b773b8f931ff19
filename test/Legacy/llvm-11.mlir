// The file is answered in its own era, reads back as the same IR in every era, and upgrades.
// RUN: spv-opt %s --verify-roundtrip | FileCheck %s
// RUN: spv-opt %s --mlir-syntax=22 -o %t
// RUN: FileCheck %s --check-prefix=NEW < %t
// RUN: spv-opt %s --mlir-syntax=11 | spv-opt --mlir-syntax=22 | diff %t -
// RUN: spv-opt %s --mlir-syntax=12 | spv-opt --mlir-syntax=22 | diff %t -
// RUN: spv-opt %s --mlir-syntax=13 | spv-opt --mlir-syntax=22 | diff %t -
// RUN: spv-opt %s --mlir-syntax=14 | spv-opt --mlir-syntax=22 | diff %t -
// RUN: spv-opt %s --mlir-syntax=15 | spv-opt --mlir-syntax=22 | diff %t -

!buffer = type !spv.ptr<!spv.struct<!spv.array<4 x f32, stride=4> [0]>, StorageBuffer>

// CHECK: spv.target_env = #spv.target_env<#spv.vce<v1.3, [Shader], []>, AMD:DiscreteGPU, {max_compute_workgroup_invocations = 256 : i32, max_compute_workgroup_size = dense<64> : vector<3xi32>}>
// NEW: #spirv.resource_limits<max_compute_workgroup_invocations = 256, max_compute_workgroup_size = [64 : i32, 64 : i32, 64 : i32]>
module attributes {gpu.container_module, spv.target_env = #spv.target_env<#spv.vce<v1.3, [Shader], []>, AMD:DiscreteGPU,
    {max_compute_workgroup_invocations = 256 : i32, max_compute_workgroup_size = dense<64> : vector<3xi32>}>} {
  spv.module Logical GLSL450 {
    // CHECK: spv.globalVariable @data bind(0, 1) : !spv.ptr<!spv.struct<!spv.array<4 x f32, stride=4> [0]>, StorageBuffer>
    // NEW: spirv.GlobalVariable @data bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32, stride=4> [0])>, StorageBuffer>
    spv.globalVariable @data bind(0, 1) : !buffer
    spv.func @main(%counter: !spv.ptr<i32, Workgroup>, %m: !spv.matrix<2 x vector<2xf32>>) "None" {
      %zero = spv.constant 0 : i32
      // CHECK: spv._address_of @data
      // NEW: spirv.mlir.addressof @data
      %base = spv._address_of @data : !buffer
      // CHECK: spv.AccessChain {{.*}}, i32, i32{{$}}
      // NEW: spirv.AccessChain {{.*}}, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
      %at = spv.AccessChain %base[%zero, %zero] : !buffer, i32, i32
      // NEW: spirv.Load "StorageBuffer" %{{.*}} ["Volatile"] : f32
      %x = "spv.Load"(%at) {memory_access = 1 : i32} : (!spv.ptr<f32, StorageBuffer>) -> f32
      // CHECK: spv.GLSL.Exp
      // NEW: spirv.GL.Exp
      %e = spv.GLSL.Exp %x : f32
      // CHECK: spv.CompositeConstruct %{{.*}} : vector<2xf32>
      // NEW: spirv.CompositeConstruct %{{.*}} : (f32, f32) -> vector<2xf32>
      %v = spv.CompositeConstruct %x, %e : vector<2xf32>
      // CHECK: spv.AtomicIAdd "Workgroup" "Acquire|UniformMemory"
      // NEW: spirv.AtomicIAdd <Workgroup> <Acquire|UniformMemory>
      %old = spv.AtomicIAdd "Workgroup" "Acquire|UniformMemory" %counter, %zero : !spv.ptr<i32, Workgroup>
      %four = spv.constant 4 : i32
      // NEW: spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> {{.*}} : f32, i32 -> f32
      %sum = spv.GroupNonUniformFAdd "Subgroup" "ClusteredReduce" %x cluster_size(%four) : f32
      %scaled = spv.MatrixTimesScalar %m, %x : !spv.matrix<2 x vector<2xf32>>, f32 -> !spv.matrix<2 x vector<2xf32>>
      // CHECK: spv.ControlBarrier "Workgroup", "Device", "None"
      // NEW: spirv.ControlBarrier <Workgroup>, <Device>, <None>
      spv.ControlBarrier "Workgroup", "Device", "None"
      spv.Return
    }
    spv._module_end
  }

  gpu.module @kernels {
    // CHECK: memref<4xf32, 11>) kernel attributes {spv.entry_point_abi = {local_size = dense<1> : vector<3xi32>}}
    // NEW: memref<4xf32, #spirv.storage_class<CrossWorkgroup>>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>}
    gpu.func @kernel(%buffer: memref<4xf32, 11>) kernel attributes {spv.entry_point_abi = {local_size = dense<1> : vector<3xi32>}} {
      // CHECK: "gpu.thread_id"() {dimension = "y"} : () -> index
      // NEW: gpu.thread_id y
      %y = "gpu.thread_id"() {dimension = "y"} : () -> index
      %x = load %buffer[%y] : memref<4xf32, 11>
      // NEW: gpu.all_reduce maximumf
      %max = "gpu.all_reduce"(%x) ({}) {op = "max"} : (f32) -> f32
      %one = constant 1 : i32
      // NEW: gpu.shuffle xor
      %other, %valid = gpu.shuffle %x, %one, %one xor : f32
      gpu.return
    }
    gpu.module_end
  }

  // CHECK: func @declared(memref<2x2xf32, offset: ?, strides: [4, 1]>)
  // NEW: func.func private @declared(memref<2x2xf32, strided<[4, 1], offset: ?>>)
  func @declared(memref<2x2xf32, offset: ?, strides: [4, 1]>)

  func @host(%buffer: memref<4xf32, 11>, %i: i32, %f: f32) -> f32 {
    %n = std.constant 1 : index
    // NEW: = constant @declared
    %callee = constant @declared : (memref<2x2xf32, offset: ?, strides: [4, 1]>) -> ()
    // CHECK: "gpu.launch_func"({{.*}}) {kernel = @kernels::@kernel} :
    // NEW: gpu.launch_func @kernels::@kernel blocks in
    "gpu.launch_func"(%n, %n, %n, %n, %n, %n, %buffer) {kernel = @kernels::@kernel}
        : (index, index, index, index, index, index, memref<4xf32, 11>) -> ()
    // CHECK: = divi_signed
    // NEW: arith.divsi
    %q = divi_signed %i, %i : i32
    // CHECK: = cmpi "slt",
    // NEW: arith.cmpi slt,
    %less = cmpi "slt", %q, %i : i32
    // NEW: vector.broadcast
    %v = splat %f : vector<4xf32>
    // NEW: %[[INDEX:.*]] = arith.index_cast %arg1 : i32 to index
    // NEW: vector.extract %{{.*}}[%[[INDEX]]] : f32 from vector<4xf32>
    %a = vector.extractelement %v[%i : i32] : vector<4xf32>
    %w = vector.insertelement %a, %v[%i : i32] : vector<4xf32>
    // CHECK: vector.extract %{{.*}}[1] : vector<4xf32>
    %b = vector.extract %w[1] : vector<4xf32>
    %z = vector.insert %b, %w[0 : i32] : f32 into vector<4xf32>
    %lane = "vector.extract"(%z) {position = [0]} : (vector<4xf32>) -> vector<1xf32>
    // NEW: complex.create
    %complex = create_complex %a, %b : complex<f32>
    // NEW: vector.reduction <minimumf>
    %least = vector.reduction "min", %w : vector<4xf32> into f32
    // NEW: vector.transfer_read {{.*}} {in_bounds = [true]}
    %read = vector.transfer_read %buffer[%n], %f {masked = [false]} : memref<4xf32, 11>, vector<2xf32>
    // CHECK: cond_br
    // NEW: cf.cond_br
    cond_br %less, ^done(%a : f32), ^done(%b : f32)
  ^done(%result: f32):
    return %result : f32
  }
}
