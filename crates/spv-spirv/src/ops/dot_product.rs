//! Integer dot products.

use spv_grammar::{Capability, Extension, PackedVectorFormat, Requirement};
use spv_ir::{OpDef, OpRef, Prop, Result, ensure};

use super::shared::*;
use crate::enum_prop;

const fn dot_product(def: OpDef) -> OpDef {
    const PROPS: &[Prop] = &[enum_prop::<PackedVectorFormat>("format").optional()];
    def.props(PROPS)
        .pure()
        .match_types(&["vector1", "vector2"])
        .verify(verify_dot_product)
}

const DOT: OpDef = dot_product(op!(vector1: INT_LIKE, vector2: INT_LIKE => INTEGER))
    .format(" {vector1}, {vector2}{?, {format}}{attrs} : {type vector1} -> {type result}");
const ACCUMULATE: OpDef = dot_product(
    op!(vector1: INT_LIKE, vector2: INT_LIKE, accumulator: INTEGER => INTEGER),
)
.match_types(&["accumulator", "result"])
.format(
    " {vector1}, {vector2}, {accumulator}{?, {format}}{attrs} : {type vector1} -> {type result}",
);

instructions! {
    SDot [extensions(&[]).also(input_requirement)] = DOT.commutative();
    UDot [extensions(&[]).also(input_requirement)] = DOT.commutative();
    SUDot [extensions(&[]).also(input_requirement)] = DOT;
    SDotAccSat [extensions(&[]).also(input_requirement)] = ACCUMULATE;
    UDotAccSat [extensions(&[]).also(input_requirement)] = ACCUMULATE;
    SUDotAccSat [extensions(&[]).also(input_requirement)] = ACCUMULATE;
}

fn verify_dot_product(op: OpRef) -> Result {
    let ty = op.operand_type(0);
    let is_packed = op.attr("format").is_some();
    if ty.is_vector() {
        ensure!(
            op,
            !is_packed,
            "with invalid format attribute for vector operands of type '{ty}'"
        );
    } else {
        ensure!(
            op,
            is_packed,
            "requires Packed Vector Format attribute for integer vector operands"
        );
        ensure!(
            op,
            is_int32(ty),
            "with specified Packed Vector Format (PackedVectorFormat4x8Bit) requires integer vector operands to be \
             32-bits wide"
        );
    }
    let [operand, result] = [ty, op.result_type(0)].map(bit_width);
    ensure!(
        op,
        operand <= result,
        "result type has insufficient bit-width ({result} bits) for the specified vector operand type ({operand} bits)"
    );
    Ok(())
}

/// Packed operands have a `format`, which brings the extension.
fn input_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    let ty = op.operand_type(0);
    let vectors = Requirement::NONE.any_extension(&[Extension::SPV_KHR_integer_dot_product]);
    visit(match ty.is_vector() {
        false => Requirement::NONE.any_capability(&[Capability::DotProductInput4x8BitPacked]),
        true if has_lanes(ty, 4, |ty| ty.bits() == Some(8)) => {
            vectors.any_capability(&[Capability::DotProductInput4x8Bit])
        }
        true => vectors.any_capability(&[Capability::DotProductInputAll]),
    });
}
