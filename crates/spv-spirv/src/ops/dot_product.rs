//! Integer dot products.

use spv_grammar::{Capability, PackedVectorFormat, Requirement};
use spv_ir::{OpDef, OpRef, Prop, Result, ensure};

use super::shared::*;
use crate::enum_prop;

const fn dot_product(def: OpDef) -> OpDef {
    const PROPS: &[Prop] = &[enum_prop::<PackedVectorFormat>("format").optional()];
    def.props(PROPS).pure().match_types(&["vector1", "vector2"]).verify(verify_dot_product)
}

const DOT: OpDef = dot_product(op!(vector1: INT_LIKE, vector2: INT_LIKE => INTEGER))
    .format(" {vector1}, {vector2}{?, {format}}{attrs} : {type vector1} -> {type result}");
const ACCUMULATE: OpDef = dot_product(op!(vector1: INT_LIKE, vector2: INT_LIKE, accumulator: INTEGER => INTEGER))
    .match_types(&["accumulator", "result"])
    .format(" {vector1}, {vector2}, {accumulator}{?, {format}}{attrs} : {type vector1} -> {type result}");

instructions! {
    SDot [also(input_requirement)] = DOT.commutative();
    UDot [also(input_requirement)] = DOT.commutative();
    SUDot [also(input_requirement)] = DOT;
    SDotAccSat [also(input_requirement)] = ACCUMULATE;
    UDotAccSat [also(input_requirement)] = ACCUMULATE;
    SUDotAccSat [also(input_requirement)] = ACCUMULATE;
}

fn verify_dot_product(op: OpRef) -> Result {
    let (ty, is_packed) = (op.operand_type(0), op.attr("format").is_some());
    if ty.is_vector() {
        ensure!(op, !is_packed, "with invalid format attribute for vector operands of type '{ty}'");
    } else {
        ensure!(op, is_packed, "requires Packed Vector Format attribute for integer vector operands");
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

fn input_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    let ty = op.operand_type(0);
    visit(Requirement::NONE.any_capability(match ty.is_vector() {
        false => &[Capability::DotProductInput4x8BitPacked],
        true if has_lanes(ty, 4, |ty| ty.bits() == Some(8)) => &[Capability::DotProductInput4x8Bit],
        true => &[Capability::DotProductInputAll],
    }));
}
