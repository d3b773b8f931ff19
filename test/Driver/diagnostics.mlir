// RUN: not spv-opt %s 2>&1 | FileCheck %s --strict-whitespace
// CHECK: diagnostics.mlir:[[#LINE:]]:3: error: 'func.call' op 'missing' does not reference a valid function
// CHECK-NEXT: {{^}}  call @missing() : () -> ()
// CHECK-NEXT: {{^}}  ^

// RUN: not spv-opt %s --mlir-print-op-on-diagnostic 2>&1 | FileCheck %s --check-prefix=OP
// OP: note: see current operation: "func.call"()
// RUN: not spv-opt %s --mlir-print-op-on-diagnostic --mlir-disable-diagnostic-notes 2>&1 | FileCheck %s --implicit-check-not=note:

// RUN: not spv-opt %s --color 2>&1 | FileCheck %s --check-prefix=DRAWN
// DRAWN: does not reference a valid function
// DRAWN: ┌─{{.*}}diagnostics.mlir:
// DRAWN: ^^^^

func.func @f() {
  call @missing() : () -> ()
  return
}
