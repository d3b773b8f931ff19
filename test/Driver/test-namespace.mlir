// Any generic op of the `test` namespace is read without a flag, and stays although its result is unused.
// RUN: spv-opt %s --canonicalize --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: "test.source"() {note} : () -> i32
// CHECK: "test.end"
func.func @opaque() {
  %0 = "test.source"() {note} : () -> i32
  "test.end"() : () -> ()
}

// -----
// expected-error @+1 {{operation being parsed with an unregistered dialect}}
"tests.source"() : () -> ()

// -----
// expected-error @+2 {{not found for custom op 'test.source'}}
// expected-note @+1 {{Available dialects}}
test.source
