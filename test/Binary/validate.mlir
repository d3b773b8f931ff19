// The rules of SPIR-V and of Vulkan, with errors at their lines.
// RUN: spv-opt %s --spirv-validate=vulkan1.1 --split-input-file --verify-diagnostics -o %t

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{starts at 2, within the one before it}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], f32 [2])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{starts at 6, which is not a multiple of 4}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], f32 [6])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{straddles a multiple of 16 bytes}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], vector<3xf32> [8])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{is 4, which is not a multiple of 16}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<2 x f32, stride=4> [0])>, Uniform>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{Vulkan needs a descriptor set and a binding}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{the decoration Binding belongs on a variable}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0, Binding=1])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() "None" {
    // expected-error @+1 {{Vulkan does not allow CrossDevice}}
    spirv.MemoryBarrier <CrossDevice>, <AcquireRelease|UniformMemory>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @f
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() "None" {
    // expected-error @+1 {{both an ordering and a kind of memory}}
    spirv.MemoryBarrier <Device>, <Acquire>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @f
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() "None" {
    // expected-error @+1 {{cannot run in a GLCompute entry point}}
    spirv.Kill
  }
  spirv.EntryPoint "GLCompute" @f
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @g() "None" {
    // expected-error @+1 {{is recursive}}
    spirv.FunctionCall @g() : () -> ()
    spirv.Return
  }
  spirv.func @f() "None" {
    spirv.FunctionCall @g() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @f
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() "None" { spirv.Return }
  // expected-error @+1 {{exactly one of the execution modes}}
  spirv.EntryPoint "Fragment" @f
}
