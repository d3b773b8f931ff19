//! Runs SPIR-V kernels on Vulkan and OpenCL drivers.
