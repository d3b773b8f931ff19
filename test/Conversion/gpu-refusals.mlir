// RUN: not spv-opt --split-input-file --convert-gpu-to-spirv %s 2>&1 | FileCheck %s

// CHECK: error: failed to legalize operation 'gpu.module'
// CHECK: neither the Shader nor the Kernel capability
gpu.module @no_flavour [#spirv.target_env<#spirv.vce<v1.0, [], []>, #spirv.resource_limits<>>] {}

// -----

// CHECK: error: failed to legalize operation 'gpu.func'
// CHECK: a kernel needs its workgroup size
gpu.module @no_size {
  gpu.func @kernel() kernel { gpu.return }
}

// -----

// CHECK: error: failed to legalize operation 'gpu.func'
// CHECK: must be in #gpu.address_space<workgroup>
gpu.module @no_space {
  gpu.func @helper() workgroup(%tile: memref<4xf32>) { gpu.return }
}

// -----

// CHECK: error: failed to legalize operation 'cf.br'
// CHECK: a shader needs structured control flow
gpu.module @branches {
  gpu.func @helper() {
    cf.br ^end
  ^end:
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'gpu.shuffle'
// CHECK: the width must be the constant 32
gpu.module @narrow_shuffle {
  gpu.func @helper(%x: i32) {
    %0:2 = gpu.shuffle xor %x, %x, %x : i32
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'gpu.printf'
// CHECK: only an OpenCL kernel can print
gpu.module @printing_shader {
  gpu.func @helper() {
    gpu.printf "hi"
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'func.func'
// CHECK: returns at most one value
gpu.module @two_results {
  func.func @helper(%x: i32) -> (i32, i32) { return %x, %x : i32, i32 }
}
