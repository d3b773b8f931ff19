// A file that only the main branch could have written is answered in its syntax, and can be turned into LLVM 22's.
// RUN: spv-opt %s | FileCheck %s --check-prefix=MAIN
// RUN: spv-opt %s --mlir-print-op-generic | spv-opt | FileCheck %s --check-prefix=MAIN
// RUN: spv-opt %s --emit-bytecode | spv-opt | FileCheck %s --check-prefix=MAIN
// RUN: spv-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: spv-opt %s --mlir-syntax=22 | FileCheck %s --check-prefix=V22
// RUN: spv-opt %s --canonicalize | FileCheck %s --check-prefix=FOLDED

// MAIN: memref.global "private" @table : memref<4xf32> = uninitialized alignment = 16
// V22: memref.global "private" @table : memref<4xf32> = uninitialized {alignment = 16 : i64}
memref.global "private" @table : memref<4xf32> = uninitialized alignment = 16

func.func @hints(%i: i8, %x: index, %v: vector<4xf32>) -> (i64, f32, vector<2xf32>) {
  // MAIN: memref.alloc() alignment = 64 : memref<4xf32>
  // V22: memref.alloc() {alignment = 64 : i64} : memref<4xf32>
  %m = memref.alloc() alignment = 64 : memref<4xf32>
  // MAIN: memref.load %alloc[%arg1] alignment(4) invariant(true) : memref<4xf32>
  // V22: memref.load %alloc[%arg1] {alignment = 4 : i64} : memref<4xf32>
  %f = memref.load %m[%x] alignment(4) invariant(true) : memref<4xf32>
  // MAIN: arith.extui %1 nneg : i32 to i64
  // GENERIC: "arith.extui"({{.*}}) <{nonNeg}>
  // V22: arith.extui %1 : i32 to i64
  // FOLDED: arith.extui %arg0 : i8 to i64
  %word = arith.extui %i : i8 to i32
  %wide = arith.extui %word nneg : i32 to i64
  // MAIN: offsets = [1], sizes = [2], strides = [1] :
  // V22: {offsets = [1], sizes = [2], strides = [1]} :
  %part = vector.extract_strided_slice %v offsets = [1], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
  return %wide, %f, %part : i64, f32, vector<2xf32>
}

gpu.module @kernels {
  // GENERIC: "gpu.func"() <{function_type = () -> (), kernel, sym_name = "k", workgroup_attributions = 0 : i64}>
  // V22: gpu.func @k() kernel
  "gpu.func"() <{function_type = () -> (), kernel, sym_name = "k"}> ({
    // GENERIC: dimension = #gpu.dim<y>
    %y = "gpu.thread_id"() <{dimension = #gpu.dim<y>}> : () -> index
    // The second barrier orders less than the first.
    // MAIN: gpu.barrier{{$}}
    // MAIN-NEXT: gpu.barrier memfence [#gpu.address_space<workgroup>]
    // V22-COUNT-2: gpu.barrier{{$}}
    // FOLDED: gpu.barrier{{$}}
    // FOLDED-NEXT: gpu.barrier memfence
    "gpu.barrier"() <{scope = #gpu.barrier_scope<workgroup>}> : () -> ()
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    gpu.return
  }) : () -> ()
}
