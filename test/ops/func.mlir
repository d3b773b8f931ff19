// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

// CHECK: func.func private @declared(i32 {test.arg}) -> (f32 {test.result})
func.func private @declared(i32 {test.arg}) -> (f32 {test.result})

// CHECK: func.func @caller(%arg0: i32) -> (f32, f32) attributes {no_inline} {
func.func @caller(%x: i32) -> (f32, f32) attributes {no_inline} {
  // CHECK: %0 = call @declared(%arg0) : (i32) -> f32
  %0 = func.call @declared(%x) : (i32) -> f32
  // CHECK: %f = constant @declared : (i32) -> f32
  %1 = func.constant @declared : (i32) -> f32
  // CHECK: %1 = call_indirect %f(%arg0) : (i32) -> f32
  %2 = func.call_indirect %1(%x) : (i32) -> f32
  // CHECK: return %0, %1 : f32, f32
  func.return %0, %2 : f32, f32
}
