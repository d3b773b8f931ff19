// What does not fit a device's index is an error, and not another number.
// DEFINE: %{narrow} = spv-run %s --index-width=32 2>&1 --kernel
// DEFINE: %{check} = FileCheck %s --check-prefix

// RUN: spv-run %s --kernel=affine --arg=77 --expect=result0=210
// RUN: not %{narrow}=affine --arg=77 | %{check}=AFFINE
// AFFINE: 'affine.apply' op overflows an index of 32 bits
// RUN: not %{narrow}=affine --arg=3000000000 | %{check}=ARGUMENT
// ARGUMENT: is given 3000000000, which does not fit in 32 bits
func.func @affine(%n: index) -> index {
  %r = affine.apply affine_map<()[s] -> ((s * 1103515245 + 12345) mod 1000)>()[%n]
  return %r : index
}

// RUN: not %{narrow}=address --arg=65536 --arg=1,2 | %{check}=ADDRESS
// ADDRESS: 'arith.muli' op overflows an index of 32 bits
// RUN: not %{narrow}=address --arg=0 --arg=1,3000000000 | %{check}=ELEMENT
// ELEMENT: 3000000000 does not fit in an index of 32 bits
func.func @address(%n: index, %a: memref<2xindex>) -> index {
  %c1 = arith.constant 1 : index
  %square = arith.muli %n, %n : index
  %at = arith.addi %square, %c1 : index
  %x = memref.load %a[%at] : memref<2xindex>
  return %x : index
}

// A hash is meant to wrap.
// RUN: %{narrow}=hash --arg=65537 --arg=5,6 --expect=result0=6
func.func @hash(%n: index, %a: memref<2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %square = arith.muli %n, %n : index
  %at = arith.andi %square, %c1 : index
  %x = memref.load %a[%at] : memref<2xi32>
  return %x : i32
}

// A loop ends where its counter would overflow.
// RUN: %{narrow}=trips --arg=2147483640 --arg=2147483647 --expect=result0=2 --max-branches=100
func.func @trips(%from: index, %to: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %trips = scf.for %i = %from to %to step %c5 iter_args(%count = %c0) -> index {
    %next = arith.addi %count, %c1 : index
    scf.yield %next : index
  }
  return %trips : index
}

// A device refuses such an argument too.
// RUN: %if vulkan %{ not spv-run %s --kernel=k --grid=1 --arg=3000000000 --device=vulkan 2>&1 | %{check}=ARGUMENT %}
gpu.module @kernels {
  gpu.func @k(%n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}
