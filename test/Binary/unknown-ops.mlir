// An op that is only let through by --allow-unregistered-dialect has no instruction, wherever it stands.
// RUN: spv-opt --allow-unregistered-dialect --spirv-allow-invalid --emit=spv --verify-diagnostics %s -o %t

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @terminator() "None" {
    spirv.mlir.selection {
      // expected-error @+1 {{'spirv.Leap' op}}
      "spirv.Leap"()[^merge] : () -> ()
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
