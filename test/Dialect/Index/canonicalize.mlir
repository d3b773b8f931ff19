// RUN: spv-opt %s --canonicalize | FileCheck %s

// A sum has the same low bits at any width, and a quotient does not.
// CHECK-LABEL: @portable
// CHECK: %[[QUOTIENT:.+]] = index.divu
// CHECK: return %idx4294967299, %[[QUOTIENT]]
func.func @portable() -> (index, index) {
  %large = index.constant 4294967296
  %three = index.constant 3
  %0 = index.add %large, %three
  %1 = index.divu %large, %three
  return %0, %1 : index, index
}

// CHECK-LABEL: @comparisons
// CHECK: %[[SAME:.+]] = index.cmp eq(%arg0, %arg1)
// CHECK: %[[LESS:.+]] = index.cmp ult(%{{[0-9]+}}, %idx0)
// CHECK: return %true, %[[SAME]], %[[LESS]]
func.func @comparisons(%a: index, %b: index) -> (i1, i1, i1) {
  %zero = index.constant 0
  %one = index.constant 1
  %positive = index.maxs %a, %one
  %difference = index.sub %a, %b
  %0 = index.cmp sgt(%positive, %zero)
  %1 = index.cmp eq(%difference, %zero)
  %2 = index.cmp ult(%difference, %zero)
  return %0, %1, %2 : i1, i1, i1
}
