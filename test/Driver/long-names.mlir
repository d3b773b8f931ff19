// Names of up to 15 bytes are kept in another way than longer ones, and a suffix can make one longer.
// RUN: spv-opt %s | FileCheck %s

// CHECK: arith.addi %c123456789_i64, %c123456789_i64_0 : i64
// CHECK: arith.addi %c1234567890_i64_1, %c1234567890_i64 : i64
// CHECK: arith.addi %c1234567_i64, %c1234567_i64_2 : i64
func.func @f() {
  %a = arith.constant 123456789 : i64
  %b = arith.constant 123456789 : i64
  %c = arith.constant 1234567890 : i64
  %d = arith.constant 1234567890 : i64
  %e = arith.constant 1234567 : i64
  %f = arith.constant 1234567 : i64
  %0 = arith.addi %a, %b : i64
  %1 = arith.addi %d, %c : i64
  %2 = arith.addi %e, %f : i64
  return
}
