// RUN: spv-opt --canonicalize %s | FileCheck %s

// 0 - x is negative for the least index, though that is below 0.
// CHECK: %[[D:.*]] = index.sub
// CHECK-NEXT: index.cmp sgt(%[[D]],
func.func @sign_of_a_difference(%x: index) -> i1 {
  %zero = index.constant 0
  %negated = index.sub %zero, %x
  %r = index.cmp sgt(%negated, %zero)
  return %r : i1
}
