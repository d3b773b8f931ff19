// An old kernel becomes a valid binary, whichever era's defaults lower it.
// REQUIRES: spirv-val
// DEFINE: %{lower} = -convert-gpu-to-spirv -spirv-lower-abi-attrs -spirv-update-vce
// DEFINE: %{validate} = spirv-val --target-env opencl2.2 -
// RUN: spv-opt %s %{lower} | spv-translate -serialize-spirv | %{validate}
// RUN: spv-opt %s %{lower} --mlir-syntax=13 --emit=spv | %{validate}
// RUN: spv-opt %s %{lower} --mlir-syntax=15 --emit=spv | %{validate}
// RUN: spv-opt %s %{lower} --mlir-syntax=22 --emit=spv | %{validate}
// RUN: spv-opt %s --target=opencl2.2 --emit=spv | %{validate}

module attributes {gpu.container_module, spv.target_env = #spv.target_env<#spv.vce<v1.0, [Kernel, Addresses, Int64], []>, {}>} {
  gpu.module @kernels {
    gpu.func @square(%in: memref<8xf32, 11>, %out: memref<?xf32, 11>) kernel
        attributes {spv.entry_point_abi = {local_size = dense<[8, 1, 1]> : vector<3xi32>}} {
      %i = "gpu.thread_id"() {dimension = "x"} : () -> index
      %x = load %in[%i] : memref<8xf32, 11>
      %y = mulf %x, %x : f32
      store %y, %out[%i] : memref<?xf32, 11>
      gpu.return
    }
  }
}
