// Loops, branches and calls. The memory limit shows that a loop frees its allocas.
// RUN: spv-run %s --max-memory=4096 | FileCheck %s --match-full-lines

func.func @gcd(%x: index, %y: index) -> index {
  cf.br ^test(%x, %y : index, index)
^test(%a: index, %b: index):
  %flag = index.casts %b : index to i32
  cf.switch %flag : i32, [default: ^step, 0: ^done]
^step:
  %rest = index.remu %a, %b
  cf.br ^test(%b, %rest : index, index)
^done:
  return %a : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %c99 = arith.constant 99 : index
  // CHECK: 3
  %f = constant @gcd : (index, index) -> index
  %gcd = call_indirect %f(%c12, %c99) : (index, index) -> index
  vector.print %gcd : index
  // CHECK-NEXT: 12 0
  %swapped:2 = scf.for %i = %c0 to %c99 step %c1 iter_args(%a = %c0, %b = %c12) -> (index, index) {
    %scratch = memref.alloca() : memref<256xi32>
    scf.yield %b, %a : index, index
  }
  gpu.printf "%ld %lu\n", %swapped#0, %swapped#1 : index, index
  // CHECK-NEXT: 128
  %power = scf.while (%n = %c1) : (index) -> index {
    %small = index.cmp slt(%n, %c99)
    scf.condition(%small) %n : index
  } do {
  ^bb0(%n: index):
    %twice = index.add %n, %n
    scf.yield %twice : index
  }
  vector.print %power : index
  // CHECK-NEXT: 199
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%c12, %gcd) step (%c1, %c1) init (%c1) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }
  }
  vector.print %sum : index
  // CHECK-NEXT: 99
  %picked = scf.index_switch %gcd -> index
  case 2 { scf.yield %c12 : index }
  case 3 { scf.yield %c99 : index }
  default { scf.yield %c0 : index }
  vector.print %picked : index
  // CHECK-NEXT: -5: -2
  // CHECK-NEXT: 1: 0
  affine.for %i = -5 to min affine_map<()[s] -> (s, 7)>()[%c12] step 2 {
    affine.if affine_set<(i) : (i mod 3 - 1 == 0)>(%i) {
      %third = affine.apply affine_map<(i) -> (i floordiv 3)>(%i)
      gpu.printf "%ld: %ld\n", %i, %third : index, index
    }
  }
  // CHECK-NEXT: 0x63|0003.14|+3.1e+00|12 |100%
  %pi = arith.constant 3.14159 : f32
  gpu.printf "%#x|%07.2f|%+.1e|%-3d|100%%\n", %c99, %pi, %pi, %c12 : index, f32, f32, index
  return
}
