// A reflection that describes another binary is refused.
// REQUIRES: vulkan, opencl
// RUN: spv-opt %s --target=vulkan1.1 -o %t.json
// DEFINE: %{run} = not spv-run %t.spv --grid=1 --arg=1 --arg=-1,-2 2>> %t.log --device
// DEFINE: %{compile} = spv-opt -o %t.spv --target
// RUN: rm -f %t.log

// RUN: sed 's/i32: 2, 1/i32: 1, 1/' %s | %{compile}=vulkan1.1 && %{run}=vulkan
// CHECK: the reflection describes another binary {{.*}} kernel 'k' has the block size [1, 1, 1], not [2, 1, 1]
// RUN: sed 's/@k(/@k(%first: memref<1xf32>, /' %s | %{compile}=vulkan1.1 && %{run}=vulkan
// CHECK: kernel 'k' uses binding 1 of set 0, which no argument fills
// RUN: sed 's/@k(/@k(%first: i32, /' %s | %{compile}=vulkan1.1 && %{run}=vulkan
// CHECK: kernel 'k' has {{[0-9]+}} bytes of push constants, not
// RUN: sed 's|// gpu.func|gpu.func|' %s | %{compile}=vulkan1.1 && %{run}=vulkan
// CHECK: the binary also has a kernel 'other'
// RUN: echo 'gpu.module @m { gpu.func @k() kernel { gpu.return } }' | %{compile}=vulkan1.1 --block=2 && %{run}=vulkan
// CHECK: the binary has no binding 0 in set 0

// RUN: spv-opt %s --target=opencl1.2 -o %t.json
// RUN: sed 's/@k(/@k(%first: i32, /' %s | %{compile}=opencl1.2 && %{run}=opencl
// CHECK: kernel 'k' has no pointer as parameter 1
// RUN: cat %s | %{compile}=opencl1.2 --features=+Physical32 && %{run}=opencl
// CHECK: the binary's addresses have 32 bits, not 64
// RUN: spv-opt %s --target=opencl1.2 --features=+Physical32 -o %t.json && %{run}=opencl
// CHECK: its addresses have 32 bits, and the device's have 64; compile it with --features=-Physical32
// RUN: FileCheck %s < %t.log

gpu.module @kernels {
  gpu.func @k(%x: f32, %a: memref<2xf32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %t = gpu.thread_id x
    memref.store %x, %a[%t] : memref<2xf32>
    gpu.return
  }
  // gpu.func @other() kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}
