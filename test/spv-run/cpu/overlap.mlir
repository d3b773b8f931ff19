// The source and the target of a copy may interleave, but share no element.
// RUN: spv-run %s --kernel=copy --arg=iota --arg=1 --expect=0=0,0,2,2,4,5
// RUN: spv-run %s --kernel=copy --arg=iota --arg=0 --expect=0=iota
// RUN: not spv-run %s --kernel=copy --arg=iota --arg=2 2>&1 | FileCheck %s
// CHECK: 'memref.copy' op copies between memrefs that overlap, at element 2
func.func @copy(%a: memref<6xi32>, %shift: index) {
  %from = memref.subview %a[0] [2] [2] : memref<6xi32> to memref<2xi32, strided<[2]>>
  %to = memref.subview %a[%shift] [2] [2] : memref<6xi32> to memref<2xi32, strided<[2], offset: ?>>
  memref.copy %from, %to : memref<2xi32, strided<[2]>> to memref<2xi32, strided<[2], offset: ?>>
  return
}
