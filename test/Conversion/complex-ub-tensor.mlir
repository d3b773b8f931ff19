// RUN: spv-opt %s --convert-complex-to-spirv --convert-ub-to-spirv --convert-tensor-to-spirv | FileCheck %s

// CHECK-LABEL: @complex
// CHECK: spirv.Constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf32>
// CHECK: spirv.CompositeExtract %{{.+}}[1 : i32] : vector<2xf32>
// CHECK: spirv.CompositeConstruct
// CHECK: complex.create %{{.+}} : complex<f16>
func.func @complex(%z: complex<f32>, %emulated: f16) {
  %0 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %1 = complex.im %z : complex<f32>
  %2 = complex.create %1, %1 : complex<f32>
  %3 = complex.create %emulated, %emulated : complex<f16>
  return
}

// CHECK-LABEL: @undefined
// CHECK-NEXT: spirv.Undef : i32
// CHECK-NEXT: ub.poison : f64
// CHECK-NEXT: cf.br
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: spirv.Unreachable
func.func @undefined() {
  %0 = ub.poison : index
  %1 = ub.poison : f64
  cf.br ^end
^end:
  ub.unreachable
}

// CHECK-LABEL: @table
// CHECK: %[[TABLE:.+]] = spirv.Variable : !spirv.ptr<!spirv.array<6 x i32>, Function>
// CHECK: %[[ROW:.+]] = spirv.IMul %arg0, %cst3_i32
// CHECK: %[[AT:.+]] = spirv.IAdd %arg1, %[[ROW]]
// CHECK: spirv.AccessChain %[[TABLE]][%[[AT]]]
func.func @table(%row: index, %column: index) -> i32 {
  %table = arith.constant dense<[[2, 3, 5], [7, 11, 13]]> : tensor<2x3xi32>
  %0 = tensor.extract %table[%row, %column] : tensor<2x3xi32>
  return %0 : i32
}
