// RUN: spv-opt %s --mlir-print-skip-regions | FileCheck %s --check-prefix=SKIP
// SKIP: module {...}

// RUN: spv-opt %s --mlir-print-unique-ssa-ids | FileCheck %s --check-prefix=UNIQUE
// UNIQUE: @first(%arg1: i32)
// UNIQUE-NEXT: %1 = "test.use"(%arg1)
// UNIQUE: @second(%arg0: i32)
// UNIQUE-NEXT: %0 = "test.use"(%arg0)

// RUN: spv-opt %s --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PRETTY
// PRETTY: -> i32 "inner" at a.py:1:2
// PRETTY-NEXT: at b.py:3:4
// PRETTY-NEXT: return [unknown]

// RUN: spv-opt %s --mlir-elide-resource-strings-if-larger=14 | FileCheck %s --check-prefix=RESOURCES
// RESOURCES: builtin: {
// RESOURCES-NEXT: short: "0x0100000007"
// RESOURCES-NEXT: }

func.func @first(%a: i32) {
  %0 = "test.use"(%a) {data = dense_resource<short> : tensor<1xi8>} : (i32) -> i32
    loc(callsite(callsite("inner" at "a.py":1:2) at "b.py":3:4))
  return loc(unknown)
}
func.func @second(%a: i32) {
  %0 = "test.use"(%a) {data = dense_resource<long> : tensor<2xi8>} : (i32) -> i32
  return
}
{-# dialect_resources: { builtin: { short: "0x0100000007", long: "0x010000000708" } } #-}
