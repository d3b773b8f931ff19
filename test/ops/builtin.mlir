// RUN: spv-opt %s | spv-opt | FileCheck %s

// CHECK: module @outer attributes {app.version = 2 : i32} {
module @outer attributes {app.version = 2 : i32} {
  // CHECK: %0:2 = unrealized_conversion_cast to i32, f32
  %a, %b = builtin.unrealized_conversion_cast to i32, f32
  // CHECK: unrealized_conversion_cast %0#0, %0#1 : i32, f32 to i64
  %c = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i64
}
