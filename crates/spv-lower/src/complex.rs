//! `--convert-complex-to-spirv`. A complex number is a vector of its two parts.

use spv_ir::{Attr, Op, Value};
use spv_pass::PassDef;
use spv_pass::conversion::{Converted, Pattern};
use spv_source::complex;
use spv_spirv as spirv;

use crate::{Cx, Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-complex-to-spirv",
    "Lower the complex dialect to SPIR-V",
    |pass, root| Lowering::for_pass(pass, root).run_partial(pass, root, &[PATTERNS]),
)
.function_by_function();

pub static PATTERNS: Patterns = &[
    Pattern::new(complex::Constant, lower_constant),
    Pattern::new(complex::Create, |cx, op, parts| {
        cx.replace_with_new(op, spirv::CompositeConstruct, parts, &[])
    }),
    Pattern::new(complex::Re, |cx, op, operands| {
        lower_part(cx, op, operands, 0)
    }),
    Pattern::new(complex::Im, |cx, op, operands| {
        lower_part(cx, op, operands, 1)
    }),
];

fn lower_constant(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let parts = cx
        .ir
        .op(op)
        .required("value")
        .as_array()
        .unwrap_or_default();
    let value = Attr::dense(cx.result_type(op)?, parts)
        .ok_or("the parts of the constant must be numbers")?;
    cx.replace_with_new(op, spirv::Constant, &[], &[("value", value)])
}

fn lower_part(cx: &mut Cx, op: Op, operands: &[Value], index: i32) -> Converted {
    cx.replace_with_new(
        op,
        spirv::CompositeExtract,
        operands,
        &[spirv::member_path(index)],
    )
}
