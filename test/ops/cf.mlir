// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @branches(%c: i1, %x: i32) {
  // CHECK: cf.assert %arg0, "must hold"
  cf.assert %c, "must hold"
  // CHECK: cf.br ^bb1(%arg1 : i32)
  cf.br ^test(%x : i32)
^test(%y: i32):
  // CHECK: cf.cond_br %arg0 weights([1, 9]), ^bb1(%0 : i32), ^bb2
  cf.cond_br %c weights([1, 9]), ^test(%y : i32), ^choose
^choose:
  //      CHECK: cf.switch %arg1 : i32, [
  // CHECK-NEXT:   default: ^bb3,
  // CHECK-NEXT:   7: ^bb1(%arg1 : i32),
  // CHECK-NEXT:   9: ^bb3
  // CHECK-NEXT: ]
  cf.switch %x : i32, [default: ^last, 7: ^test(%x : i32), 9: ^last]
^last:
  // CHECK: default: ^bb4]
  cf.switch %x : i32, [default: ^end]
^end:
  return
}
