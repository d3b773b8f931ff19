// RUN: spv-opt %s --allow-unregistered-dialect --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: func @chain(
// CHECK-NEXT: %[[KEPT:.*]] = builtin.unrealized_conversion_cast %arg0 : i64 to i32
// CHECK-NEXT: return %arg0, %[[KEPT]]
func.func @chain(%a: i64) -> (i64, i32) {
  %0 = builtin.unrealized_conversion_cast %a : i64 to i32
  %1 = builtin.unrealized_conversion_cast %0 : i32 to i1
  %2 = builtin.unrealized_conversion_cast %1 : i1 to i64
  return %2, %0 : i64, i32
}

// CHECK-LABEL: module @cycle
// CHECK-NEXT: }
module @cycle {
  %0 = builtin.unrealized_conversion_cast %1 : i32 to i64
  %1 = builtin.unrealized_conversion_cast %0 : i64 to i32
}
