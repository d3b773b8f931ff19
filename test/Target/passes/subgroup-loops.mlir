// A loop stays on the device's subgroups only if all lanes leave it together.
// RUN: spv-opt %s --gpu-select-kernels='block=64 features=GroupNonUniformArithmetic' --gpu-emulate-collectives | FileCheck %s

gpu.module @kernels {
  // CHECK: @row_for_each_subgroup({{.*}} {native = true
  gpu.func @row_for_each_subgroup(%rows: index, %x: f32) kernel {
    %c32 = arith.constant 32 : index
    %t = gpu.global_id x
    %first = arith.divui %t, %c32 : index
    scf.for %row = %first to %rows step %c32 {
      %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    }
    gpu.return
  }

  // CHECK: @row_for_each_half({{.*}} {native = false
  gpu.func @row_for_each_half(%rows: index, %x: f32) kernel {
    %c16 = arith.constant 16 : index
    %t = gpu.global_id x
    %first = arith.divui %t, %c16 : index
    scf.for %row = %first to %rows step %c16 {
      %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    }
    gpu.return
  }
}
