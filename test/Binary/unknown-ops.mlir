// An op that is only let through by --allow-unregistered-dialect has no instruction, wherever it stands.
// RUN: spv-opt --allow-unregistered-dialect --spirv-allow-invalid --emit=spv --split-input-file --verify-diagnostics %s -o %t

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @terminator() "None" {
    // expected-error @+1 {{'spirv.Leap' op}}
    "spirv.Leap"()[^next] : () -> ()
  ^next:
    spirv.Return
  }
}
