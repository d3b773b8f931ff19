// RUN: spv-opt %s --convert-spirv-to-llvm | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: spv-opt %s --convert-spirv-to-llvm='client-api=OpenCL inline-hints=passthrough effect-hints=false' | FileCheck %s --check-prefixes=CHECK,OPTIONS
// RUN: spv-opt %s --convert-spirv-to-llvm=client-api=Metal 2>&1 | FileCheck %s --check-prefix=METAL

// METAL: warning: address space mapping for client 'Metal' not implemented

// CHECK: module @m {
spirv.module @m Logical GLSL450 {
  // CHECK-NEXT: llvm.mlir.global external constant @__spv__m_main_execution_mode_info_17() {{.*}} : !llvm.struct<(i32, array<3 x i32>)>
  // CHECK: llvm.func spir_funccc @_Z17__spirv_GroupFAddiiDv2_f(i32, i32, vector<2xf32>) -> vector<2xf32>
  // CHECK-NEXT: llvm.func spir_funccc @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
  // CHECK-NEXT: llvm.mlir.global external @m_data_descriptor_set0_binding1() {{.*}} : !llvm.struct<(i32, array<0 x f32>)>
  spirv.GlobalVariable @data bind(0, 1) : !spirv.ptr<!spirv.struct<(ui32 [0], !spirv.rtarray<f32, stride=4> [4]), Block>, StorageBuffer>
  // PLAIN-NEXT: llvm.mlir.global private @tile() {addr_space = 0 : i32} : !llvm.array<2 x vector<2xf32>>
  // OPTIONS-NEXT: llvm.mlir.global private @tile() {addr_space = 3 : i32}
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.matrix<2 x vector<2xf32>>, Workgroup>

  // PLAIN: llvm.func @main() attributes {always_inline}
  // OPTIONS: llvm.func @main() attributes {passthrough = ["alwaysinline"]}
  spirv.func @main() "Inline" {
    // CHECK: llvm.mlir.addressof @m_data_descriptor_set0_binding1
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(ui32 [0], !spirv.rtarray<f32, stride=4> [4]), Block>, StorageBuffer>
    // CHECK: llvm.mlir.zero : !llvm.array<9 x i32>
    %zeros = spirv.Constant unit : !spirv.array<9 x i32>
    // CHECK: llvm.mlir.constant(dense<1.000000e+00> : vector<2xf32>)
    %ones = spirv.EXT.ConstantCompositeReplicate [1.0 : f32] : vector<2xf32>
    // CHECK-COUNT-2: llvm.call spir_funccc @_Z22__spirv_ControlBarrieriii
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    spirv.ControlBarrier <Workgroup>, <Device>, <None>
    %sum = spirv.GroupFAdd <Workgroup> <Reduce> %ones : vector<2xf32>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}

// A selection of just a header and a merge block keeps what its header does.
// CHECK-LABEL: llvm.func @header_only
// CHECK-NEXT: llvm.store
spirv.func @header_only(%c: i1, %p: !spirv.ptr<i1, Function>) "None" {
  spirv.mlir.selection {
    spirv.Store "Function" %p, %c : i1
    spirv.BranchConditional %c, ^merge, ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// PLAIN: llvm.func @pure() attributes {passthrough = ["readonly"]}
// OPTIONS: llvm.func @pure(){{$}}
spirv.func @pure() "Pure"
