//! Intel's extensions.

use spv_grammar::StorageClass;
use spv_ir::constraint::one;
use spv_ir::{OpDef, OpRef, Result, Type, TypeConstraint, ensure};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::barrier::CONTROL_BARRIER;
use super::cast::conversion;
use super::shared::*;
use crate::EnumAttr;
use crate::types::*;

const INT16_LIKE: TypeConstraint = TypeConstraint::new(phrase!(like "Int16"), |ty| {
    is_scalar_or_vector_of(ty, |ty| ty == Type::I16)
});
const SPLIT_BARRIER: OpDef =
    CONTROL_BARRIER.format(" {execution_scope} {memory_scope} {memory_semantics}{attrs}");

instructions! {
    IntelControlBarrierArrive "INTEL.ControlBarrierArrive" as ControlBarrierArriveINTEL = SPLIT_BARRIER;
    IntelControlBarrierWait "INTEL.ControlBarrierWait" as ControlBarrierWaitINTEL = SPLIT_BARRIER;
    IntelConvertFToBF16 "INTEL.ConvertFToBF16" as ConvertFToBF16INTEL =
        conversion(op!(operand: FLOAT32_LIKE => INT16_LIKE));
    IntelConvertBF16ToF "INTEL.ConvertBF16ToF" as ConvertBF16ToFINTEL =
        conversion(op!(operand: INT16_LIKE => FLOAT32_LIKE));
    IntelRoundFToTF32 "INTEL.RoundFToTF32" as RoundFToTF32INTEL =
        conversion(op!(operand: FLOAT32_LIKE => FLOAT32_LIKE));
    IntelSubgroupBlockRead "INTEL.SubgroupBlockRead" as SubgroupBlockReadINTEL = op!(ptr: POINTER)
        .results(&[one("value", SPIRV_TYPE)])
        .verify(|op| verify_block(op, op.result_type(0)))
        .format(" {ptr}{attrs} : {type ptr} -> {type value}");
    IntelSubgroupBlockWrite "INTEL.SubgroupBlockWrite" as SubgroupBlockWriteINTEL = op!(ptr: POINTER, value: SPIRV_TYPE)
        .verify(|op| verify_block(op, op.operand_type(1)))
        .syntax(&Syntax::new(parse_block_write, print_block_write));
}

fn component(ty: Type) -> Type {
    if ty.is_vector() {
        ty.element_or_self()
    } else {
        ty
    }
}

fn verify_block(op: OpRef, value: Type) -> Result {
    ensure!(
        op,
        pointee(op.operand_type(0)) == Some(component(value)),
        "mismatch in result type and pointer type"
    );
    Ok(())
}

/// mlir-opt reads a storage class and prints none, so here it is optional.
fn parse_block_write(p: &mut Parser, state: &mut OpState) -> Result {
    let written = p
        .at(Token::String)
        .then(|| p.enum_keyword_or_string(StorageClass::DEF, "storage_class"))
        .transpose()?;
    let loc = p.loc();
    let operands = p.operands()?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let value = p.ty()?;
    let storage = written
        .and_then(StorageClass::from_attr)
        .or_else(|| storage_class(p.known_type(*operands.first()?)?));
    let storage = storage
        .ok_or_else(|| p.op_error(loc, "expected storage_class attribute specified as string"))?;
    p.resolve_each(
        &operands,
        &[pointer_type(component(value), storage), value],
        loc,
        &mut state.operands,
    )
}

fn print_block_write(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ")
        .ty(op.operand_type(1));
}
