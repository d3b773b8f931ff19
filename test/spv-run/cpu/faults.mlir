// Undefined behaviour and exceeded limits are reported at their line.
// DEFINE: %{fail} = not spv-run %s 2>> %t.log
// RUN: rm -f %t.log
// RUN: %{fail} --kernel=bounds --grid=2 --block=4 --arg=zeros
// RUN: %{fail} --kernel=unwritten --grid=1 --block=2
// RUN: %{fail} --kernel=divergent --grid=1 --block=2
// RUN: %{fail} --kernel=divide --arg=1 --arg=0
// RUN: %{fail} --kernel=divide --arg=-128 --arg=-1
// RUN: %{fail} --kernel=divide --arg=0 --arg=1
// RUN: %{fail} --kernel=poison --arg=8 --arg=zeros
// RUN: %{fail} --kernel=poison --arg=7 --arg=zeros
// RUN: %{fail} --kernel=recurse
// RUN: %{fail} --kernel=allocate --arg=4000000000
// RUN: %{fail} --kernel=allocate --arg=4
// RUN: %{fail} --kernel=spin --max-branches=100
// RUN: %{fail} --kernel=external
// RUN: FileCheck %s < %t.log

gpu.module @kernels {
  gpu.func @bounds(%m: memref<6xf32>) kernel {
    %i = gpu.global_id x
    // CHECK: :[[@LINE+1]]:10: error: 'memref.load' op is out of bounds: index [6] in a memref of shape [6], in thread [2, 0, 0] of block [1, 0, 0]
    %v = memref.load %m[%i] : memref<6xf32>
    gpu.return
  }

  gpu.func @unwritten() workgroup(%m: memref<2xf32, #gpu.address_space<workgroup>>) kernel {
    %i = gpu.thread_id x
    // CHECK: :[[@LINE+1]]:10: error: 'memref.load' op reads uninitialized memory: element 0, in thread [0, 0, 0]
    %v = memref.load %m[%i] : memref<2xf32, #gpu.address_space<workgroup>>
    gpu.return
  }

  gpu.func @divergent() kernel {
    %i = gpu.thread_id x
    %odd = arith.index_cast %i : index to i1
    scf.if %odd {
      // CHECK: :[[@LINE+1]]:7: error: 'gpu.barrier' op is divergent: it waits for thread [0, 0, 0], which has returned, in thread [1, 0, 0]
      gpu.barrier
    }
    gpu.return
  }
}

func.func @divide(%a: i8, %b: i8) {
  // CHECK: :[[@LINE+2]]:8: error: 'arith.divsi' op divides by zero
  // CHECK: :[[@LINE+1]]:8: error: 'arith.divsi' op overflows
  %q = arith.divsi %a, %b : i8
  %odd = arith.trunci %q : i8 to i1
  // CHECK: :[[@LINE+1]]:3: error: 'cf.assert' op fails: not odd
  cf.assert %odd, "not odd"
  return
}

func.func @poison(%n: i8, %m: memref<i8>) {
  %shifted = arith.shrui %n, %n : i8
  // CHECK: :[[@LINE+2]]:3: error: 'memref.store' op stores poison
  // CHECK: :[[@LINE-2]]:14: note: the poison arises here
  memref.store %shifted, %m[] : memref<i8>
  %flag = arith.trunci %n overflow<nuw> : i8 to i1
  // CHECK: :[[@LINE+1]]:3: error: 'scf.if' op branches on poison
  scf.if %flag {
  }
  return
}

func.func @recurse() {
  // CHECK: :[[@LINE+1]]:3: error: 'func.call' op nests calls more than 10000 deep
  call @recurse() : () -> ()
  return
}

func.func @allocate(%n: index) {
  // CHECK: :[[@LINE+1]]:8: error: 'memref.alloc' op allocates 16000000000 bytes, which takes the run beyond its limit
  %m = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %m : memref<?xf32>
  // CHECK: :[[@LINE+1]]:3: error: 'memref.dealloc' op uses memory that has been freed
  memref.dealloc %m : memref<?xf32>
  return
}

func.func @spin() {
  cf.br ^again
^again:
  // CHECK: :[[@LINE+1]]:3: error: 'cf.br' op is still running after 100 branches
  cf.br ^again
}

func.func private @elsewhere()
func.func @external() {
  // CHECK: :[[@LINE+1]]:3: error: 'func.call' op calls @elsewhere, which has no body
  call @elsewhere() : () -> ()
  return
}
