// The module is found within others, and chosen by a name or a number.
// RUN: spv-translate --serialize-spirv %s --spirv-module=first | spv-translate --deserialize-spirv | FileCheck %s --check-prefix=A
// RUN: spv-translate --test-spirv-roundtrip %s --spirv-module=1 | FileCheck %s --check-prefix=B
// RUN: spv-translate -serialize-spirv -deserialize-spirv %s --spirv-module=@kernels | FileCheck %s --check-prefix=B
// A: {{^}}spirv.module
// A-NEXT: spirv.func @a()
// B: {{^}}spirv.module
// B-NEXT: spirv.func @b()

// RUN: not spv-translate --serialize-spirv %s 2>&1 | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: error: there are 2 'spirv.module' ops
// SEVERAL: note: choose by name or number with --spirv-module: 0 (@first), 1 (@kernels)
// RUN: not spv-opt --emit=spv %s --spirv-module=other 2>&1 | FileCheck %s --check-prefix=UNMATCHED
// UNMATCHED: error: 0 'spirv.module' ops match 'other'
// RUN: echo 'module {}' | not spv-translate --serialize-spirv 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: expected a 'spirv.module' op
// RUN: not spv-translate %s 2>&1 | FileCheck %s --check-prefix=NO-TRANSLATION
// NO-TRANSLATION: give --serialize-spirv or --deserialize-spirv
// RUN: not spv-translate --deserialize-spirv %s 2>&1 | FileCheck %s --check-prefix=TEXT
// TEXT: error:

// spv-opt writes a binary by the file's extension, and reads one in either byte order.
// RUN: spv-opt %s --spirv-module=0 -o %t.spv
// RUN: spv-translate --serialize-spirv %s --spirv-module=0 | cmp - %t.spv
// RUN: spv-opt %t.spv --canonicalize | FileCheck %s --check-prefix=READ
// RUN: %python -c "import array, sys; a = array.array('I', sys.stdin.buffer.read()); a.byteswap(); sys.stdout.buffer.write(a)" < %t.spv > %t.swapped
// RUN: spv-opt < %t.swapped | FileCheck %s --check-prefix=READ
// READ: {{^}}module {
// READ-NEXT: spirv.module
// RUN: spv-opt %s --spirv-module=0 --emit=spvasm --spirv-debug-info | FileCheck %s --check-prefix=ASSEMBLY
// ASSEMBLY: OpCapability Shader
// ASSEMBLY: OpLine
// RUN: not spv-opt %s --split-input-file --emit=spv 2>&1 | FileCheck %s --check-prefix=SPLIT
// SPLIT: a binary holds one module
// RUN: %python -c "import pty; pty.spawn(['spv-opt', '%t.spv', '--emit=spv'])" < /dev/null | FileCheck %s --check-prefix=TERMINAL
// TERMINAL: will not write a binary to a terminal

// RUN: rm -rf %t.saved && mkdir %t.saved
// RUN: spv-translate --serialize-spirv %s --spirv-module=0 --spirv-save-validation-files-with-prefix=%t.saved/m -o %t.all
// RUN: cmp %t.saved/m0-*.spv %t.spv

spirv.module @first Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_non_semantic_info]>, #spirv.resource_limits<>>
} {
  spirv.func @a() "None" {
    spirv.Return
  }
}
gpu.module @kernels {
  spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
    spirv.func @b() "None" {
      spirv.Return
    }
  }
}
