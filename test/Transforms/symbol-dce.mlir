// RUN: spv-opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s --implicit-check-not=dead
// RUN: spv-opt %s --allow-unregistered-dialect --pass-pipeline='builtin.module(builtin.module(symbol-dce))' | FileCheck %s --check-prefix=INNER
// RUN: not spv-opt %s --allow-unregistered-dialect --pass-pipeline='builtin.module(func.func(symbol-dce))' 2>&1 | FileCheck %s --check-prefix=ANCHOR

// ANCHOR: does not define a symbol table

// CHECK: @entry
// CHECK: func private @called
func.func @entry() {
  call @called() : () -> ()
  "other.op"() {uses = [@inner::@reached]} : () -> ()
  return
}
func.func private @called()

func.func private @dead_ping() {
  call @dead_pong() : () -> ()
  return
}
func.func private @dead_pong() {
  call @dead_ping() : () -> ()
  return
}

// CHECK: module @inner
// CHECK: func nested @reached
// INNER: func nested @dead_nested
// INNER-NOT: @dead_private
module @inner {
  func.func nested @reached()
  func.func nested @dead_nested()
  func.func private @dead_private()
}
