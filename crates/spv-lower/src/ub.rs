//! `--convert-ub-to-spirv`.

use spv_pass::PassDef;
use spv_pass::conversion::Pattern;
use spv_source::ub;
use spv_spirv as spirv;

use crate::{Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-ub-to-spirv",
    "Lower the ub dialect to SPIR-V",
    |pass, root| Lowering::for_pass(pass, root).run_partial(pass, root, &[PATTERNS]),
)
.function_by_function();

pub static PATTERNS: Patterns = &[
    Pattern::new(ub::Poison, |cx, op, _| {
        cx.replace_with_new(op, spirv::Undef, &[], &[])
    }),
    Pattern::new(ub::Unreachable, |cx, op, _| {
        cx.ir.create_op(spirv::Unreachable, &[], &[], &[]);
        cx.erase(op)
    }),
];
