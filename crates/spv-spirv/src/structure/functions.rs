//! Functions and graphs, calls to them, and returns from them.

use spv_grammar::{Capability, Decoration, Extension, FunctionControl, StorageClass};
use spv_ir::constraint::*;
use spv_ir::verify::function_body;
use spv_ir::{Prop, SymbolTables, ops};
use spv_syntax::{Argument, Syntax};

use super::*;
use crate::constraints::{SPIRV_TYPE, TENSOR_ARM};
use crate::views::CallOp;
use crate::{
    ArrayType, DECORATION, DIALECT, Linkage, TensorArmType, enum_prop, pointee, storage_class,
};

pub(super) const GRAPH: Instruction = Instruction::NONE
    .capabilities(&[Capability::GraphARM])
    .extensions(&[Extension::SPV_ARM_graph, Extension::SPV_ARM_tensors]);

pub(super) const LINKAGE: Prop = prop(
    "linkage_attributes",
    AttrConstraint::new("linkage attributes", Attr::is::<Linkage>),
)
.optional();

const FUNCTION: OpDef = SYMBOL.regions(&["body"]).traits(
    Traits::FUNCTION
        .with(Traits::ISOLATED)
        .with(Traits::ALLOCATION_SCOPE),
);
const RETURN: OpDef = IN_FUNCTION.pure().terminator().traits(Traits::RETURN);

ops! { "spirv" in DIALECT;
    Func "func" = FUNCTION
        .props(&[FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS, SYM_NAME, enum_prop::<FunctionControl>("function_control"), LINKAGE])
        .syntax(&Syntax::new(parse_func, print_func))
        .verify(verify_func)
        .verify(function_body);
    FunctionCall = IN_FUNCTION
        .data(&core(Op::FunctionCall))
        .props(&[prop("callee", FLAT_SYMBOL_REF_ATTR), ARG_ATTRS, RES_ATTRS])
        .operands(&[variadic("arguments", SPIRV_TYPE)])
        .results(&[optional("return_value", SPIRV_TYPE)])
        .traits(Traits::CALL)
        .format(" {callee}({arguments}){attrs} : {signature}")
        .verify_symbols(verify_call);
    Return = RETURN.data(&core(Op::Return)).format("{attrs}").verify(verify_return);
    ReturnValue = RETURN
        .data(&core(Op::ReturnValue))
        .operands(&[one("value", SPIRV_TYPE)])
        .format(" {value}{attrs} : {type value}")
        .verify(verify_return);

    ArmGraph "ARM.Graph" = FUNCTION
        .data(&GRAPH)
        .props(&[FUNCTION_TYPE, ARG_ATTRS, RES_ATTRS, prop("entry_point", BOOL_ATTR).optional(), SYM_NAME])
        .syntax(&Syntax::new(parse_graph, print_graph))
        .verify(verify_graph)
        .verify(function_body);
    ArmGraphConstant "ARM.GraphConstant" = PSEUDO
        .data(&GRAPH)
        .props(&[prop("graph_constant_id", I32_ATTR)])
        .results(&[one("output", TENSOR_ARM)])
        .pure()
        .format("{attrs} : {type output}")
        .verify(verify_in_graph);
    ArmGraphOutputs "ARM.GraphOutputs" = RETURN
        .data(&GRAPH)
        .operands(&[variadic("value", TENSOR_ARM)])
        .parents(&[ArmGraph])
        .format(" {value}{attrs} : {type value}")
        .verify(verify_graph_outputs);
}

/// A kill may not come to stand in a continue block, and a return from within a construct cannot become a branch out of it.
pub(crate) fn may_inline(op: OpRef) -> bool {
    if !op.is(Return) && !op.is(ReturnValue) {
        return !op.has(Traits::TERMINATOR)
            || !op.successors().is_empty()
            || [Merge, Yield, Unreachable].contains(&op.kind());
    }
    op.parent()
        .is_some_and(|parent| parent.has(Traits::FUNCTION))
}

/// The inputs and the results of a verified function or graph.
pub fn signature(function: OpRef) -> (&'static [Type], &'static [Type]) {
    function
        .function_type()
        .and_then(Type::signature)
        .unwrap_or_default()
}

fn parse_head<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Result<Vec<Argument<'s>>> {
    state.set_attr("sym_name", p.symbol_name()?);
    let signature = p.signature(false)?;
    signature.apply(state);
    Ok(signature.args)
}

fn print_head(p: &mut Printer, op: OpRef) {
    let (inputs, results) = signature(op);
    p.str(" ")
        .symbol(op.required("sym_name"))
        .function_signature(op, inputs, results, false);
}

fn parse_tail<'s>(p: &mut Parser<'s>, state: &mut OpState, args: &[Argument<'s>]) -> Result {
    p.op_attrs_with_keyword(state)?;
    if p.at(Token::LeftBrace) {
        p.region(state, args)?;
    } else {
        p.empty_region(state);
    }
    Ok(())
}

fn print_tail(p: &mut Printer, op: OpRef) {
    p.op_attrs_with_keyword(
        op,
        &[
            "sym_name",
            "function_type",
            "arg_attrs",
            "res_attrs",
            "function_control",
        ],
    );
    p.function_body(op);
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    let args = parse_head(p, state)?;
    parse_quoted_prop::<FunctionControl>(p, state, "function_control")?;
    parse_tail(p, state, &args)
}

fn print_func(p: &mut Printer, op: OpRef) {
    print_head(p, op);
    print_quoted::<FunctionControl>(p.str(" "), op, "function_control");
    print_tail(p, op);
}

fn parse_graph(p: &mut Parser, state: &mut OpState) -> Result {
    let args = parse_head(p, state)?;
    parse_tail(p, state, &args)
}

fn print_graph(p: &mut Printer, op: OpRef) {
    print_head(p, op);
    print_tail(p, op);
}

pub(crate) fn is_physical_pointer(ty: Type) -> bool {
    storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer)
}

/// If an argument of type `input` must say whether it is aliased: the decoration for yes, and the one for no.
pub fn aliasing_decorations(input: Type) -> Option<[Decoration; 2]> {
    let target = pointee(input)?;
    if is_physical_pointer(target) {
        return Some([Decoration::AliasedPointer, Decoration::RestrictPointer]);
    }
    let pointer = target
        .get::<ArrayType>()
        .map_or(input, |array| array.element);
    is_physical_pointer(pointer).then_some([Decoration::Aliased, Decoration::Restrict])
}

fn verify_func(op: OpRef) -> Result {
    let (inputs, results) = signature(op);
    ensure!(op, results.len() <= 1, "cannot have more than one result");
    for (index, &input) in inputs.iter().enumerate() {
        let Some(wanted) = aliasing_decorations(input) else {
            continue;
        };
        let is_wanted = |&(name, value): &(&str, Attr)| {
            name == DECORATION && wanted.map(EnumAttr::attr).contains(&value)
        };
        let subject = match wanted[0] {
            Decoration::AliasedPointer => "a pointer points to a physical buffer pointer",
            _ => "physical buffer pointer",
        };
        let [aliased, restrict] = wanted.map(crate::enums::name_of);
        ensure!(
            op,
            op.arg_attrs(index).iter().any(is_wanted),
            "with {subject} must be decorated either '{aliased}' or '{restrict}'"
        );
    }
    Ok(())
}

fn verify_return(op: OpRef) -> Result {
    let Some(function) = op
        .enclosing(Traits::FUNCTION)
        .filter(|function| function.is(Func))
    else {
        return Ok(());
    };
    match (op.operand_types().next(), signature(function).1) {
        (None, []) => Ok(()),
        (None, _) => Err(op.error("cannot be used in functions returning value")),
        (Some(found), &[wanted]) if found == wanted => Ok(()),
        (Some(found), [wanted]) => Err(op.error(format_args!(
            " return value's type ('{found}') mismatch with function's result type ('{wanted}')"
        ))),
        (Some(_), results) => Err(op.error(format_args!(
            "returns 1 value but enclosing function requires {} results",
            results.len()
        ))),
    }
}

fn verify_call(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let name = CallOp::new(op).callee();
    let Some(callee) = symbols.lookup(op, name).filter(|callee| callee.is(Func)) else {
        let name = referenced_name(name);
        return Err(op.error(format_args!(
            "callee function '{name}' not found in nearest symbol table"
        )));
    };
    let (inputs, results) = signature(callee);
    let wanted = inputs.len();
    let found = op.operands().len();
    ensure!(
        op,
        wanted == found,
        "has incorrect number of operands for callee: expected {wanted}, but provided {found}"
    );
    for (index, (found, &wanted)) in op.operand_types().zip(inputs).enumerate() {
        ensure!(
            op,
            wanted == found,
            "operand type mismatch: expected operand type '{wanted}', but provided '{found}' for operand number {index}"
        );
    }
    let wanted = results.len();
    let found = op.results().len();
    ensure!(
        op,
        wanted == found,
        "has incorrect number of results has for callee: expected {wanted}, but provided {found}"
    );
    for (found, &wanted) in op.result_types().zip(results) {
        ensure!(
            op,
            wanted == found,
            "result type mismatch: expected '{wanted}', but provided '{found}'"
        );
    }
    Ok(())
}

fn verify_graph(op: OpRef) -> Result {
    let (inputs, results) = signature(op);
    ensure!(
        op,
        !results.is_empty(),
        "there should be at least one result"
    );
    for (what, types) in [("argument", inputs), ("result", results)] {
        for (index, ty) in types.iter().enumerate() {
            ensure!(
                op,
                ty.is::<TensorArmType>(),
                "type of {what} #{index} must be a TensorArmType, but got '{ty}'"
            );
        }
    }
    Ok(())
}

fn verify_in_graph(op: OpRef) -> Result {
    ensure!(
        op,
        op.ancestors().any(|outer| outer.is(ArmGraph)),
        "failed to verify that op must appear in a spirv.ARM.Graph op's block"
    );
    Ok(())
}

fn verify_graph_outputs(op: OpRef) -> Result {
    let results = op.parent().map(signature).unwrap_or_default().1;
    let wanted = results.len();
    let found = op.operands().len();
    ensure!(
        op,
        wanted == found,
        "is returning {found} value(s) but enclosing spirv.ARM.Graph requires {wanted} result(s)"
    );
    match op.operand_types().zip(results).enumerate().find(|(_, (found, wanted))| found != *wanted) {
        Some((index, (found, wanted))) => Err(op.plain_error(format!(
            "type of return operand {index} ('{found}') doesn't match graph result type ('{wanted}')"
        ))),
        None => Ok(()),
    }
}
