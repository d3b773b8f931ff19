//! The `func` dialect: functions, calls and returns.

use spv_ir::constraint::*;
use spv_ir::{
    Attr, Dialect, Ir, OP, Op, OpRef, Result, SymbolTables, Traits, Type, Value, Values, ensure,
    ops, verify,
};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use crate::inferred::quoted;
use crate::shared::RETURN;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize,
    jump: Some(crate::cf::Branch),
    ..Dialect::named("func")
};

/// The traits of a function with a body of its own.
pub(crate) const FUNCTION_TRAITS: Traits = Traits::ISOLATED
    .with(Traits::SYMBOL)
    .with(Traits::FUNCTION)
    .with(Traits::ALLOCATION_SCOPE)
    .with(Traits::AFFINE_SCOPE);

const FUNCTION: TypeConstraint =
    TypeConstraint::new("function type", |ty| ty.signature().is_some());
const NO_INLINE: Prop = prop("no_inline", UNIT_ATTR).optional();

ops! { "func" in DIALECT;
    Call "call" = OP
        .operands(&[variadic("operands", ANY)])
        .results(&[variadic("results", ANY)])
        .props(&[prop("callee", FLAT_SYMBOL_REF_ATTR), ARG_ATTRS, RES_ATTRS, NO_INLINE])
        .traits(Traits::CALL)
        .format(" {callee}({operands}){attrs} : {signature}")
        .verify_symbols(verify_call);
    CallIndirect "call_indirect" = OP
        .operands(&[one("callee", FUNCTION), variadic("callee_operands", ANY)])
        .results(&[variadic("results", ANY)])
        .props(&[ARG_ATTRS, RES_ATTRS])
        .syntax(&Syntax::new(parse_call_indirect, print_call_indirect))
        .verify(verify_call_indirect)
        .canonicalize(&[call_directly]);
    Constant "constant" = OP
        .results(&[one("result", ANY)])
        .props(&[prop("value", FLAT_SYMBOL_REF_ATTR)])
        .traits(Traits::CONSTANT)
        .pure()
        .format("{attrs} {value} : {type result}")
        .name_results(|_, _, name| name.push('f'))
        .verify_symbols(verify_constant);
    Func "func" = OP
        .props(&[SYM_NAME, FUNCTION_TYPE, SYM_VISIBILITY, ARG_ATTRS, RES_ATTRS, NO_INLINE])
        .regions(&["body"])
        .traits(FUNCTION_TRAITS)
        .default_dialect("func")
        .syntax(&Syntax::new(parse_func, print_func))
        .verify(verify_func);
    Return "return" = RETURN.parents(&[Func]).verify(verify_return);
}

/// The inputs and the results of a verified function.
pub fn signature(function: OpRef) -> (&'static [Type], &'static [Type]) {
    function
        .function_type()
        .and_then(Type::signature)
        .unwrap_or_default()
}

/// Puts the `parts` of each input and result of `function` in its place, each with the attributes of the whole. The
/// body stays as it is.
pub fn expand_signature<Parts: IntoIterator<Item = Type>>(
    ir: &mut Ir,
    function: Op,
    parts: impl Fn(Type) -> Parts,
) {
    let (inputs, results) = signature(ir.op(function));
    let [new_inputs, new_results] =
        [inputs, results].map(|types| Vec::from_iter(types.iter().flat_map(|&ty| parts(ty))));
    if new_inputs == inputs && new_results == results {
        return;
    }
    ir.set_attr(
        function,
        "function_type",
        Attr::from_type(Type::function(&new_inputs, &new_results)),
    );
    for (name, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
        let Some(attrs) = ir.op(function).attr(name).and_then(Attr::as_array) else {
            continue;
        };
        let repeated = attrs
            .iter()
            .zip(types)
            .flat_map(|(&attrs, &ty)| parts(ty).into_iter().map(move |_| attrs));
        ir.set_attr(function, name, Attr::array(&Vec::from_iter(repeated)));
    }
}

fn materialize(ir: &mut Ir, value: Attr, ty: Type) -> Option<Value> {
    value
        .as_symbol()
        .and(ty.signature())
        .map(|_| ir.create_with(Constant, &[], ty, &[("value", value)]))
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    p.optional_visibility(state);
    let name = p.symbol_name()?;
    let signature = p.signature(false)?;
    let loc = p.loc();
    let visibility = state.remove_attr("sym_visibility");
    p.op_attrs_with_keyword(state)?;
    if let Some(inferred) = ["sym_visibility", "sym_name", "function_type"]
        .iter()
        .find(|name| state.attr(name).is_some())
    {
        let advice = "is an inferred attribute and should not be specified in the explicit attribute dictionary";
        return Err(p.op_error(loc, format_args!("'{inferred}' {advice}")));
    }
    state.set_attr("sym_name", name);
    if let Some(visibility) = visibility {
        state.set_attr("sym_visibility", visibility);
    }
    signature.apply(state);
    p.optional_body(state, &signature.args)
}

fn print_func(p: &mut Printer, op: OpRef) {
    let (inputs, results) = signature(op);
    p.function_name(op)
        .function_signature(op, inputs, results, false);
    p.op_attrs_with_keyword(op, &Printer::FUNCTION_ATTRS)
        .function_body(op);
}

fn parse_call_indirect(p: &mut Parser, state: &mut OpState) -> Result {
    let callee = p.operand()?;
    let loc = p.loc();
    let args = p.operands_in(Token::LeftParen)?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let (inputs, results) = p.function_type()?;
    state
        .operands
        .push(p.resolve(callee, Type::function(inputs, results))?);
    state.results.extend_from_slice(results);
    p.resolve_each(&args, inputs, loc, &mut state.operands)
}

fn print_call_indirect(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.operand(0))
        .str("(")
        .values(&op.operands()[1..])
        .str(")");
    p.op_attrs(op, &[]).str(" : ").ty(op.operand_type(0));
}

fn verify_func(op: OpRef) -> Result {
    ensure!(
        op,
        op.entry(0).is_some() || !op.is_public(),
        "symbol declaration cannot have public visibility"
    );
    verify::function_body(op)
}

fn name_of(symbol: Attr) -> &'static str {
    symbol
        .as_symbol()
        .unwrap_or(symbol)
        .as_str()
        .unwrap_or_default()
}

fn verify_call(op: OpRef, tables: &mut SymbolTables) -> Result {
    let name = CallOp::new(op).callee();
    let Some(callee) = tables.lookup(op, name).filter(|callee| callee.is(Func)) else {
        return Err(op.error(format_args!(
            "'{}' does not reference a valid function",
            name_of(name)
        )));
    };
    let (inputs, results) = signature(callee);
    ensure!(
        op,
        inputs.len() == op.operands().len(),
        "incorrect number of operands for callee"
    );
    for (index, (given, &wanted)) in op.operand_types().zip(inputs).enumerate() {
        ensure!(
            op,
            given == wanted,
            "operand type mismatch: expected operand type '{wanted}', but provided '{given}' for operand number {index}"
        );
    }
    ensure!(
        op,
        results.len() == op.results().len(),
        "incorrect number of results for callee"
    );
    let Some(index) = op
        .result_types()
        .zip(results)
        .position(|(given, &wanted)| given != wanted)
    else {
        return Ok(());
    };
    Err(op
        .error(format_args!("result type mismatch at index {index}"))
        .note(
            op.loc(),
            format!("      op result types: {}", quoted(op.result_types())),
        )
        .note(
            op.loc(),
            format!("function result types: {}", quoted(results.iter().copied())),
        ))
}

fn verify_call_indirect(op: OpRef) -> Result {
    let (inputs, results) = op.operand_type(0).signature().unwrap_or_default();
    let inputs_match = op.operand_types().skip(1).eq(inputs.iter().copied());
    ensure!(
        op,
        inputs_match,
        "failed to verify that callee input types match argument types"
    );
    let results_match = op.result_types().eq(results.iter().copied());
    ensure!(
        op,
        results_match,
        "failed to verify that callee result types match result types"
    );
    Ok(())
}

fn verify_constant(op: OpRef, tables: &mut SymbolTables) -> Result {
    let name = op.required("value");
    let Some(function) = tables.lookup(op, name).filter(|function| function.is(Func)) else {
        return Err(op.error(format_args!(
            "reference to undefined function '{}'",
            name_of(name)
        )));
    };
    ensure!(
        op,
        function.function_type() == Some(op.result_type(0)),
        "reference to function with mismatched type"
    );
    Ok(())
}

fn verify_return(op: OpRef) -> Result {
    let Some(function) = op.parent() else {
        return Ok(());
    };
    let results = signature(function).1;
    let count = op.operands().len();
    let name = || name_of(FuncOp::new(function).name());
    ensure!(
        op,
        count == results.len(),
        "has {count} operands, but enclosing function (@{}) returns {}",
        name(),
        results.len()
    );
    for (index, (given, &wanted)) in op.operand_types().zip(results).enumerate() {
        if given != wanted {
            return Err(op.plain_error(format!(
                "type of return operand {index} ('{given}') doesn't match function result type ('{wanted}') in function @{}",
                name()
            )));
        }
    }
    Ok(())
}

/// call_indirect(constant @f) = call @f
fn call_directly(ir: &mut Ir, op: Op) -> Option<()> {
    let call = ir.op(op);
    let callee = call
        .constant(0)
        .filter(|callee| callee.as_symbol().is_some())?;
    let args = Values::from(&call.operands()[1..]);
    let types = Vec::from_iter(call.result_types());
    let direct = ir.create_op(Call, &args, &types, &[("callee", callee)]);
    ir.replace_op(op, &Values::from_iter(ir.op(direct).results()));
    Some(())
}

spv_ir::view! {
    /// A call of a symbol.
    pub CallOp for Call { callee: Attr, arguments "operands": [Value], no_inline: bool }
    /// A function. One without a body is a declaration.
    pub FuncOp for Func { name "sym_name": Attr, body: Option<spv_ir::Block>, no_inline: bool }
}
