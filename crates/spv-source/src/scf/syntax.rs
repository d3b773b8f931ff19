//! The custom forms of the ops that have regions.

use spv_ir::{Attr, OpRef, Result, Type, Value};
use spv_syntax::{
    Argument, OpState, Operand, Operands, Parser, Printer, RegionStyle, Syntax, Token,
};

use super::{
    ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, ParallelOp, Reduce, Yield, body, terminator,
};
use crate::shared::{parse_optional_results, print_results_in_parens};

pub(super) const EXECUTE_REGION: Syntax = Syntax::new(parse_execute_region, print_execute_region);
pub(super) const FOR: Syntax = Syntax::new(parse_for, print_for);
pub(super) const IF: Syntax = Syntax::new(parse_if, print_if);
pub(super) const INDEX_SWITCH: Syntax = Syntax::new(parse_index_switch, print_index_switch);
pub(super) const PARALLEL: Syntax = Syntax::new(parse_parallel, print_parallel);
pub(super) const REDUCE: Syntax = Syntax::new(parse_reduce, print_reduce);
pub(super) const WHILE: Syntax = Syntax::new(parse_while, print_while);

fn print_optional_results(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 {
        p.str(" -> ").result_types(op.result_types());
    }
}

/// Reads `(%name = %value, ...)`, and returns the names and the values.
pub(super) fn parse_assignments<'s>(p: &mut Parser<'s>) -> Result<(Operands<'s>, Operands<'s>)> {
    let mut names = Operands::new();
    let mut values = Operands::new();
    p.delimited(Token::LeftParen, "", |p| {
        names.push(p.value_name()?);
        p.expect(Token::Equal)?;
        p.operand().map(|value| values.push(value))
    })?;
    Ok((names, values))
}

pub(super) fn print_assignments(p: &mut Printer, names: &[Value], values: &[Value]) {
    p.str("(")
        .list(names.iter().zip(values), |p, (&name, &value)| {
            p.value(name).str(" = ").value(value)
        })
        .str(")");
}

pub(super) fn arguments<'s>(names: &[Operand<'s>], types: &[Type]) -> Vec<Argument<'s>> {
    names
        .iter()
        .zip(types)
        .map(|(&name, &ty)| Argument::new(name, ty))
        .collect()
}

fn parse_yielding_region<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    args: &[Argument<'s>],
) -> Result {
    let region = p.region(state, args)?;
    p.ensure_terminator(region, Yield, state.loc);
    Ok(())
}

fn parse_execute_region(p: &mut Parser, state: &mut OpState) -> Result {
    parse_optional_results(p, state)?;
    if p.eat_keyword("no_inline") {
        state.set_attr("no_inline", Attr::unit());
    }
    p.region(state, &[])?;
    p.op_attrs(state)
}

fn print_execute_region(p: &mut Printer, op: OpRef) {
    print_optional_results(p, op);
    p.str(if ExecuteRegionOp::new(op).no_inline() {
        " no_inline "
    } else {
        " "
    });
    p.region(op.region(0), RegionStyle::BODY)
        .op_attrs(op, &["no_inline"]);
}

fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat_keyword("unsigned") {
        state.set_attr("unsignedCmp", Attr::unit());
    }
    let counter = p.value_name()?;
    p.expect(Token::Equal)?;
    let lower = p.operand()?;
    p.expect_keyword("to")?;
    let upper = p.operand()?;
    p.expect_keyword("step")?;
    let step = p.operand()?;
    let (mut names, mut inits) = Default::default();
    if p.eat_keyword("iter_args") {
        (names, inits) = parse_assignments(p)?;
        p.expect(Token::Arrow)?;
        state.results.extend(p.result_types()?);
    }
    if names.len() != state.results.len() {
        return Err(p.op_error(
            state.loc,
            "mismatch in number of loop-carried values and defined values",
        ));
    }
    let ty = if p.eat(Token::Colon) {
        p.ty()?
    } else {
        Type::INDEX
    };
    let mut args = arguments(&names, &state.results);
    args.insert(0, Argument::new(counter, ty));
    parse_yielding_region(p, state, &args)?;
    p.resolve_all(&[lower, upper, step], ty, &mut state.operands)?;
    p.resolve_each(&inits, &state.results, state.loc, &mut state.operands)?;
    p.op_attrs(state)
}

fn print_for(p: &mut Printer, op: OpRef) {
    let args = op.ir.args(body(op, 0));
    let this = ForOp::new(op);
    let inits = this.inits();
    p.str(if this.is_unsigned() {
        " unsigned "
    } else {
        " "
    })
    .value(args[0])
    .str(" = ")
    .value(this.lower_bound());
    p.str(" to ")
        .value(this.upper_bound())
        .str(" step ")
        .value(this.step());
    if !inits.is_empty() {
        print_assignments(p.str(" iter_args"), &args[1..], inits);
        p.str(" -> (").types_of(inits).str(")");
    }
    if op.operand_type(0) != Type::INDEX {
        p.str("  : ").ty(op.operand_type(0));
    }
    p.str(" ")
        .region(
            op.region(0),
            RegionStyle::BODY.with_terminator(!inits.is_empty()),
        )
        .op_attrs(op, &["unsignedCmp"]);
}

fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    state.operands.push(p.resolve(condition, Type::I1)?);
    parse_optional_results(p, state)?;
    parse_yielding_region(p, state, &[])?;
    if p.eat_keyword("else") {
        parse_yielding_region(p, state, &[])?;
    } else {
        p.empty_region(state);
    }
    p.op_attrs(state)
}

fn print_if(p: &mut Printer, op: OpRef) {
    let style = RegionStyle::BODY.with_terminator(op.results().len() > 0);
    p.str(" ").value(IfOp::new(op).condition());
    print_results_in_parens(p, op);
    p.str(" ").region(op.region(0), style);
    if op.entry(1).is_some() {
        p.str(" else ").region(op.region(1), style);
    }
    p.op_attrs(op, &[]);
}

fn parse_index_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let arg = p.operand()?;
    p.op_attrs(state)?;
    if p.eat(Token::Arrow) {
        state.results.extend(p.types()?);
    }
    let mut cases = Vec::new();
    while p.eat_keyword("case") {
        cases.push(p.integer::<i64>()?);
        p.region(state, &[])?;
    }
    state.set_attr("cases", Attr::dense_array(Type::I64, cases));
    p.expect_keyword("default")?;
    parse_yielding_region(p, state, &[])?;
    state.regions.rotate_right(1);
    p.resolve_all(&[arg], Type::INDEX, &mut state.operands)
}

fn print_index_switch(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(IndexSwitchOp::new(op).arg())
        .op_attrs(op, &["cases"]);
    if op.results().len() > 0 {
        p.str(" -> ").types(op.result_types());
    }
    p.str(" ");
    for (case, &region) in IndexSwitchOp::new(op)
        .cases()
        .into_iter()
        .zip(&op.regions()[1..])
    {
        p.newline()
            .str("case ")
            .int(case)
            .str(" ")
            .region(region, RegionStyle::BODY);
    }
    let says_something = op.results().len() > 0 || terminator(op, 0).dictionary().is_some();
    p.newline().str("default ").region(
        op.region(0),
        RegionStyle::FULL.with_terminator(says_something),
    );
}

fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let counters = p.list(Token::LeftParen, |p| {
        Ok(Argument::new(p.value_name()?, Type::INDEX))
    })?;
    p.expect(Token::Equal)?;
    for next in [Some("to"), Some("step"), None] {
        let loc = p.loc();
        let bounds = p.operands_in(Token::LeftParen)?;
        if bounds.len() != counters.len() {
            return Err(p.op_error(loc, format_args!("expected {} operands", counters.len())));
        }
        p.resolve_all(&bounds, Type::INDEX, &mut state.operands)?;
        next.map_or(Ok(()), |keyword| p.expect_keyword(keyword))?;
    }
    let inits = if p.eat_keyword("init") {
        p.operands_in(Token::LeftParen)?
    } else {
        Operands::new()
    };
    parse_optional_results(p, state)?;
    let region = p.region(state, &counters)?;
    p.op_attrs(state)?;
    state.set_segments([counters.len(), counters.len(), counters.len(), inits.len()]);
    p.ensure_terminator(region, Reduce, state.loc);
    p.resolve_each(&inits, &state.results, state.loc, &mut state.operands)
}

fn print_parallel(p: &mut Printer, op: OpRef) {
    p.str(" (")
        .values(op.ir.args(body(op, 0)))
        .str(") = (")
        .values(ParallelOp::new(op).lower_bounds());
    p.str(") to (")
        .values(ParallelOp::new(op).upper_bounds())
        .str(") step (")
        .values(ParallelOp::new(op).steps())
        .str(")");
    if !ParallelOp::new(op).inits().is_empty() {
        p.str(" init (")
            .values(ParallelOp::new(op).inits())
            .str(")");
    }
    print_optional_results(p, op);
    p.str(" ")
        .region(op.region(0), RegionStyle::BODY)
        .op_attrs(op, &[]);
}

fn parse_reduce(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat(Token::LeftParen) {
        p.typed_operands(&mut state.operands)?;
        p.expect(Token::RightParen)?;
    }
    if p.at(Token::LeftBrace) {
        p.comma_separated(|p| p.region(state, &[]).map(drop))?;
    }
    p.op_attrs(state)
}

fn print_reduce(p: &mut Printer, op: OpRef) {
    if !op.operands().is_empty() {
        p.str("(").typed_values(op.operands()).str(")");
    }
    p.str(" ")
        .list(op.regions(), |p, &region| {
            p.region(region, RegionStyle::FULL)
        })
        .op_attrs(op, &[]);
}

fn parse_while(p: &mut Parser, state: &mut OpState) -> Result {
    let (names, inits) = if p.at(Token::LeftParen) {
        parse_assignments(p)?
    } else {
        Default::default()
    };
    let loc = p.loc();
    p.expect(Token::Colon)?;
    let (inputs, results) = p.function_type()?;
    if inputs.len() != inits.len() {
        let wanted = inits.len();
        let given = inputs.len();
        return Err(p.op_error(
            loc,
            format_args!(
                "expected as many input types as operands (expected {wanted} got {given})"
            ),
        ));
    }
    state.results.extend_from_slice(results);
    p.resolve_each(&inits, inputs, loc, &mut state.operands)?;
    p.region(state, &arguments(&names, inputs))?;
    p.expect_keyword("do")?;
    p.region(state, &[])?;
    p.op_attrs_with_keyword(state)
}

fn print_while(p: &mut Printer, op: OpRef) {
    if !op.operands().is_empty() {
        print_assignments(p.str(" "), op.ir.args(body(op, 0)), op.operands());
    }
    p.str(" : ")
        .signature(op.operand_types(), op.result_types())
        .str(" ")
        .region(op.region(0), RegionStyle::BODY);
    p.str(" do ")
        .region(op.region(1), RegionStyle::FULL)
        .op_attrs_with_keyword(op, &[]);
}
