// RUN: spv-opt %s -o %t
// RUN: spv-opt --mlir-print-op-generic %s | spv-opt | diff %t -
// RUN: FileCheck %s < %t

func.func @ops(%arg0: index, %arg1: i8) {
  // CHECK: %idx-3 = index.constant -3
  %idx-3 = index.constant -3
  // CHECK: %true = index.bool.constant true
  %true = index.bool.constant true
  // CHECK: = index.sizeof
  index.sizeof
  // CHECK: = index.add %arg0, %arg0
  index.add %arg0, %arg0
  // CHECK: = index.sub %arg0, %arg0
  index.sub %arg0, %arg0
  // CHECK: = index.mul %arg0, %arg0
  index.mul %arg0, %arg0
  // CHECK: = index.divs %arg0, %arg0
  index.divs %arg0, %arg0
  // CHECK: = index.divu %arg0, %arg0
  index.divu %arg0, %arg0
  // CHECK: = index.ceildivs %arg0, %arg0
  index.ceildivs %arg0, %arg0
  // CHECK: = index.ceildivu %arg0, %arg0
  index.ceildivu %arg0, %arg0
  // CHECK: = index.floordivs %arg0, %arg0
  index.floordivs %arg0, %arg0
  // CHECK: = index.rems %arg0, %arg0
  index.rems %arg0, %arg0
  // CHECK: = index.remu %arg0, %arg0
  index.remu %arg0, %arg0
  // CHECK: = index.maxs %arg0, %arg0
  index.maxs %arg0, %arg0
  // CHECK: = index.maxu %arg0, %arg0
  index.maxu %arg0, %arg0
  // CHECK: = index.mins %arg0, %arg0
  index.mins %arg0, %arg0
  // CHECK: = index.minu %arg0, %arg0
  index.minu %arg0, %arg0
  // CHECK: = index.shl %arg0, %arg0
  index.shl %arg0, %arg0
  // CHECK: = index.shrs %arg0, %arg0
  index.shrs %arg0, %arg0
  // CHECK: = index.shru %arg0, %arg0
  index.shru %arg0, %arg0
  // CHECK: = index.and %arg0, %arg0
  index.and %arg0, %arg0
  // CHECK: = index.or %arg0, %arg0
  index.or %arg0, %arg0
  // CHECK: = index.xor %arg0, %arg0
  index.xor %arg0, %arg0
  // CHECK: = index.casts %arg0 : index to i32
  index.casts %arg0 : index to i32
  // CHECK: = index.castu %arg1 : i8 to index
  index.castu %arg1 : i8 to index
  // CHECK: = index.cmp sle(%arg0, %arg0)
  index.cmp sle(%arg0, %arg0)
  return
}
