//! Terminators.

use spv_ir::branch::{self, CASE_SIZES};

use spv_ir::constraint::*;
use spv_ir::{Attr, OP, OpRef, Traits, ensure, ops};
use spv_syntax::{OpState, Printer, Syntax};

use super::*;

const CASE_VALUES: AttrConstraint =
    AttrConstraint::new("integer elements attribute", Attr::is_dense);

ops! { "llvm" in DIALECT;
    Br "br" = OP
        .operands(&[variadic("destOperands", VALUE)])
        .successors(&["dest"], branch::jump)
        .pure()
        .format(" {dest}{?({destOperands} : {type destOperands})}{attrs}");
    CondBr "cond_br" = OP
        .operands(&[one("condition", I1), variadic("trueDestOperands", VALUE), variadic("falseDestOperands", VALUE)])
        .props(&[prop("branch_weights", DENSE_I32_ARRAY_ATTR).optional(), SEGMENTS])
        .successors(&["trueDest", "falseDest"], branch::conditional)
        .pure()
        .syntax(&Syntax::CONDITIONAL_BRANCH);
    Switch "switch" = OP
        .operands(&[one("value", INTEGER), variadic("defaultOperands", VALUE), variadic("caseOperands", VALUE)])
        .props(&[prop("case_values", CASE_VALUES).optional(), prop(CASE_SIZES, DENSE_I32_ARRAY_ATTR), SEGMENTS])
        .successors(&["defaultDestination"], branch::switch)
        .traits(Traits::VARIADIC_SUCCESSORS)
        .pure()
        .syntax(&Syntax::new(parse_switch, print_switch))
        .verify(verify_switch);
    Return "return" = OP
        .operands(&[optional("arg", VALUE)])
        .terminator()
        .pure()
        .format("{attrs}{? {arg} : {type arg}}")
        .verify(verify_return);
    Unreachable "unreachable" = OP.terminator().format("{attrs}");
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.operand()?;
    let loc = p.loc();
    let ty = p.colon_type()?;
    p.require(
        ty.is_int() && ty.bits() <= Some(64),
        loc,
        "expected an integer type of at most 64 bits",
    )?;
    state.operands.push(p.resolve(value, ty)?);
    p.expect(Token::Comma)?;
    let default = p.edge(state)?;
    let cases = p.list(Token::LeftSquare, |p| {
        let literal = Attr::int(ty, p.integer::<i128>()? as i64);
        p.expect(Token::Colon)?;
        Ok((literal, p.edge(state)?))
    })?;
    let (literals, sizes): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    if !literals.is_empty()
        && let Some(values) = Attr::dense(Type::vector(&[literals.len() as i64], ty), &literals)
    {
        state.set_attr("case_values", values);
    }
    state.set_attr(
        CASE_SIZES,
        Attr::dense_array(Type::I32, sizes.iter().map(|&size| size as i64)),
    );
    state.set_segments([1, default, sizes.iter().sum()]);
    p.op_attrs(state)
}

fn print_switch(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .typed_values(&op.operands()[..1])
        .str(", ")
        .edge(op, 0)
        .str(" [");
    for case in 0..op.successors().len() - 1 {
        let literal = op
            .attr("case_values")
            .and_then(|values| values.element(case)?.as_i64());
        p.str(if case > 0 { "," } else { "" })
            .newline()
            .str("  ")
            .int(literal.unwrap_or(0))
            .str(": ");
        p.edge(op, case + 1);
    }
    p.newline()
        .str("]")
        .op_attrs(op, &["case_values", CASE_SIZES]);
}

fn verify_switch(op: OpRef) -> Result {
    let sizes = op.required(CASE_SIZES).element_bits();
    let cases = op.successors().len() - 1;
    let covers =
        sizes.len() == cases && sizes.sum::<u64>() == op.group("caseOperands").len() as u64;
    ensure!(
        op,
        covers,
        "'{CASE_SIZES}' must give the number of operands of each case"
    );
    let values = op.attr("case_values").and_then(Attr::ty);
    let count = values.and_then(Type::element_count).unwrap_or(0);
    ensure!(
        op,
        count == cases as u64,
        "expects number of case values to match number of case destinations"
    );
    let is_alike = values.is_none_or(|values| values.element() == Some(op.operand_type(0)));
    ensure!(
        op,
        is_alike,
        "expects case value type to match condition value type"
    );
    Ok(())
}

fn verify_return(op: OpRef) -> Result {
    let Some((_, results, _)) = op.parent().and_then(signature_of) else {
        return Ok(());
    };
    ensure!(
        op,
        results.len() >= op.operands().len(),
        "expected no operands"
    );
    ensure!(
        op,
        results.len() == op.operands().len(),
        "expected 1 operand"
    );
    ensure!(
        op,
        op.operand_types().eq(results.iter().copied()),
        "mismatching result types"
    );
    Ok(())
}
