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
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage, GroupNonUniform], []> {
  spirv.func @version() "None" {
    // expected-error @+1 {{needs SPIR-V v1.3}}
    %0 = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}

// -----
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{'f64' needs a capability that the module lacks, such as Float64}}
  spirv.GlobalVariable @type : !spirv.ptr<f64, Private>
}
