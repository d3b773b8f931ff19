// What a function returns is shown, saved and compared like its arguments.
// DEFINE: %{run} = spv-run %s --kernel=results --arg=1.5,2.5
// RUN: %{run} --expect=result0=[2.5] --expect=result2=-7 | FileCheck %s
// CHECK: arg0: 2xf32 = [1.5, 2.5]
// CHECK-NEXT: result0: 1xf32 = [2.5]
// CHECK-NEXT: result1: 2xi8 = [3, -4]
// CHECK-NEXT: result2: index = [-7]
// CHECK-NEXT: result3: 2xi1 = [true, false]

// RUN: rm -rf %t && %{run} --index-width=32 --out-dir %t | count 0
// RUN: %{run} --expect=result0=%t/result0.npy --expect=result1=%t/result1.npy --expect=result2=%t/result2.npy
// RUN: not %{run} --expect=result1=3,4 2>&1 | FileCheck %s --check-prefix=DIFFERS
// DIFFERS: result1[1] is -4, not 4

// --out-dir writes through a link, as -o does, and replaces no file unless it can write all.
// RUN: rm %t/* && echo old > %t/kept && ln -s kept %t/arg0.npy && mkdir %t/result3.npy
// RUN: not %{run} --out-dir %t && grep -x old %t/kept
// RUN: rmdir %t/result3.npy && %{run} --out-dir %t && test -L %t/arg0.npy && grep -a NUMPY %t/kept

// RUN: not spv-run %s --kernel=uninitialized 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: 'func.func' op returns uninitialized memory: element 0

// RUN: %if vulkan %{ %{run} --device=vulkan 2>&1 | FileCheck %s --check-prefix=IDLE %}
// IDLE: warning: no kernel ran on

memref.global "private" constant @pair : memref<2xi8> = dense<[3, -4]>

func.func @results(%a: memref<2xf32>) -> (memref<1xf32, strided<[1], offset: 1>>, memref<2xi8>, index, vector<2xi1>) {
  %last = memref.subview %a[1] [1] [1] : memref<2xf32> to memref<1xf32, strided<[1], offset: 1>>
  %pair = memref.get_global @pair : memref<2xi8>
  %number = arith.constant -7 : index
  %flags = arith.constant dense<[true, false]> : vector<2xi1>
  return %last, %pair, %number, %flags : memref<1xf32, strided<[1], offset: 1>>, memref<2xi8>, index, vector<2xi1>
}

func.func @uninitialized() -> memref<2xf32> {
  %new = memref.alloc() : memref<2xf32>
  return %new : memref<2xf32>
}
