//! The conversion of all source dialects at once.

use spv_ir::{Op, Position, Result};
use spv_pass::conversion::Mode;
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_spirv::Flavour;

use crate::gpu::module::{lower_all, memory_flavour};
use crate::options::{
    BOOL_BITS, EMULATE_NARROW, KERNEL_ADDRESSING, KERNEL_MEMREF, MEMORY_SPACES, MEMREF_ACCESS,
    WIDE_INDEX,
};
use crate::{
    Lowering, Patterns, arith, cf, complex, func, gpu, index, math, memref, scf, tensor, ub, vector,
};

const SIGNATURES: OptionDef = OptionDef::flag(
    "run-signature-conversion",
    true,
    "Split the wide vectors in the signatures of functions",
);
const UNROLLING: OptionDef = OptionDef::flag(
    "run-vector-unrolling",
    true,
    "Split the wide vectors in the bodies of functions",
);
const ONLY_MODULES: OptionDef = OptionDef::flag(
    "convert-gpu-modules",
    false,
    "Lower a copy of each gpu.module, and nothing else",
);
const NESTED: OptionDef = OptionDef::flag(
    "nest-in-gpu-module",
    false,
    "Put each such copy in its gpu.module instead of before it",
);

pub static PASS: PassDef = PassDef::new(
    "convert-to-spirv",
    "Lower every source dialect to SPIR-V",
    run,
)
.aliases(&["test-convert-to-spirv"])
.options(&[
    SIGNATURES,
    UNROLLING,
    ONLY_MODULES,
    NESTED,
    WIDE_INDEX,
    KERNEL_ADDRESSING,
    KERNEL_MEMREF,
    MEMORY_SPACES,
    MEMREF_ACCESS,
]);

/// What was one dialect up to LLVM 12.
pub static STD_PASS: PassDef = PassDef::new(
    "convert-std-to-spirv",
    "Lower func, arith, cf, math, memref and tensor to SPIR-V",
    |pass, root| {
        let patterns = [
            func::PATTERNS,
            arith::PATTERNS,
            cf::PATTERNS,
            math::PATTERNS,
            memref::PATTERNS,
            tensor::PATTERNS,
        ];
        let mut lowering = Lowering::for_memrefs(pass, root)?;
        lowering.choose_word_buffers(pass.ir.op(root));
        lowering.run_partial(pass, root, &patterns)
    },
)
.options(&[
    BOOL_BITS,
    EMULATE_NARROW,
    WIDE_INDEX,
    KERNEL_MEMREF,
    MEMORY_SPACES,
    MEMREF_ACCESS,
]);

/// The patterns of every dialect, for a target of `flavour`.
pub fn all_patterns(flavour: Flavour) -> Vec<Patterns> {
    let branches = if flavour == Flavour::Kernel {
        cf::PATTERNS
    } else {
        cf::REFUSALS
    };
    let values = [
        arith::PATTERNS,
        math::PATTERNS,
        index::PATTERNS,
        complex::PATTERNS,
        vector::PATTERNS,
        tensor::PATTERNS,
        ub::PATTERNS,
    ];
    [
        &values[..],
        &[memref::PATTERNS, func::PATTERNS, scf::PATTERNS, branches],
        &gpu::TABLES,
    ]
    .concat()
}

fn run(pass: &mut PassContext, root: Op) -> Result {
    if pass.options.flag(SIGNATURES.name) {
        spv_legalize::unroll_signatures(pass.ir, root);
    }
    if pass.options.flag(UNROLLING.name) {
        spv_legalize::unroll_vectors(pass.ir, root)?;
    }
    let modules = lower_all(pass, root, Mode::Partial)?;
    let replaces_all = !pass.options.flag(ONLY_MODULES.name);
    if replaces_all {
        // Each module has been lowered for a target of its own.
        for lowered in &modules {
            pass.ir.clear_region(pass.ir.op(lowered.source).region(0));
        }
        let mut lowering = Lowering::for_pass(pass, root);
        let flavour = memory_flavour(lowering.env);
        memref::map_storage_classes(pass.ir, root, flavour, lowering.options)?;
        lowering.choose_word_buffers(pass.ir.op(root));
        lowering.run_partial(pass, root, &all_patterns(flavour))?;
    }
    for lowered in modules {
        pass.ir
            .move_op(lowered.module, Position::Before(lowered.source));
        if replaces_all {
            pass.ir.erase(lowered.source);
        } else if pass.options.flag(NESTED.name) {
            lowered.nest(pass.ir);
        }
    }
    Ok(())
}
