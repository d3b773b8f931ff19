//! The dialects and the passes that the tools know.

use spv_ir::{Dialect, builtin};
use spv_pass::Registry;
use spv_source::{
    affine, arith, bufferization, cf, complex, dlti, func, gpu, index, linalg, math, memref, scf,
    tensor, test, ub, vector,
};

/// Every dialect, in order of name.
pub static DIALECTS: &[&Dialect] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &bufferization::DIALECT,
    &builtin::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &index::DIALECT,
    &linalg::DIALECT,
    &spv_llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &spv_spirv::DIALECT,
    &tensor::DIALECT,
    &test::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];

/// Every pass, in groups: general ones, conversions to SPIR-V, passes within it, whole kernels, and SPIR-V to LLVM.
pub static PASSES: Registry = Registry(&[
    spv_pass::PASSES,
    spv_lower::PASSES,
    spv_transforms::PASSES,
    spv_transforms::OPTIMIZER_PASSES,
    spv_binary::PASSES,
    spv_legalize::PASSES,
    spv_tensor::PASSES,
    crate::target::PASSES,
    spv_llvm::PASSES,
]);
