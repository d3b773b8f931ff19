// RUN: spv-opt %s --cse --canonicalize --mlir-print-ir-before=canonicalize --mlir-print-ir-after-all -o %t 2>&1 | FileCheck %s --check-prefix=ALL
// ALL: IR Dump After CSE (cse) //
// ALL: IR Dump Before Canonicalizer (canonicalize) //
// ALL: arith.addi
// ALL: IR Dump After Canonicalizer (canonicalize) //
// ALL-NOT: arith.addi

// RUN: spv-opt %s --cse --canonicalize --cse --mlir-print-ir-after-all --mlir-print-ir-after-change -o %t 2>&1 | FileCheck %s --check-prefix=CHANGE --implicit-check-not=CSE
// CHANGE: IR Dump After Canonicalizer

// RUN: not spv-opt %s --pass-pipeline='builtin.module(cse,func.func(symbol-dce))' --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILURE --implicit-check-not=CSE
// FAILURE: IR Dump After SymbolDCE Failed (symbol-dce)
// FAILURE-NEXT: {{^}}func.func @f

// RUN: spv-opt %s --pass-pipeline='builtin.module(func.func(cse))' --mlir-print-ir-after=cse --mlir-print-ir-module-scope -o %t 2>&1 | FileCheck %s --check-prefix=SCOPE
// SCOPE: IR Dump After CSE (cse) ('func.func' operation: @f)
// SCOPE-NEXT: module {

// RUN: spv-opt %s --cse --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=TIMES
// TIMES: Total Execution Time:
// TIMES: %) Parser
// TIMES-NEXT: %) CSE
// TIMES-NEXT: %) Output
// TIMES: (100.0%) Total

func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %a, %zero : i32
  return %0 : i32
}
