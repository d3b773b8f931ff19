// RUN: spv-opt --canonicalize %s | FileCheck %s

func.func private @step(i32) -> i32
func.func private @test(i32) -> i1

// CHECK-LABEL: @trivial_loops
// CHECK-NEXT: %[[R:.*]] = call @step(%arg0)
// CHECK-NEXT: return %[[R]]
func.func @trivial_loops(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %never = scf.for %i = %c2 to %c0 step %c2 iter_args(%a = %x) -> i32 {
    %next = func.call @step(%a) : (i32) -> i32
    scf.yield %next : i32
  }
  %once = scf.for %i = %c0 to %c2 step %c2 iter_args(%a = %never) -> i32 {
    %next = func.call @step(%a) : (i32) -> i32
    scf.yield %next : i32
  }
  return %once : i32
}

// CHECK-LABEL: @unsigned_bounds
// CHECK: scf.for unsigned
func.func @unsigned_bounds(%x: i32) {
  %c1 = arith.constant 1 : i8
  %c255 = arith.constant -1 : i8
  scf.for unsigned %i = %c1 to %c255 step %c1 : i8 {
    func.call @step(%x) : (i32) -> i32
  }
  return
}

// CHECK-LABEL: @carried_values
// CHECK-NEXT: %[[R:.*]] = scf.for {{.*}} -> (i32) {
// CHECK: return %arg1, %[[R]]
func.func @carried_values(%n: index, %x: i32, %m: index) -> (i32, i32) {
  %r:3 = scf.for %i = %n to %m step %n iter_args(%same = %x, %dead = %x, %live = %x) -> (i32, i32, i32) {
    %next = func.call @step(%live) : (i32) -> i32
    %other = func.call @step(%same) : (i32) -> i32
    scf.yield %same, %other, %next : i32, i32, i32
  }
  return %r#0, %r#2 : i32, i32
}

// CHECK-LABEL: @constant_choices
// CHECK-NEXT: %[[R:.*]] = call @step(%arg0)
// CHECK-NEXT: return %[[R]]
func.func @constant_choices(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %c3 = arith.constant 3 : index
  %a = scf.if %false -> i32 { scf.yield %y : i32 } else { scf.yield %x : i32 }
  %b = scf.index_switch %c3 -> i32
  case 3 {
    %s = scf.execute_region -> i32 {
      %next = func.call @step(%a) : (i32) -> i32
      scf.yield %next : i32
    }
    scf.yield %s : i32
  }
  default { scf.yield %y : i32 }
  return %b : i32
}

// CHECK-LABEL: @neighbours
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0 -> (i32) {
// CHECK-NEXT:   %[[A:.*]] = func.call @step(%arg1)
// CHECK-NEXT:   scf.yield %[[A]]
// CHECK-NEXT: } else {
// CHECK-NEXT:   func.call @test(%arg1)
// CHECK-NEXT:   scf.yield %arg1
// CHECK-NEXT: }
// CHECK-NEXT: return %[[R]]
func.func @neighbours(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %a = scf.if %c -> i32 {
    %next = func.call @step(%x) : (i32) -> i32
    scf.yield %next : i32
  } else {
    scf.yield %x : i32
  }
  scf.if %not {
    func.call @test(%a) : (i32) -> i1
  }
  return %a : i32
}

// CHECK-LABEL: @nested
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %[[BOTH]] {
// CHECK-NEXT: func.call @test
func.func @nested(%a: i1, %b: i1, %x: i32) {
  scf.if %a {
    scf.if %b {
      func.call @test(%x) : (i32) -> i1
    }
  }
  return
}

// CHECK-LABEL: @while_invariant
// CHECK-NEXT: %[[R:.*]] = scf.while (%{{.*}} = %arg0) : (i32) -> i32 {
// CHECK: return %[[R]], %arg1
func.func @while_invariant(%x: i32, %y: i32) -> (i32, i32) {
  %r:2 = scf.while (%a = %x, %b = %y) : (i32, i32) -> (i32, i32) {
    %c = func.call @test(%a) : (i32) -> i1
    scf.condition(%c) %a, %b : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %next = arith.addi %a, %b : i32
    scf.yield %next, %b : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @single_parallel_step
// CHECK-NEXT: %[[R:.*]] = arith.muli %arg0, %arg1
// CHECK-NEXT: return %[[R]]
func.func @single_parallel_step(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%x) -> i32 {
    scf.reduce(%y : i32) {
    ^bb0(%a: i32, %b: i32):
      %product = arith.muli %a, %b : i32
      scf.reduce.return %product : i32
    }
  }
  return %r : i32
}

// CHECK-LABEL: @nested_parallel
// CHECK-NEXT: scf.parallel (%{{.*}}, %{{.*}}) = (%arg0, %arg1) to (%arg1, %arg0)
// CHECK-NEXT: func.call @test
func.func @nested_parallel(%m: index, %n: index, %x: i32) {
  scf.parallel (%i) = (%m) to (%n) step (%n) {
    scf.parallel (%j) = (%n) to (%m) step (%n) {
      func.call @test(%x) : (i32) -> i1
    }
  }
  return
}

// A chain of carried values goes at once, with the ops between them.
// CHECK-LABEL: @dead_chain
// CHECK: scf.for {{.*}} iter_args(%{{[a-z0-9]+}} = %arg1) -> (i32)
// CHECK-NEXT: call @step
// CHECK-NEXT: scf.yield
func.func @dead_chain(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %r:4 = scf.for %i = %c0 to %n step %n iter_args(%a = %x, %b = %y, %c = %y, %d = %y) -> (i32, i32, i32, i32) {
    %next = func.call @step(%a) : (i32) -> i32
    %square = arith.muli %b, %b : i32
    scf.yield %next, %a, %square, %c : i32, i32, i32, i32
  }
  return %r#0 : i32
}

// CHECK-LABEL: @circling_values
// CHECK-NEXT: return %arg2
func.func @circling_values(%first: index, %n: index, %x: i32) -> i32 {
  %r:2 = scf.for %i = %first to %n step %n iter_args(%a = %x, %b = %x) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  }
  return %r#1 : i32
}

// The second round would start at 200, which an i8 does not hold.
// CHECK-LABEL: @counter_near_its_end
// CHECK-NOT: scf.for
// CHECK: call @step
// CHECK-NEXT: return
func.func @counter_near_its_end(%x: i32) -> i32 {
  %hundred = arith.constant 100 : i8
  %end = arith.constant 127 : i8
  %r = scf.for %i = %hundred to %end step %hundred iter_args(%a = %x) -> i32 : i8 {
    %next = func.call @step(%a) : (i32) -> i32
    scf.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @row_of_ifs
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0
// CHECK-NEXT:   %[[A:.*]] = func.call @step(%arg1)
// CHECK-NEXT:   %[[C:.*]] = func.call @step(%[[A]])
// CHECK-NEXT:   scf.yield %[[C]]
// CHECK-NEXT: else
// CHECK-NEXT:   %[[B:.*]] = func.call @step(%arg1)
// CHECK-NEXT:   scf.yield %[[B]]
// CHECK: return %[[R]]
func.func @row_of_ifs(%p: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %p, %true : i1
  %a = scf.if %p -> i32 {
    %next = func.call @step(%x) : (i32) -> i32
    scf.yield %next : i32
  } else {
    scf.yield %x : i32
  }
  %b = scf.if %not -> i32 {
    %next = func.call @step(%a) : (i32) -> i32
    scf.yield %next : i32
  } else {
    scf.yield %a : i32
  }
  %c = scf.if %p -> i32 {
    %next = func.call @step(%b) : (i32) -> i32
    scf.yield %next : i32
  } else {
    scf.yield %b : i32
  }
  return %c : i32
}
