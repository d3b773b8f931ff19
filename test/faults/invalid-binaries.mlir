// The dialect allows each of these modules, and spirv-val refuses its binary.
// RUN: spv-translate --serialize-spirv --split-input-file --verify-diagnostics %s -o %t.all
// RUN: spv-translate --serialize-spirv --split-input-file --spirv-allow-invalid %s -o %t.all
// RUN: spv-translate --test-spirv-roundtrip --split-input-file %s -o /dev/null

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @branch(%c: i1) "None" {
    // expected-error @+1 {{'spirv.BranchConditional' op is unstructured}}
    spirv.BranchConditional %c, ^a, ^b
  ^a:
    spirv.Return
  ^b:
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @cycle() "None" {
    spirv.Branch ^a
  ^a:
    // expected-error @+1 {{an unstructured loop starts here}}
    spirv.Branch ^b
  ^b:
    spirv.Branch ^a
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, GroupNonUniformArithmetic], []> {
  spirv.func @scope(%x: i32) "None" {
    // expected-error @+1 {{must have Subgroup scope in a shader}}
    %0 = spirv.GroupNonUniformIAdd <Workgroup> <Reduce> %x : i32 -> i32
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @capability() "None" {
    // expected-error @+1 {{needs a capability that the module lacks, such as GroupNonUniform}}
    %0 = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @version(%s: !spirv.struct<(f32)>) "None" {
    // expected-error @+1 {{'spirv.CopyLogical' needs SPIR-V v1.4}}
    %0 = spirv.CopyLogical %s : !spirv.struct<(f32)> to !spirv.struct<(f32 [0])>
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{'f64' needs a capability that the module lacks, such as Float64}}
  spirv.GlobalVariable @type : !spirv.ptr<f64, Private>
}

// -----
// expected-error @+1 {{'StorageBuffer8BitAccess' needs an extension that the module lacks, such as SPV_KHR_8bit_storage}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, StorageBuffer8BitAccess], []> {
}

// -----
// expected-error @+1 {{'GroupNonUniform' needs SPIR-V v1.3}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage, GroupNonUniform], []> {
}

// -----
// expected-error @+1 {{'Physical64' needs a capability that the module lacks, such as Addresses}}
spirv.module Physical64 OpenCL requires #spirv.vce<v1.3, [Kernel, Linkage], []> {
}

// -----
// expected-error @+1 {{'OpenCL' needs a capability that the module lacks, such as Kernel}}
spirv.module Logical OpenCL requires #spirv.vce<v1.3, [Shader, Linkage], []> {
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() "None" { spirv.Return }
  // expected-error @+1 {{'Kernel' needs a capability that the module lacks, such as Kernel}}
  spirv.EntryPoint "Kernel" @f
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f
  // expected-error @+1 {{'ContractionOff' needs a capability that the module lacks, such as Kernel}}
  spirv.ExecutionMode @f "ContractionOff"
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{'StorageBuffer' needs an extension that the module lacks, such as SPV_KHR_storage_buffer_storage_class}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @f(%x: i32) "None" {
    // expected-error @+1 {{'NoSignedWrap' needs an extension that the module lacks, such as SPV_KHR_no_integer_wrap_decoration}}
    %0 = spirv.IAdd %x, %x {no_signed_wrap} : i32
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // expected-error @+1 {{'SubgroupId' needs a capability that the module lacks, such as GroupNonUniform}}
  spirv.GlobalVariable @g built_in("SubgroupId") : !spirv.ptr<i32, Input>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // expected-error @+1 {{'vector<8xf32>' needs a capability that the module lacks, such as Vector16}}
  spirv.GlobalVariable @g : !spirv.ptr<vector<8xf32>, Private>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  // expected-error @+1 {{'bf16' needs a capability that the module lacks, such as BFloat16TypeKHR}}
  spirv.GlobalVariable @g : !spirv.ptr<bf16, Private>
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{'!spirv.struct<(f32)>' lies in StorageBuffer memory, so it needs offsets}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32)> [0])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{'!spirv.array<4 x f32>' lies in PushConstant memory, so it needs a stride}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32> [0])>, PushConstant>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{'!spirv.rtarray<f32>' lies in StorageBuffer memory, so it needs a stride}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.array<2 x !spirv.struct<(!spirv.rtarray<f32> [0]), Block>>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{so it needs a MatrixStride, and RowMajor or ColMajor}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [0, ColMajor])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{a boolean has no size, so StorageBuffer memory cannot hold one}}
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(i1 [0])>, StorageBuffer>
  spirv.func @f() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @f, @g
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}
