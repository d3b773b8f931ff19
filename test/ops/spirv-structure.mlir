// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

!tensor = !spirv.arm.tensor<2xi32>
!pair = !spirv.ptr<!spirv.array<2 x f32>, Function>

// CHECK: spirv.module @all Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> attributes {note} {
spirv.module @all Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> attributes {note} {
  spirv.SpecConstant @scale spec_id(3) = 4.0 : f32
  spirv.SpecConstantComposite @scales (@scale, @scale) : vector<2xf32>
  spirv.EXT.SpecConstantCompositeReplicate @splat (@scale) : vector<2xf32>
  // CHECK: @gain initializer(@scale) bind(1, 2) {aliased, location = 1 : i32} : !spirv.ptr<f32, Private>
  spirv.GlobalVariable @gain initializer(@scale) bind(1, 2) {location = 1 : i32, aliased} : !spirv.ptr<f32, Private>
  spirv.GlobalVariable @group built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>

  spirv.func @memory(%i: i32, %pair: !pair) -> f32 "Inline|Pure" {
    // CHECK: %gain_addr = spirv.mlir.addressof @gain
    %0 = spirv.mlir.addressof @gain : !spirv.ptr<f32, Private>
    %1 = spirv.mlir.referenceof @scale : f32
    %2 = spirv.Variable init(%1) : !spirv.ptr<f32, Function>
    %3 = spirv.AccessChain %pair[%i] : !pair, i32 -> !spirv.ptr<f32, Function>
    %4 = spirv.PtrAccessChain %pair[%i %i] : !pair, i32, i32 -> !spirv.ptr<f32, Function>
    %5 = spirv.InBoundsPtrAccessChain %pair[%i] : !pair, i32 -> !pair
    spirv.CopyMemory "Function" %3, "Function" %4 ["Aligned", 4], ["Volatile"] : f32
    spirv.CopyMemory "Function" %3, "Function" %4 ["Aligned", 8] : f32
    %6 = spirv.Load "Function" %3 ["Volatile|Aligned", 4] : f32
    spirv.Store "Function" %2, %6 : f32
    spirv.ReturnValue %6 : f32
  }

  spirv.func @constants() "None" {
    // CHECK: %cst-1_si8 = spirv.Constant -1 : si8
    // CHECK: %cst_vec_2xf16 = spirv.Constant dense<1.000000e+00> : vector<2xf16>
    %0 = spirv.Constant -1 : si8
    %1 = spirv.Constant dense<1.0> : vector<2xf16>
    %2 = spirv.Constant [1 : i32, 2 : i32] : !spirv.array<2 x i32>
    %3 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
    %4 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%0, %0) : (si8, si8) -> si8
    %5 = spirv.Undef : f32
    spirv.Kill
  }

  spirv.func @flow(%n: i32, %c: i1) "None" {
    spirv.FunctionCall @constants() : () -> ()
    %0 = spirv.mlir.selection control(Flatten) -> i32 {
      // CHECK: 4294967295: ^bb2(%arg0 : i32),
      spirv.Switch %n : i32, [default: ^done(%n : i32), -1: ^done(%n : i32), 2: ^never]
    ^never:
      spirv.Unreachable
    ^done(%r: i32):
      spirv.mlir.merge %r : i32
    }
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^header(%0 : i32)
    ^header(%i: i32):
      spirv.BranchConditional %c [1, 2], ^latch, ^exit
    ^latch:
      spirv.Branch ^header(%i : i32)
    ^exit:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @flow, @group
  spirv.ExecutionMode @flow "LocalSize", 1, 2, 3

  spirv.ARM.GraphEntryPoint @graph, @gain
  spirv.ARM.Graph @graph(%input: !tensor) -> !tensor attributes {entry_point = true} {
    %0 = spirv.ARM.GraphConstant {graph_constant_id = 42 : i32} : !tensor
    spirv.ARM.GraphOutputs %0 : !tensor
  }
}

// CHECK: @types(!spirv.struct<node, (i32 [0, NonWritable], !spirv.ptr<!spirv.struct<node>, Uniform> [8]), Block>,
func.func private @types(
  !spirv.struct<node, (i32 [0, NonWritable], !spirv.ptr<!spirv.struct<node>, Uniform> [8]), Block>,
  !spirv.struct<(!spirv.matrix<2 x vector<3xf32>> [MatrixStride=16, ColMajor])>,
  !spirv.rtarray<f32, stride=4>, !spirv.coopmatrix<8x16xf16, Subgroup, MatrixA>, !spirv.arm.tensor<*xi8>,
  !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Rgba8>>)

// CHECK: api=Vulkan, AMD:DiscreteGPU:16, #spirv.resource_limits<subgroup_size = 64>>
func.func private @attributes(f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>}) attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>, api=Vulkan,
    AMD:DiscreteGPU:0x10, #spirv.resource_limits<subgroup_size = 64, max_compute_workgroup_invocations = 128>>,
  spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 4, workgroup_size = [1, 2, 3]>,
  linkage = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>,
  load = #spirv.cache_control_load_intel<cache_level = 0, load_cache_control = Cached>,
  store = #spirv.cache_control_store_intel<cache_level = 1, store_cache_control = WriteBack>,
  product = #spirv.coop_matrix_props_khr<m_size = 8, n_size = 8, k_size = 16, a_type = f16, b_type = f16,
    c_type = f32, result_type = f32, acc_sat = false, scope = <Subgroup>>
}
