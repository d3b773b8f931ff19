// RUN: spv-opt %s --allow-unregistered-dialect --mem2reg | FileCheck %s

// CHECK-LABEL: func @around_a_loop
// CHECK-NOT: memref
// CHECK: cf.br ^bb1(%arg0 : i32)
// CHECK: ^bb1(%[[X:.*]]: i32):
// CHECK: %[[Y:.*]] = arith.addi %[[X]], %[[X]]
// CHECK: cf.switch
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 3: ^bb1(%[[Y]] : i32)
// CHECK: return %[[Y]]
func.func @around_a_loop(%first: i32) -> i32 {
  %v = memref.alloca() : memref<i32>
  %unread = memref.alloca() : memref<i32>
  memref.store %first, %v[] : memref<i32>
  cf.br ^loop
^loop:
  %x = memref.load %v[] : memref<i32>
  %y = arith.addi %x, %x : i32
  memref.store %y, %v[] : memref<i32>
  memref.store %y, %unread[] : memref<i32>
  cf.switch %y : i32, [default: ^end, 3: ^loop]
^end:
  %r = memref.load %v[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: func @unknown_branch
// CHECK: memref.alloca
func.func @unknown_branch(%x: i32) -> i32 {
  %v = memref.alloca() : memref<i32>
  "some.branch"()[^set, ^end] : () -> ()
^set:
  memref.store %x, %v[] : memref<i32>
  cf.br ^end
^end:
  %r = memref.load %v[] : memref<i32>
  return %r : i32
}

// A store within a selection becomes its result. A volatile variable stays.
// CHECK-LABEL: spirv.func @through_constructs
// CHECK-COUNT-1: spirv.Variable
// CHECK-NOT: spirv.Variable
// CHECK: %[[LOOP:.*]] = spirv.mlir.loop -> i32
// CHECK-NEXT: spirv.Branch ^bb1(%arg0 : i32)
// CHECK: ^bb1(%[[X:.*]]: i32):
// CHECK: %[[CHOICE:.*]] = spirv.mlir.selection -> i32
// CHECK-NEXT: spirv.BranchConditional %arg1, ^bb1, ^bb2(%[[X]] : i32)
// CHECK: spirv.Branch ^bb1(%[[CHOICE]] : i32)
// CHECK: spirv.mlir.merge %[[X]]
// CHECK: spirv.ReturnValue %[[LOOP]]
spirv.func @through_constructs(%first: i32, %p: i1) -> i32 "None" {
  %v = spirv.Variable : !spirv.ptr<i32, Function>
  %w = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.Store "Function" %v, %first : i32
  spirv.Store "Function" %w, %first ["Volatile"] : i32
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.BranchConditional %p, ^body, ^merge
  ^body:
    spirv.mlir.selection {
      spirv.BranchConditional %p, ^then, ^join
    ^then:
      %x = spirv.Load "Function" %v : i32
      %y = spirv.IAdd %x, %x : i32
      spirv.Store "Function" %v, %y : i32
      spirv.Branch ^join
    ^join:
      spirv.mlir.merge
    }
    spirv.Branch ^continue
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.mlir.merge
  }
  %r = spirv.Load "Function" %v : i32
  spirv.ReturnValue %r : i32
}
