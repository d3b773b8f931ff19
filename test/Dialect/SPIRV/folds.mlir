// RUN: spv-opt --canonicalize --split-input-file %s | FileCheck %s

// Adding zero leaves the sum first and the carry second.
// CHECK-LABEL: @add_zero_with_carry
// CHECK-NEXT: %[[ZERO:.*]] = spirv.Constant 0 : i32
// CHECK-NEXT: return %arg0, %[[ZERO]]
func.func @add_zero_with_carry(%x: i32) -> (i32, i32) {
  %zero = spirv.Constant 0 : i32
  %pair = spirv.IAddCarry %zero, %x : !spirv.struct<(i32, i32)>
  %sum = spirv.CompositeExtract %pair[0 : i32] : !spirv.struct<(i32, i32)>
  %carry = spirv.CompositeExtract %pair[1 : i32] : !spirv.struct<(i32, i32)>
  return %sum, %carry : i32, i32
}

// CHECK-LABEL: @high_halves
// CHECK-DAG: %[[UNSIGNED:.*]] = spirv.Constant -2 : i64
// CHECK-DAG: %[[SIGNED:.*]] = spirv.Constant 0 : i64
// CHECK: return %[[UNSIGNED]], %[[SIGNED]]
func.func @high_halves() -> (i64, i64) {
  %ones = spirv.Constant -1 : i64
  %u = spirv.UMulExtended %ones, %ones : !spirv.struct<(i64, i64)>
  %s = spirv.SMulExtended %ones, %ones : !spirv.struct<(i64, i64)>
  %0 = spirv.CompositeExtract %u[1 : i32] : !spirv.struct<(i64, i64)>
  %1 = spirv.CompositeExtract %s[1 : i32] : !spirv.struct<(i64, i64)>
  return %0, %1 : i64, i64
}

// CHECK-LABEL: @remainder_signs
// CHECK-DAG: %[[MOD:.*]] = spirv.Constant dense<[1, -2, -2, 0]>
// CHECK-DAG: %[[REM:.*]] = spirv.Constant dense<[-2, 1, -2, 0]>
// CHECK: return %[[MOD]], %[[REM]]
func.func @remainder_signs() -> (vector<4xi8>, vector<4xi8>) {
  %a = spirv.Constant dense<[-128, 127, -128, -128]> : vector<4xi8>
  %b = spirv.Constant dense<[3, -3, -3, -128]> : vector<4xi8>
  %0 = spirv.SMod %a, %b : vector<4xi8>
  %1 = spirv.SRem %a, %b : vector<4xi8>
  return %0, %1 : vector<4xi8>, vector<4xi8>
}

// One undefined component keeps the whole op.
// CHECK-LABEL: @undefined
// CHECK: spirv.SDiv
// CHECK: spirv.UMod
// CHECK: spirv.ShiftLeftLogical
func.func @undefined() -> (vector<2xi8>, vector<2xi8>, vector<2xi8>) {
  %a = spirv.Constant dense<[-128, 0]> : vector<2xi8>
  %b = spirv.Constant dense<[-1, 2]> : vector<2xi8>
  %0 = spirv.SDiv %a, %b : vector<2xi8>
  %1 = spirv.UMod %b, %a : vector<2xi8>
  %2 = spirv.ShiftLeftLogical %a, %b : vector<2xi8>, vector<2xi8>
  return %0, %1, %2 : vector<2xi8>, vector<2xi8>, vector<2xi8>
}

// CHECK-LABEL: @modulo_chains
// CHECK: %[[SHORT:.*]] = spirv.UMod %arg0, %cst3_i32
// CHECK: %[[INNER:.*]] = spirv.UMod %arg1, %cst3_i32
// CHECK: %[[OUTER:.*]] = spirv.UMod %[[INNER]], %cst12_i32
// CHECK: return %[[SHORT]], %[[OUTER]]
func.func @modulo_chains(%x: i32, %y: i32) -> (i32, i32) {
  %three = spirv.Constant 3 : i32
  %twelve = spirv.Constant 12 : i32
  %0 = spirv.UMod %x, %twelve : i32
  %1 = spirv.UMod %0, %three : i32
  %2 = spirv.UMod %y, %three : i32
  %3 = spirv.UMod %2, %twelve : i32
  return %1, %3 : i32, i32
}

// -----

!rows = !spirv.array<2 x vector<2xf32>>

// A later insertion into part of the row, or over all of it, hides the earlier one.
// CHECK-LABEL: @overlapping_insertions
// CHECK: %[[ROW:.*]] = spirv.CompositeExtract %{{.*}}[0 : i32]
// CHECK: %[[ELEMENT:.*]] = spirv.CompositeExtract %{{.*}}[0 : i32, 1 : i32]
// CHECK: return %[[ROW]], %[[ELEMENT]]
func.func @overlapping_insertions(%rows: !rows, %row: vector<2xf32>, %x: f32) -> (vector<2xf32>, f32) {
  %0 = spirv.CompositeInsert %row, %rows[0 : i32] : vector<2xf32> into !rows
  %1 = spirv.CompositeInsert %x, %0[0 : i32, 1 : i32] : f32 into !rows
  %2 = spirv.CompositeInsert %row, %1[0 : i32] : vector<2xf32> into !rows
  %3 = spirv.CompositeExtract %1[0 : i32] : !rows
  %4 = spirv.CompositeExtract %2[0 : i32, 1 : i32] : !rows
  return %3, %4 : vector<2xf32>, f32
}

// CHECK-LABEL: @flat_constant
// CHECK-NEXT: spirv.Constant 5 : i32
// CHECK-NEXT: return
func.func @flat_constant() -> i32 {
  %0 = spirv.Constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
  %1 = spirv.CompositeExtract %0[1 : i32, 1 : i32] : !spirv.array<2 x !spirv.array<3 x i32>>
  return %1 : i32
}

// CHECK-LABEL: @conditional_store
// CHECK-NEXT: %[[SAME:.*]] = spirv.INotEqual %arg1, %arg2
// CHECK-NEXT: %[[VALUE:.*]] = spirv.Select %[[SAME]], %arg1, %arg2
// CHECK-NEXT: spirv.Store "Function" %arg0, %[[VALUE]]
func.func @conditional_store(%p: !spirv.ptr<i32, Function>, %x: i32, %y: i32) {
  %equal = spirv.IEqual %x, %y : i32
  %differ = spirv.LogicalNot %equal : i1
  spirv.mlir.selection {
    spirv.BranchConditional %differ, ^yes, ^no
  ^yes:
    spirv.Store "Function" %p, %x : i32
    spirv.Branch ^merge
  ^no:
    spirv.Store "Function" %p, %y : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}
