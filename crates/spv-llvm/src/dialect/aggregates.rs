//! Constants, and the ops that take vectors, arrays and structs apart and put them together.

use spv_ir::constraint::*;
use spv_ir::{Attr, OpDef, OpRef, Traits, ensure, ops};
use spv_syntax::{OpState, Printer, Syntax};

use super::*;

const FILLER: OpDef = COMPUTE.format("{attrs} : {type res}");
const MEMBER_ACCESS: OpDef = COMPUTE
    .props(&[prop("position", DENSE_I64_ARRAY_ATTR)])
    .syntax(&Syntax::new(parse_member_access, print_member_access))
    .verify_signature(verify_member_access);

ops! { "llvm" in DIALECT;
    Constant "mlir.constant" = COMPUTE
        .props(&[prop("value", ANY_ATTR)])
        .traits(Traits::CONSTANT)
        .format("({value}){attrs} : {type res}")
        .verify_signature(verify_constant);
    Undef "mlir.undef" = FILLER;
    Poison "mlir.poison" = FILLER;
    Zero "mlir.zero" = FILLER;

    ExtractElement "extractelement" = COMPUTE
        .operands(&[one("vector", VECTOR), one("position", INTEGER)])
        .derive_type("res", "vector", Type::element, "result type matches vector element type")
        .format(" {vector}[{position} : {type position}]{attrs} : {type vector}");
    InsertElement "insertelement" = COMPUTE
        .operands(&[one("vector", VECTOR), one("value", VALUE), one("position", INTEGER)])
        .derive_type("value", "vector", Type::element, "argument type matches vector element type")
        .match_types(&["res", "vector"])
        .format(" {value}, {vector}[{position} : {type position}]{attrs} : {type vector}");
    ShuffleVector "shufflevector" = COMPUTE
        .operands(&[one("v1", VECTOR), one("v2", VECTOR)])
        .props(&[prop("mask", DENSE_I32_ARRAY_ATTR)])
        .match_types(&["v1", "v2"])
        .syntax(&Syntax::new(parse_shuffle, print_shuffle))
        .verify_signature(verify_shuffle);
    ExtractValue "extractvalue" = MEMBER_ACCESS.operands(&[one("container", VALUE)]);
    InsertValue "insertvalue" =
        MEMBER_ACCESS.operands(&[one("container", VALUE), one("value", VALUE)]).match_types(&["container", "res"]);
}

fn verify_constant(op: OpRef) -> Result {
    let given = op.required("value").ty();
    let ty = op.result_type(0);
    let Some(given) = given.filter(|&given| given != ty && !ty.is::<LlvmType>()) else {
        return Ok(());
    };
    let fits = given.element_count() == ty.element_count()
        && (ty.element_or_self().is_int() || given.element_or_self() == ty.element_or_self());
    ensure!(
        op,
        fits,
        "has a value of type '{given}', which does not fit '{ty}'"
    );
    Ok(())
}

fn member_at(container: Type, position: Attr) -> Option<Type> {
    position.ints().try_fold(container, member_type)
}

fn parse_member_access(p: &mut Parser, state: &mut OpState) -> Result {
    let inserted = if state.kind == InsertValue {
        Some((p.operand()?, p.expect(Token::Comma)?).0)
    } else {
        None
    };
    let container = p.operand()?;
    let loc = p.loc();
    let position = Attr::dense_array(
        Type::I64,
        p.list(Token::LeftSquare, |p| p.integer::<i64>())?,
    );
    state.set_attr("position", position);
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    let member =
        member_at(ty, position).ok_or_else(|| p.op_error(loc, "position out of bounds"))?;
    state.operands.push(p.resolve(container, ty)?);
    if let Some(value) = inserted {
        state.operands.push(p.resolve(value, member)?);
    }
    state
        .results
        .push(if inserted.is_some() { ty } else { member });
    Ok(())
}

fn print_member_access(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .list(op.operands().iter().rev(), |p, &value| p.value(value));
    p.str("[")
        .list(op.required("position").ints(), Printer::int)
        .str("]")
        .op_attrs(op, &["position"]);
    p.str(" : ").ty(op.operand_type(0)).str(" ");
}

fn verify_member_access(op: OpRef) -> Result {
    let member = member_at(op.operand_type(0), op.required("position"));
    let member = member.ok_or_else(|| op.error("position out of bounds"))?;
    let found = if op.is(InsertValue) {
        op.operand_type(1)
    } else {
        op.result_type(0)
    };
    ensure!(
        op,
        found == member,
        "Type mismatch: the member is '{member}', not '{found}'"
    );
    Ok(())
}

fn shuffled_type(source: Type, mask: Attr) -> Type {
    Type::vector(&[mask.ints().len() as i64], source.element_or_self())
}

fn parse_shuffle(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    let loc = p.loc();
    let lanes = p.list(Token::LeftSquare, |p| p.integer::<i32>().map(i64::from))?;
    p.require(!lanes.is_empty(), loc, "expected at least one lane")?;
    let mask = Attr::dense_array(Type::I32, lanes);
    state.set_attr("mask", mask);
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    state.results.push(shuffled_type(ty, mask));
    p.resolve_all(&operands, ty, &mut state.operands)
}

fn print_shuffle(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .str(" [")
        .list(op.required("mask").ints(), Printer::int)
        .str("]");
    p.op_attrs(op, &["mask"])
        .str(" : ")
        .ty(op.operand_type(0))
        .str(" ");
}

fn verify_shuffle(op: OpRef) -> Result {
    let expected = shuffled_type(op.operand_type(0), op.required("mask"));
    ensure!(
        op,
        op.result_type(0) == expected,
        "result must be '{expected}'"
    );
    Ok(())
}
