// An op that looks like an earlier one is read, verified and printed by a short cut, which must not show.
// RUN: spv-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: spv-opt %s --split-input-file --verify-diagnostics --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=LOC

// CHECK-LABEL: func.func @one_value_twice
// CHECK-NEXT: %0 = arith.subi %arg0, %arg0 : i32
// CHECK-NEXT: %1 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %2 = arith.subi %arg1, %arg0 : i32
// CHECK-NEXT: %3 = arith.subi %2, %2 : i32
// LOC: %2 = arith.subi {{.*}}:[[# @LINE + 4]]:16)
func.func @one_value_twice(%a: i32, %b: i32) {
  %0 = arith.subi %a, %a : i32
  %1 = arith.subi %a, %b : i32
     %longer = arith.subi %b, %a : i32
  %3 = arith.subi %longer, %longer : i32
  %4 = arith.constant 0 : i32
  return
}

// CHECK-LABEL: func.func @numbered_results
// CHECK: vector.print %[[X:.*]]#1 : i32
// CHECK-NEXT: vector.print %[[X]]#0 : i32
// CHECK-NEXT: vector.print %[[X]]#1 : i32
func.func @numbered_results(%a: i32) {
  %x:2 = scf.execute_region -> (i32, i32) {
    scf.yield %a, %a : i32, i32
  }
  vector.print %x#1 : i32
  vector.print %x#0 : i32
  vector.print %x#1 : i32
  vector.print %a : i32
  return
}

// The next line may go on with an op that could have ended.
// CHECK-LABEL: func.func @continued
// CHECK-NEXT: gpu.thread_id x{{$}}
// CHECK-NEXT: gpu.thread_id x{{$}}
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: gpu.thread_id x upper_bound 4
// CHECK-NEXT: gpu.thread_id x {mark}
// LOC: gpu.thread_id x loc("named")
func.func @continued() {
  %0 = gpu.thread_id x
  %1 = gpu.thread_id x
  gpu.barrier
  %2 = gpu.thread_id x
    upper_bound 4
  %3 = gpu.thread_id x
    {mark}
  %4 = gpu.thread_id x
    loc("named")
  return
}

// The dialect is left out only directly in a function.
// CHECK-LABEL: func.func @prefix
// CHECK-NEXT: scf.if
// CHECK-NEXT: {{ }}func.call @prefix
// CHECK: {{ }}call @prefix
// CHECK: {{ }}func.call @prefix
func.func @prefix(%c: i1) {
  scf.if %c {
    func.call @prefix(%c) : (i1) -> ()
  }
  func.call @prefix(%c) : (i1) -> ()
  scf.if %c {
    func.call @prefix(%c) : (i1) -> ()
  }
  return
}

// -----

// expected-note @below {{prior use here}}
func.func @other_type(%a: i32, %b: i32, %c: i64) {
  %0 = arith.subi %a, %b : i32
  // expected-error @below {{use of value '%c' expects different type than prior uses: 'i32' vs 'i64'}}
  %1 = arith.subi %a, %c : i32
  %2 = arith.subi %a, %b : i32
  return
}

// -----

func.func @defined_again(%a: i32, %b: i32) {
  // expected-note @below {{previously defined here}}
  %0 = arith.subi %a, %b : i32
  // expected-error @below {{redefinition of SSA value '%0'}}
  %0 = arith.subi %a, %b : i32
  %1 = arith.subi %a, %b : i32
  return
}

// -----

func.func @prefix_left_out(%c: i1) {
  call @prefix_left_out(%c) : (i1) -> ()
  scf.if %c {
    // expected-note @below {{Available dialects}}
    // expected-error @below {{custom op 'call'}}
    call @prefix_left_out(%c) : (i1) -> ()
    scf.yield
  }
  return
}

// -----

// What is valid in one place need not be in another.
func.func @index_of_a_struct(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>, %i: i32) {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.AccessChain %p[%zero] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  // expected-error @below {{index must be an integer spirv.Constant}}
  %1 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  func.return
}

// -----

func.func @right(%a: i32) -> i32 {
  func.return %a : i32
}
func.func @wrong(%a: i32) -> f32 {
  // expected-error @below {{doesn't match function result type}}
  func.return %a : i32
}
