// RUN: spv-opt %s --split-input-file --convert-arith-to-spirv | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: spirv.Constant -3 : i32
// CHECK-NEXT: spirv.Constant dense<[5.000000e-01, 2.000000e+00]> : vector<2xf32>
// CHECK-NEXT: spirv.Constant 7 : i32
// CHECK-NEXT: spirv.Constant dense<[1, 2, 3, 4]> : tensor<4xi32> : !spirv.array<4 x i32>
func.func @constants() {
  %0 = arith.constant -3 : i8
  %1 = arith.constant dense<[0.5, 2.0]> : vector<2xf16>
  %2 = arith.constant dense<7> : vector<1xindex>
  %3 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>
  return
}

// Before SPIR-V 1.4 a condition needs an element for each that it chooses.
// CHECK-LABEL: @select_vectors
// CHECK-NEXT: %[[BOTH:.+]] = spirv.CompositeConstruct %arg0, %arg0
// CHECK-NEXT: spirv.Select %[[BOTH]], %arg1, %arg2 : vector<2xi1>, vector<2xf32>
func.func @select_vectors(%c: i1, %a: vector<2xf32>, %b: vector<2xf32>) {
  %0 = arith.select %c, %a, %b : vector<2xf32>
  return
}

// CHECK-LABEL: @remainder_of_least_integer
// CHECK: %[[NEGATED:.+]] = spirv.SNegate
// CHECK-NEXT: %[[USUAL:.+]] = spirv.Select
// CHECK-NEXT: %[[LEAST:.+]] = spirv.Constant -2147483648
// CHECK-NEXT: %[[IS_LEAST:.+]] = spirv.IEqual %arg0, %[[LEAST]]
// CHECK-NEXT: spirv.Select %[[IS_LEAST]], %[[NEGATED]], %[[USUAL]]
func.func @remainder_of_least_integer(%a: i32, %b: i32) {
  %0 = arith.remsi %a, %b : i32
  return
}

// CHECK-LABEL: @index_and_boolean
// CHECK: %[[LOW:.+]] = spirv.BitwiseAnd
// CHECK-NEXT: spirv.INotEqual %{{.+}}, %[[LOW]]
// CHECK: %[[ONE:.+]] = spirv.Select %arg1
// CHECK-NEXT: spirv.SNegate %[[ONE]]
func.func @index_and_boolean(%i: index, %b: i1) {
  %0 = arith.index_cast %i : index to i1
  %1 = arith.index_cast %b : i1 to index
  return
}

// CHECK-LABEL: @contracted_halves
// CHECK: spirv.FMul
// CHECK-NEXT: return
func.func @contracted_halves(%a: f16) {
  %0 = arith.mulf %a, %a fastmath<contract> : f16
  return
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel], [SPV_KHR_no_integer_wrap_decoration]>, #spirv.resource_limits<>>} {
  // The word that holds a byte may wrap though the byte does not.
  // CHECK-LABEL: @promises
  // CHECK: spirv.IAdd %arg0, %arg0 {no_signed_wrap} : i32
  // CHECK-NEXT: spirv.IAdd %{{[0-9]+}}, %{{[0-9]+}} : i32
  func.func @promises(%word: i32, %byte: i8) {
    %0 = arith.addi %word, %word overflow<nsw> : i32
    %1 = arith.addi %byte, %byte overflow<nsw> : i8
    return
  }

  // CHECK-LABEL: @kernel_instructions
  // CHECK-NEXT: spirv.SRem
  // CHECK-NEXT: spirv.CL.u_max
  // CHECK-NEXT: spirv.CL.fmin
  // CHECK-NEXT: spirv.Ordered
  func.func @kernel_instructions(%a: i32, %b: i32, %x: f32, %y: f32) {
    %0 = arith.remsi %a, %b : i32
    %1 = arith.maxui %a, %b : i32
    %2 = arith.minnumf %x, %y : f32
    %3 = arith.cmpf ord, %x, %y : f32
    return
  }
}
