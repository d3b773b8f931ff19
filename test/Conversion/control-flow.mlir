// RUN: spv-opt --convert-func-to-spirv --convert-cf-to-spirv --reconcile-unrealized-casts %s | FileCheck %s --check-prefix=CF
// RUN: spv-opt --convert-scf-to-spirv %s | FileCheck %s --check-prefix=SCF

// CF-LABEL: spirv.func @branches(%arg0: i32, %arg1: i32) -> i32
// CF: spirv.Switch %arg0 : i32, [
// CF-NEXT: default: ^bb2(%arg1 : i32),
// CF-NEXT: 4: ^bb1{{$}}
// CF: %[[R:.*]] = spirv.FunctionCall @branches
// CF-NEXT: spirv.Branch ^bb2(%[[R]] : i32)
func.func @branches(%key: i32, %n: index) -> index {
  cf.switch %key : i32, [default: ^end(%n : index), 4: ^call, 4: ^end(%n : index)]
^call:
  %r = call @branches(%key, %n) : (i32, index) -> index
  cf.br ^end(%r : index)
^end(%result: index):
  return %result : index
}

// CF-LABEL: func.func @two_results
func.func @two_results(%x: f32) -> (f32, f32) {
  return %x, %x : f32, f32
}

// SCF-LABEL: spirv.func @loop
// SCF-NEXT: %[[RESULT:.*]] = spirv.Variable
// SCF-NEXT: spirv.mlir.loop {
// SCF: ^bb1(%[[A:.*]]: f32):
// SCF-NEXT: spirv.Store "Function" %[[RESULT]], %[[A]]
// SCF-NEXT: spirv.BranchConditional %arg0, ^bb2(%[[A]] : f32), ^bb3
// SCF: spirv.FNegate
// SCF: spirv.Load "Function" %[[RESULT]]
func.func @loop(%c: i1, %x: f32) -> f32 {
  %r = scf.while (%a = %x) : (f32) -> f32 {
    scf.condition(%c) %a : f32
  } do {
  ^bb0(%a: f32):
    %next = scf.execute_region -> f32 {
      %negated = arith.negf %a : f32
      scf.yield %negated : f32
    }
    scf.yield %next : f32
  }
  return %r : f32
}

// SCF-LABEL: spirv.func @parallel
// SCF: scf.parallel
func.func @parallel(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  return
}
