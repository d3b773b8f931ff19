// One modern file, as each era prints it.
// RUN: spv-opt %s --mlir-syntax=12 --verify-roundtrip | FileCheck %s --check-prefix=V12
// RUN: spv-opt %s --mlir-syntax=13 --verify-roundtrip | FileCheck %s --check-prefix=V13
// RUN: spv-opt %s --mlir-syntax=14 --verify-roundtrip | FileCheck %s --check-prefix=V14
// RUN: spv-opt %s --mlir-syntax=15 --verify-roundtrip | FileCheck %s --check-prefix=V15
// RUN: spv-opt %s --mlir-syntax=13 --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: not spv-opt %s --mlir-syntax=10 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// V12: {{^}}  func @f(%arg0: f32, %arg1: !spv.struct<(f32)>) attributes {spv.entry_point_abi = {local_size
// V12-NEXT: = spv.undef
// V12-NEXT: = spv.OCL.exp
// V12-NEXT: = absf
// V12-NEXT: = exp
// V12-NEXT: spv.MemoryBarrier Device, "Acquire|UniformMemory"
// V13: = spv.Undef
// V13: = absf
// V13-NEXT: = math.exp
// V14: {{^}}  func @f
// V14: = math.abs %
// V15: func.func @f({{.*}}) attributes {spv.entry_point_abi = #spv.entry_point_abi<local_size = dense<[8, 1, 1]> : vector<3xi32>>}
// V15: = spv.CL.exp
// GENERIC: "func"() ({
// GENERIC: "spv.MemoryBarrier"() {memory_scope = 1 : i32, memory_semantics = 66 : i32} : () -> ()
// GENERIC: "std.return"()
// UNKNOWN: expected auto, 11 to 22, or main
func.func @f(%x: f32, %s: !spirv.struct<(f32)>) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
  %0 = spirv.Undef : f32
  %1 = spirv.CL.exp %x : f32
  %2 = math.absf %x : f32
  %3 = math.exp %x : f32
  spirv.MemoryBarrier <Device>, <Acquire|UniformMemory>
  return
}
