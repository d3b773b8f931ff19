// RUN: spv-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// CHECK: @last

func.func @same_line() {
  call @missing() : () -> () // expected-error {{does not reference a valid function}}
  return
}

// -----

// expected-note@below {{see existing symbol definition here}}
func.func private @twice()
func.func private @twice()
// expected-error@above {{redefinition of symbol}}

// -----

// expected-error@below {{redefinition of symbol}}
// expected-note@below {{see existing symbol definition here}}
func.func private @twice() func.func private @twice()

// -----

// expected-error-re@+1 {{'{{[a-z]{4}}}.func' op symbol {{.*}} public}}
func.func @declaration()

// -----

func.func @nowhere() loc(unknown)
// expected-error@unknown {{cannot have public visibility}}

// -----

// Of the two notes, the one that mlir-opt lacks needs no comment.
// expected-note@+1 {{Available dialects}}
other.op
// expected-error@-1 {{Dialect `other' not found}}

// -----

func.func private @last()
