// Bytecode keeps all that the text has.
// DEFINE: %{show} = --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-op-generic
// RUN: spv-opt %s %{show} > %t.text
// RUN: spv-opt %s --allow-unregistered-dialect -o %t.mlirbc
// RUN: spv-opt %t.mlirbc %{show} | diff %t.text -
// RUN: %if mlir-opt %{ %mlir-opt %t.mlirbc %{show} | diff %t.text - %}
// RUN: %if mlir-opt %{ %mlir-opt %s --allow-unregistered-dialect --emit-bytecode | spv-opt %{show} | diff %t.text - %}

// A cut or a wrong byte anywhere gives IR, or an error and the status 1.
// RUN: %python %S/Inputs/damage.py %t.mlirbc
// RUN: head -c 60 %t.mlirbc | not spv-opt 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: error: bytecode at offset {{[0-9]+}}: expected {{[0-9]+}} bytes, but {{[0-9]+}} are left
// RUN: not spv-opt %s --allow-unregistered-dialect --emit-bytecode --mlir-syntax=15 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: bytecode is written for LLVM 17 and later, and not for LLVM 15

"x.attributes"() <{own = 1 : i8}> {
  arrays = [array<i1: true, false>, array<f32: 1.5>, []],
  dense = [dense<[true, false, true]> : vector<3xi1>, dense<true> : vector<9xi1>, dense<[-1, 2]> : tensor<2xi4>, dense<(1.0, 2.0)> : tensor<3xcomplex<f32>>],
  distinct = [distinct[0]<>, distinct[0]<>, distinct[1]<1 : i32>],
  numbers = [-2 : i8, -2 : i16, -2 : i128, 3 : index, 1.5 : bf16, 1.5 : f80, 0x7FC00001 : f32],
  others = [sparse<[[0, 1]], [7]> : tensor<2x2xi32>, dense<["a", "b"]> : tensor<2x!x.s>, @a::@b, "\00\FF", "t" : i32, affine_map<(d0)[s0] -> (d0 mod 3 + s0)>],
  types = [vector<[4]x3xf16>, memref<2x?xsi8, strided<[?, 1]>, 3>, memref<*xf32, 1>, tensor<*xui1>, tensor<2xf32, "e">, tuple<none, index>, f8E5M2],
  weights = dense_resource<blob> : tensor<2xi16>
} : () -> () loc(fused<"m">["f":1:2 to 3:4, callsite("g"("h":5:6) at "i":7:8)])

func.func @uses(%a: i32, %b: i1) -> i32 {
  cf.br ^late
^early(%c: i32):
  %sum = llvm.add %product, %c overflow<nsw> : i32
  return %sum : i32
^late:
  %product = arith.muli %a, %a : i32
  %twice = arith.addi %product, %product : i32
  cf.cond_br %b, ^early(%twice : i32), ^early(%product : i32)
}

{-#
  dialect_resources: {builtin: {blob: "0x0800000001000200"}},
  external_resources: {tool: {flag: true, text: "s", data: "0x0800000001"}}
#-}
