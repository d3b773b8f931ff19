// The rules that hold for every binary, whichever API takes it.
// RUN: spv-opt %s --spirv-validate --split-input-file --verify-diagnostics -o %t

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{a struct of built-ins needs the decoration Block}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [BuiltIn=1])>, Output>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @f, @g
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{only transform feedback and task memory give offsets}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [0])>, Output>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @f, @g
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, TransformFeedback], []> {
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [0])>, Output>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @f, @g
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  // expected-error @+1 {{such as WorkgroupMemoryExplicitLayoutKHR}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, Workgroup>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // expected-error @+1 {{a boolean has no size, so StorageBuffer memory cannot hold one}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(i1 [0])>, StorageBuffer>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // expected-error @+1 {{NonWritable belongs on a buffer or a storage image}}
  spirv.GlobalVariable @g {non_writable} : !spirv.ptr<!spirv.struct<(f32 [0]), BufferBlock>, StorageBuffer>
}

// -----
spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, Linkage, VulkanMemoryModel, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]> {
  // expected-error @+1 {{only a Function or Private variable can hold a cooperative matrix}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, Workgroup>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, UntypedPointersKHR], [SPV_KHR_untyped_pointers]> {
  // expected-error @+1 {{a variable in Private memory needs a data type}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.untyped, Private>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @g(%p: !spirv.ptr<f32, Function>) "None" { spirv.Return }
  spirv.func @f(%i: i32) "None" {
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x f32>, Function>
    %p = spirv.AccessChain %v[%i] : !spirv.ptr<!spirv.array<2 x f32>, Function>, i32 -> !spirv.ptr<f32, Function>
    // expected-error @+1 {{a whole variable, but no pointer into one}}
    spirv.FunctionCall @g(%p) : (!spirv.ptr<f32, Function>) -> ()
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @g() "None" { spirv.Return }
  spirv.func @f() "None" {
    // expected-error @+1 {{the decoration Flat belongs on a variable}}
    spirv.FunctionCall @g() {flat} : () -> ()
    spirv.Return
  }
}

// -----
!input = !spirv.image<f32, SubpassData, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, InputAttachment], []> {
  spirv.func @f(%image: !input, %place: vector<2xi32>) "None" {
    %origin = spirv.Constant dense<0> : vector<2xi32>
    %0 = spirv.ImageRead %image, %origin : !input, vector<2xi32> -> vector<4xf32>
    // expected-error @+1 {{a subpass input is read at the constant (0, 0)}}
    %1 = spirv.ImageRead %image, %place : !input, vector<2xi32> -> vector<4xf32>
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, ShaderClockKHR], [SPV_KHR_shader_clock]> {
  spirv.func @f() "None" {
    %0 = spirv.KHR.ReadClock <Device> : vector<2xi32>
    // expected-error @+1 {{must give 64 unsigned bits, not 'i32'}}
    %1 = spirv.KHR.ReadClock <Device> : i32
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, TensorsARM], [SPV_ARM_tensors]> {
  spirv.func @f(%tensor: !spirv.arm.tensor<?xi32>, %place: !spirv.array<1 x i32>, %x: f32) "None" {
    // expected-error @+1 {{needs the tensor's element, or an array of them as value 2}}
    spirv.mlir.instruction "TensorWriteARM"(%tensor, %place, %x) : (!spirv.arm.tensor<?xi32>, !spirv.array<1 x i32>, f32) -> ()
    spirv.Return
  }
}

// -----
// A capability that is newer than the grammar excuses none of the older ones.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> attributes {binary.capabilities = array<i32: 4543>} {
  // expected-error @+1 {{such as Vector16}}
  spirv.GlobalVariable @g : !spirv.ptr<vector<8xf32>, Private>
}

// -----
// Only Vulkan ranks Acquire above Release.
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Linkage, Addresses], []> {
  spirv.func @f(%p: !spirv.ptr<i32, Workgroup>, %x: i32) "None" {
    %0 = spirv.AtomicCompareExchange <Workgroup> <Release> <Acquire> %p, %x, %x : !spirv.ptr<i32, Workgroup>
    // expected-error @+1 {{cannot order more when it fails than when it succeeds}}
    %1 = spirv.AtomicCompareExchange <Workgroup> <None> <Acquire> %p, %x, %x : !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
}
