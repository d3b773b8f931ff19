//! Functions and globals, and the ops that refer to them.

use spv_ir::constraint::*;
use spv_ir::{Attr, EnumDef, OP, OpRef, SymbolTables, Traits, ensure, ops};
use spv_syntax::{OpState, Printer, Syntax};

use super::*;

const LINKED: Prop = enum_prop("linkage", "LLVM Linkage specification", &LINKAGE)
    .with_default(|| Linkage::External.attr());
const CONVENTION: Prop = enum_prop(
    "CConv",
    "LLVM Calling Convention specification",
    &CALLING_CONVENTION,
)
.with_default(|| CallingConvention::C.attr());
const VISIBILITY: Prop = only_zero("visibility_").with_default(|| Attr::i64(0));
const UNNAMED_ADDRESS: Prop = only_zero("unnamed_addr").optional_with_default(|| Attr::i64(0));
const SIGNATURE: AttrConstraint =
    TYPE_ATTR.such_that("type attribute of LLVM function type", |attr| {
        matches!(
            attr.as_type().and_then(Type::get),
            Some(LlvmType::Function { .. })
        )
    });

/// An enum of which this subset has only the default.
const fn only_zero(name: &'static str) -> Prop {
    prop(
        name,
        I64_ATTR.such_that("the default, 0", |attr| attr.as_u64() == Some(0)),
    )
}

ops! { "llvm" in DIALECT;
    Func "func" = OP
        .props(&[
            SYM_NAME, prop("function_type", SIGNATURE), LINKED, CONVENTION, VISIBILITY, UNNAMED_ADDRESS, SYM_VISIBILITY,
            ARG_ATTRS, RES_ATTRS, prop("passthrough", ARRAY_ATTR).optional(), flag("always_inline"), flag("no_inline"),
            flag("convergent"), flag("no_unwind"), flag("will_return"),
        ])
        .regions(&["body"])
        .traits(Traits::SYMBOL.with(Traits::FUNCTION).with(Traits::ISOLATED).with(Traits::ALLOCATION_SCOPE))
        .syntax(&Syntax::new(parse_function, print_function))
        .verify(verify_function);
    Call "call" = OP
        .operands(&[variadic("callee_operands", VALUE), variadic("op_bundle_operands", VALUE)])
        .results(&[optional("result", VALUE)])
        .props(&[
            prop("callee", FLAT_SYMBOL_REF_ATTR), CONVENTION, FAST_MATH_FLAGS, SEGMENTS,
            enum_prop("TailCallKind", "LLVM Calling Convention specification", &TAIL_CALL).with_default(|| TailCall::None.attr()),
            prop("op_bundle_sizes", DENSE_I32_ARRAY_ATTR).with_default(|| Attr::dense_array(Type::I32, [])),
            flag("convergent"), flag("no_unwind"), flag("will_return"),
        ])
        .syntax(&Syntax::new(parse_call, print_call))
        .verify_symbols(verify_call);
    Global "mlir.global" = OP
        .props(&[
            SYM_NAME, prop("global_type", TYPE_ATTR), flag("constant"), LINKED, VISIBILITY, UNNAMED_ADDRESS, ALIGNMENT,
            prop("value", ANY_ATTR).optional(), prop("addr_space", I32_ATTR),
        ])
        .regions(&["initializer"])
        .traits(Traits::SYMBOL.with(Traits::ISOLATED).with(Traits::SINGLE_BLOCK))
        .syntax(&Syntax::new(parse_global, print_global))
        .verify_regions(verify_global);
    AddressOf "mlir.addressof" = OP
        .props(&[prop("global_name", FLAT_SYMBOL_REF_ATTR)])
        .results(&[one("res", POINTER)])
        .pure()
        .format(" {global_name}{attrs} : {type res}")
        .verify_symbols(verify_address_of);
}

/// The inputs and the result, if any, of an `llvm.func`, and whether it is variadic.
pub(super) fn signature_of(op: OpRef) -> Option<(&'static [Type], &'static [Type], bool)> {
    let LlvmType::Function {
        result,
        inputs,
        variadic,
    } = op.function_type()?.get()?
    else {
        return None;
    };
    let results = if result.get() == Some(&LlvmType::Void) {
        &[]
    } else {
        std::slice::from_ref(result)
    };
    Some((inputs, results, *variadic))
}

/// The `function_type` of an `llvm.func`.
pub(crate) fn function_type(inputs: Vec<Type>, result: Option<Type>, variadic: bool) -> Attr {
    let result = result.unwrap_or_else(|| LlvmType::Void.intern());
    Attr::from_type(
        LlvmType::Function {
            result,
            inputs,
            variadic,
        }
        .intern(),
    )
}

/// Reads a case of `def` into the property `name`, if one comes next.
fn parse_keyword(p: &mut Parser, state: &mut OpState, name: &'static str, def: &'static EnumDef) {
    if let Some(case) = (def.from_name)(p.spelling()) {
        p.bump();
        state.set_attr(name, def.attr(case));
    }
}

/// Prints the case of the property `name`, unless it is the first.
fn print_keyword(p: &mut Printer, op: OpRef, name: &str, def: &'static EnumDef) {
    if let Some(case @ 1..) = op.attr(name).and_then(Attr::as_enum) {
        p.str(" ").enum_case(def, case);
    }
}

fn parse_function(p: &mut Parser, state: &mut OpState) -> Result {
    parse_keyword(p, state, "linkage", &LINKAGE);
    parse_keyword(p, state, "CConv", &CALLING_CONVENTION);
    state.set_attr("unnamed_addr", Attr::i64(0));
    state.set_attr("sym_name", p.symbol_name()?);
    let loc = p.loc();
    let signature = p.signature(true)?;
    let problem = match &signature.results[..] {
        [_, _, ..] => Some("expected zero or one function result"),
        _ if !signature.inputs.iter().all(|&ty| is_value_type(ty)) => {
            Some("expected LLVM type for function arguments")
        }
        &[result] if !is_value_type(result) => Some("expected LLVM type for function results"),
        _ => None,
    };
    if let Some(problem) = problem {
        return Err(p.op_error(
            loc,
            format_args!("failed to construct function type: {problem}"),
        ));
    }
    let ty = function_type(
        signature.inputs.clone(),
        signature.results.first().copied(),
        signature.is_variadic,
    );
    state.set_attr("function_type", ty);
    signature.set_attrs(state);
    p.op_attrs_with_keyword(state)?;
    p.optional_body(state, &signature.args)
}

fn print_function(p: &mut Printer, op: OpRef) {
    const SHOWN: &[&str] = &[
        "sym_name",
        "function_type",
        "arg_attrs",
        "res_attrs",
        "linkage",
        "CConv",
        "visibility_",
        "unnamed_addr",
    ];
    let (inputs, results, variadic) = signature_of(op).unwrap_or_default();
    print_keyword(p, op, "linkage", &LINKAGE);
    print_keyword(p, op, "CConv", &CALLING_CONVENTION);
    p.str(" ")
        .symbol(op.required("sym_name"))
        .function_signature(op, inputs, results, variadic);
    p.op_attrs_with_keyword(op, SHOWN).function_body(op);
}

fn verify_function(op: OpRef) -> Result {
    let (Some(entry), Some((inputs, ..))) = (op.entry(0), signature_of(op)) else {
        return Ok(());
    };
    let matches = op.ir.types(op.ir.args(entry)).eq(inputs.iter().copied());
    ensure!(
        op,
        matches,
        "entry block must have {} arguments to match function signature, and of its types",
        inputs.len()
    );
    Ok(())
}

fn parse_call(p: &mut Parser, state: &mut OpState) -> Result {
    parse_keyword(p, state, "CConv", &CALLING_CONVENTION);
    parse_keyword(p, state, "TailCallKind", &TAIL_CALL);
    state.set_attr("callee", Attr::symbol_ref(p.symbol_name()?));
    let loc = p.loc();
    let arguments = p.operands_in(Token::LeftParen)?;
    p.op_attrs(state)?;
    let (inputs, results) = colon_signature(p)?;
    state.results.extend_from_slice(results);
    state.set_segments([arguments.len(), 0]);
    p.resolve_each(&arguments, inputs, loc, &mut state.operands)
}

fn print_call(p: &mut Printer, op: OpRef) {
    print_keyword(p, op, "CConv", &CALLING_CONVENTION);
    print_keyword(p, op, "TailCallKind", &TAIL_CALL);
    p.str(" ")
        .attr(op.required("callee"))
        .str("(")
        .values(op.operands())
        .str(")");
    p.op_attrs(op, &["callee", "CConv", "TailCallKind", "op_bundle_sizes"]);
    p.str(" : (")
        .types_of(op.operands())
        .str(") -> ")
        .result_types(op.result_types());
}

fn verify_call(op: OpRef, tables: &mut SymbolTables) -> Result {
    ensure!(
        op,
        op.group("op_bundle_operands").is_empty(),
        "has operand bundles, which are not supported"
    );
    let name = op.required("callee");
    let callee = tables.lookup(op, name);
    let callee = callee.ok_or_else(|| {
        op.error(format_args!(
            "'{name}' does not reference a symbol in the current scope"
        ))
    })?;
    let signature = signature_of(callee);
    let (inputs, results, variadic) = signature.ok_or_else(|| {
        op.error(format_args!(
            "'{name}' does not reference a valid LLVM function"
        ))
    })?;
    ensure!(
        op,
        !variadic,
        "calls a variadic function, which is not supported"
    );
    let found = op.operands().len();
    let wanted = inputs.len();
    ensure!(
        op,
        found == wanted,
        "incorrect number of operands ({found}) for callee (expecting: {wanted})"
    );
    for (index, (found, &wanted)) in op.operand_types().zip(inputs).enumerate() {
        ensure!(
            op,
            found == wanted,
            "operand type mismatch for operand {index}: '{found}' != '{wanted}'"
        );
    }
    ensure!(
        op,
        op.result_types().eq(results.iter().copied()),
        "result type mismatch"
    );
    Ok(())
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    parse_keyword(p, state, "linkage", &LINKAGE);
    if p.eat_keyword("constant") {
        state.set_attr("constant", Attr::unit());
    }
    state.set_attr("unnamed_addr", Attr::i64(0));
    state.set_attr("sym_name", p.symbol_name()?);
    p.expect(Token::LeftParen)?;
    if !p.at(Token::RightParen) {
        state.set_attr("value", p.attr()?);
    }
    p.expect(Token::RightParen)?;
    p.op_attrs(state)?;
    if state.attr("addr_space").is_none() {
        state.set_attr("addr_space", Attr::i32(0));
    }
    state.set_attr("global_type", Attr::from_type(p.colon_type()?));
    p.optional_body(state, &[])
}

fn print_global(p: &mut Printer, op: OpRef) {
    p.str(" ").enum_case(
        &LINKAGE,
        op.attr("linkage").and_then(Attr::as_enum).unwrap_or(0),
    );
    p.str(if op.attr("constant").is_some() {
        " constant "
    } else {
        " "
    })
    .symbol(op.required("sym_name"));
    p.str("(").list(op.attr("value"), Printer::attr).str(")");
    p.op_attrs(
        op,
        &[
            "sym_name",
            "global_type",
            "constant",
            "linkage",
            "value",
            "visibility_",
            "unnamed_addr",
        ],
    );
    p.str(" : ")
        .attr(op.required("global_type"))
        .function_body(op);
}

fn verify_global(op: OpRef) -> Result {
    let ty = op.required("global_type").as_type();
    ensure!(
        op,
        ty.is_some_and(is_value_type),
        "expects type to be a valid element type for an LLVM global"
    );
    let Some(last) = op.entry(0).and_then(|block| op.ir.last_op(block)) else {
        return Ok(());
    };
    ensure!(
        op,
        op.attr("value").is_none(),
        "cannot have both initializer value and region"
    );
    ensure!(
        op,
        last.is(Return) && last.operand_types().eq(ty),
        "initializer region must return the global's type"
    );
    Ok(())
}

fn verify_address_of(op: OpRef, tables: &mut SymbolTables) -> Result {
    let symbol = tables
        .lookup(op, op.required("global_name"))
        .filter(|symbol| symbol.is(Global) || symbol.is(Func));
    let symbol = symbol.ok_or_else(|| {
        op.error("must reference a global defined by 'llvm.mlir.global' or 'llvm.func'")
    })?;
    let space = symbol
        .attr("addr_space")
        .and_then(Attr::as_u64)
        .unwrap_or(0) as u32;
    let matches = op.result_type(0).get() == Some(&LlvmType::Pointer { space });
    ensure!(
        op,
        matches,
        "pointer address space must match address space of the referenced global"
    );
    Ok(())
}
