//! `--convert-tensor-to-spirv`: reading an element of a tensor, which is a flat array.

use spv_ir::{Op, Type, Value};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::fold::create_or_fold;
use spv_pass::{PassDef, require};
use spv_source::tensor;
use spv_spirv as spirv;

use crate::options::{EMULATE_FLOATS, EMULATE_NARROW};
use crate::{Cx, Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-tensor-to-spirv",
    "Lower tensor.extract to SPIR-V",
    |pass, root| {
        Lowering::for_pass(pass, root).run_partial(
            pass,
            root,
            &[PATTERNS, crate::arith::PATTERNS, crate::func::PATTERNS],
        )
    },
)
.options(&[EMULATE_NARROW, EMULATE_FLOATS]);

pub static PATTERNS: Patterns = &[Pattern::new(tensor::Extract, lower_extract)];

/// Only memory can be indexed by a value, so the array goes through a variable.
fn lower_extract(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let array = operands[0];
    let shape = cx.ir.op(op).operand_type(0).shape().unwrap_or_default();
    // Tests written for mlir-opt expect these to stay.
    require!(
        cx.ir.op(op).result_type(0) != Type::INDEX,
        "the elements are of type index; give them an integer type"
    );
    let index_type = cx.target.index_type();
    let variable = spirv::variable(cx.ir, cx.ir.ty(array));
    spirv::store(cx.ir, variable, array);
    let mut position = spirv::zero(cx.ir, index_type);
    for (dimension, &index) in operands[1..].iter().enumerate() {
        let stride =
            spirv::constant_int(cx.ir, index_type, shape[dimension + 1..].iter().product());
        let offset = create_or_fold(cx.ir, spirv::IMul, &[index, stride], index_type);
        position = create_or_fold(cx.ir, spirv::IAdd, &[offset, position], index_type);
    }
    let address = spirv::access_chain(cx.ir, variable, &[position])
        .ok_or("the tensor did not become an array")?;
    let element = spirv::load(cx.ir, address);
    cx.replace(op, &[element])
}
