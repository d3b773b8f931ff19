// RUN: spv-opt %s --gpu-inline-calls --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=func.func

// CHECK: gpu.func @k(%[[X:.*]]: i32, %{{.*}}: memref<i32>)
// CHECK-NEXT: %[[A:.*]] = arith.addi %[[X]], %[[X]]
// CHECK-NEXT: %[[B:.*]] = arith.addi %[[A]], %[[A]]
// CHECK-NEXT: memref.store %[[B]]
gpu.module @kernels {
  func.func @twice(%x: i32) -> i32 {
    %y = arith.addi %x, %x : i32
    return %y : i32
  }
  gpu.func @k(%x: i32, %out: memref<i32>) kernel {
    %a = func.call @twice(%x) : (i32) -> i32
    %b = func.call @twice(%a) : (i32) -> i32
    memref.store %b, %out[] : memref<i32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-note @below {{the function is declared here}}
  func.func @again() {
    // expected-error @below {{calls a function that is recursive}}
    func.call @again() : () -> ()
    return
  }
  gpu.func @k() kernel {
    func.call @again() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-note @below {{the function is declared here}}
  func.func private @elsewhere()
  gpu.func @k() kernel {
    // expected-error @below {{calls a function that has no body}}
    func.call @elsewhere() : () -> ()
    gpu.return
  }
}
