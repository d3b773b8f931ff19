// RUN: spv-opt %s --convert-memref-to-spirv --cse | FileCheck %s

!floats = memref<4x8xf32, #spirv.storage_class<StorageBuffer>>
!row = memref<8xf32, strided<[1], offset: ?>, #spirv.storage_class<StorageBuffer>>
!rows = memref<?x4xi32, #spirv.storage_class<StorageBuffer>>
!bytes = memref<8xi8, #spirv.storage_class<Function>>
!quads = memref<8xvector<4xi8>, #spirv.storage_class<StorageBuffer>>

// CHECK: spirv.GlobalVariable @__workgroup_mem__1 : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>)>, Workgroup>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func private @__workgroup_mem__0()

  func.func @shared() {
    %m = memref.alloc() : memref<4xf32, #spirv.storage_class<Workgroup>>
    return
  }

  // CHECK-LABEL: @through_view
  // CHECK-NOT: memref.subview
  // CHECK: %[[START:.+]] = spirv.IMul %{{.+}}, %cst8_i32
  // CHECK: %[[AT:.+]] = spirv.IAdd %{{.+}}, %[[START]]
  // CHECK: spirv.AccessChain %{{.+}}[%cst0_i32, %[[AT]]]
  func.func @through_view(%m: !floats, %i: index, %j: index) -> f32 {
    %row = memref.subview %m[%i, 0][1, 8][1, 1] : !floats to !row
    %x = memref.load %row[%j] : !row
    return %x : f32
  }

  // CHECK-LABEL: @count_rows
  // CHECK: %[[LENGTH:.+]] = spirv.ArrayLength
  // CHECK: spirv.UDiv %[[LENGTH]], %cst4_i32
  func.func @count_rows(%m: !rows) -> index {
    %zero = arith.constant 0 : index
    %rows = memref.dim %m, %zero : !rows
    return %rows : index
  }

  // CHECK-LABEL: @private_bytes_need_no_atomics
  // CHECK-NOT: Atomic
  // CHECK: spirv.Store "Function"
  func.func @private_bytes_need_no_atomics(%x: i8, %i: index) {
    %m = memref.alloca() : !bytes
    memref.store %x, %m[%i] : !bytes
    return
  }

  // CHECK-LABEL: @packed_vector
  // CHECK-COUNT-4: spirv.Load "StorageBuffer" %{{.+}} : i32
  // CHECK: spirv.CompositeConstruct
  func.func @packed_vector(%m: !quads, %i: index) -> vector<4xi8> {
    %v = memref.load %m[%i] : !quads
    return %v : vector<4xi8>
  }

  // Only the product that the atomic needs is converted.
  // CHECK-LABEL: @swap_loop
  // CHECK: arith.addi
  // CHECK: spirv.mlir.loop
  // CHECK: spirv.IMul
  // CHECK: spirv.AtomicCompareExchange
  func.func @swap_loop(%m: !rows, %i: index, %x: i32) -> i32 {
    %y = arith.addi %x, %x : i32
    %old = memref.atomic_rmw muli %y, %m[%i, %i] : (i32, !rows) -> i32
    return %old : i32
  }

  // The buffer would have to change its type, which this pass alone cannot do.
  // CHECK-LABEL: @float_swap_stays
  // CHECK-NEXT: memref.atomic_rmw mulf
  func.func @float_swap_stays(%m: !floats, %i: index, %x: f32) -> f32 {
    %old = memref.atomic_rmw mulf %x, %m[%i, %i] : (f32, !floats) -> f32
    return %old : f32
  }
}
