// RUN: spv-opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --implicit-check-not='loc("'

// CHECK: func @f(%arg0: i32 loc(unknown))
// CHECK-NEXT: return loc(unknown)
func.func @f(%a: i32 loc("argument")) {
  return loc("end")
}
