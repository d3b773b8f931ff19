// --target does not silently drop SPIR-V that the file already has.
// RUN: spv-opt %s --target=opencl3.0 --verify-diagnostics

// expected-error @below {{is SPIR-V already, and --target would drop it}}
spirv.module @given Physical64 OpenCL {}

gpu.module @kernels {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
}
