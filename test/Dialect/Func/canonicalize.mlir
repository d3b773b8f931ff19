// RUN: spv-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @known_callee
// CHECK-NEXT: call @known_callee(%arg0) : (i32) -> i32
func.func @known_callee(%x: i32) -> i32 {
  %f = constant @known_callee : (i32) -> i32
  %0 = call_indirect %f(%x) : (i32) -> i32
  return %0 : i32
}
