// A kernel that never ends is given up on.
// DEFINE: %{run} = not spv-run %s --grid=1 --arg=zeros --timeout=0.2
// RUN: %{run} 2>&1 | FileCheck %s
// RUN: %if opencl %{ %{run} --device=opencl 2>&1 | FileCheck %s %}
// CHECK: error: {{.*}}spin' timed out: it is still running after 0.2 s

gpu.module @kernels {
  gpu.func @spin(%flag: memref<1xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %two = arith.constant 2 : i32
    %one = arith.constant 1 : i32
    scf.while : () -> () {
      %old = memref.atomic_rmw addi %two, %flag[%c0] : (i32, memref<1xi32>) -> i32
      %is_even = arith.cmpi ne, %old, %one : i32
      scf.condition(%is_even)
    } do {
      scf.yield
    }
    gpu.return
  }
}
