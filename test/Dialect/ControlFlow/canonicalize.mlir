// RUN: spv-opt --canonicalize %s | FileCheck %s

func.func private @use(i32)

// CHECK-LABEL: @constant_conditions
// CHECK-NEXT: return %arg1
func.func @constant_conditions(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  cf.assert %true, "holds"
  cf.cond_br %true, ^choose, ^end(%a : i32)
^choose:
  cf.switch %seven : i32, [default: ^end(%a : i32), 7: ^end(%b : i32)]
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @same_target
// CHECK-NEXT: %[[R:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %[[R]]
func.func @same_target(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^forward(%a : i32), ^end(%b : i32)
^forward(%x: i32):
  cf.br ^end(%x : i32)
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @repeated_test
// CHECK: cf.cond_br
// CHECK-NOT: cf.cond_br
// CHECK: call @use(%arg1)
// CHECK-NOT: call @use(%arg2)
func.func @repeated_test(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^again, ^end
^again:
  cf.cond_br %c, ^yes, ^no
^yes:
  call @use(%a) : (i32) -> ()
  return
^no:
  call @use(%b) : (i32) -> ()
  return
^end:
  return
}

// CHECK-LABEL: @needless_case
// CHECK: default: ^bb1,
// CHECK-NEXT: 2: ^bb2
func.func @needless_case(%x: i32) {
  cf.switch %x : i32, [default: ^a, 1: ^a, 2: ^b]
^a:
  call @use(%x) : (i32) -> ()
  return
^b:
  return
}

// CHECK-LABEL: @endless_forwarding
// CHECK: ^bb1:
// CHECK-NEXT: cf.br ^bb1
func.func @endless_forwarding() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// CHECK-LABEL: func @dead_end(
// CHECK-NEXT: return %arg1
func.func @dead_end(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^never, ^done(%a : i32)
^never:
  ub.unreachable
^done(%b: i32):
  return %b : i32
}
