//! Modules and functions of device code, and the memory that is attributed to them.

use spv_ir::constraint::*;
use spv_ir::{Attr, OP, OpRef, Result, Traits, Type, Value, builtin, ensure, ops};
use spv_syntax::{Argument, OpState, Parser, Printer, RegionStyle, Syntax, Token};

use super::types::{SelectObject, is_target};
use super::{AddressSpace, DIALECT, KERNEL};
use crate::func::{FUNCTION_TRAITS, signature};
use crate::shared::RETURN;

/// How many of the arguments after the ordinary ones are workgroup memory. The rest are private memory.
pub const WORKGROUP_ATTRIBUTIONS: &str = "workgroup_attributions";

/// The keyword of each kind of attribution, and the attribute that holds their attributes.
const ATTRIBUTIONS: [(&str, &str); 2] = [
    ("workgroup", "workgroup_attrib_attrs"),
    ("private", "private_attrib_attrs"),
];

const SIZE_HINT: AttrConstraint = DENSE_I32_ARRAY_ATTR.such_that(
    "i32 dense array attribute with 3 elements (if present)",
    |attr| attr.ints().len() == 3,
);
const TARGETS: AttrConstraint = ARRAY_ATTR.such_that(
    "array of GPU target attributes with at least 1 elements",
    |attr| {
        attr.as_array()
            .is_some_and(|targets| !targets.is_empty() && targets.iter().copied().all(is_target))
    },
);
const HANDLER: AttrConstraint = ANY_ATTR.such_that(
    "any attribute with the `OffloadingTranslationAttrTrait` trait.",
    Attr::is::<SelectObject>,
);

ops! { "gpu" in DIALECT;
    /// Its name is not a property, so that the generic form is upstream's.
    Func "func" = OP
        .props(&[
            FUNCTION_TYPE,
            ARG_ATTRS,
            RES_ATTRS,
            prop(ATTRIBUTIONS[0].1, DICTIONARY_ARRAY_ATTR).optional(),
            prop(ATTRIBUTIONS[1].1, DICTIONARY_ARRAY_ATTR).optional(),
            prop("known_block_size", SIZE_HINT).optional(),
            prop("known_grid_size", SIZE_HINT).optional(),
            prop("known_cluster_size", SIZE_HINT).optional(),
        ])
        .regions(&["body"])
        .parents(&[Module])
        .traits(FUNCTION_TRAITS)
        .syntax(&Syntax::new(parse_func, print_func))
        .verify(verify_func);
    Module "module" = OP
        .props(&[SYM_NAME, prop("targets", TARGETS).optional(), prop("offloadingHandler", HANDLER).optional()])
        .regions(&["bodyRegion"])
        .traits(builtin::MODULE_TRAITS.with(Traits::GRAPH_REGIONS))
        .format(" {symbol sym_name}{?<{offloadingHandler}>}{? {targets}}{attributes} {bodyRegion}")
        .verify(verify_module);
    Return "return" = RETURN.parents(&[Func]).verify(verify_return);
}

/// Whether the host can launch `function`.
pub fn is_kernel(function: OpRef) -> bool {
    function.attr(KERNEL).is_some_and(Attr::is_unit)
}

pub(super) fn workgroup_attribution_count(op: OpRef) -> usize {
    op.attr(WORKGROUP_ATTRIBUTIONS)
        .and_then(Attr::as_i64)
        .map_or(0, |count| usize::try_from(count).unwrap_or(usize::MAX))
}

/// The workgroup memory and the private memory of a `gpu.func` or a `gpu.launch`.
pub fn attributions(op: OpRef<'_>) -> [&[Value]; 2] {
    let first = if op.is(Func) {
        signature(op).0.len()
    } else {
        super::launch_argument_count(op)
    };
    let all = op
        .entry(0)
        .and_then(|entry| op.ir.args(entry).get(first..))
        .unwrap_or_default();
    all.split_at(workgroup_attribution_count(op).min(all.len()))
        .into()
}

/// Reads `workgroup(%a: type, ...) private(...)`, each optional, and adds them to `args`.
pub(super) fn parse_attributions<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    args: &mut Vec<Argument<'s>>,
) -> Result {
    for (index, (keyword, attrs_name)) in ATTRIBUTIONS.into_iter().enumerate() {
        let first = args.len();
        let allows_attrs = state.kind == Func;
        if p.eat_keyword(keyword) {
            p.delimited(Token::LeftParen, " in argument list", |p| {
                p.argument(allows_attrs).map(|arg| args.push(arg))
            })?;
        }
        let added = &args[first..];
        if added.iter().any(|arg| arg.attrs.is_some()) {
            let attrs = added
                .iter()
                .map(|arg| arg.attrs.unwrap_or_else(|| Attr::dictionary(&[])));
            state.set_attr(attrs_name, Attr::array(&Vec::from_iter(attrs)));
        }
        if index == 0 {
            state.set_attr(WORKGROUP_ATTRIBUTIONS, Attr::i64(added.len() as i64));
        }
    }
    Ok(())
}

pub(super) fn print_attributions(p: &mut Printer, op: OpRef) {
    for ((keyword, attrs_name), values) in ATTRIBUTIONS
        .into_iter()
        .zip(attributions(op))
        .filter(|(_, values)| !values.is_empty())
    {
        let attrs = |index: usize| op.attr(attrs_name)?.as_array()?.get(index)?.as_dictionary();
        p.str(" ").str(keyword).str("(");
        p.list(0..values.len(), |p, index| {
            p.typed_values(&values[index..=index])
                .attr_dict(attrs(index).unwrap_or_default())
        });
        p.str(")");
    }
}

pub(super) fn verify_attributions(op: OpRef) -> Result {
    for (values, space) in attributions(op)
        .into_iter()
        .zip([AddressSpace::Workgroup, AddressSpace::Private])
    {
        for ty in op.ir.types(values) {
            ensure!(
                op,
                ty.is_memref() && ty.shape().is_some(),
                "expected memref type in attribution"
            );
            let fits = ty
                .memory_space()
                .and_then(AddressSpace::from_attr)
                .is_none_or(|given| given == space);
            ensure!(
                op,
                fits,
                "expected memory space {} in attribution",
                space.name()
            );
        }
    }
    Ok(())
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", p.symbol_name()?);
    let loc = p.loc();
    let mut signature = p.signature(false)?;
    if signature.args.len() != signature.inputs.len() {
        return Err(p.op_error(loc, "gpu.func requires named arguments"));
    }
    signature.apply(state);
    parse_attributions(p, state, &mut signature.args)?;
    if p.eat_keyword("kernel") {
        state.set_attr(KERNEL, Attr::unit());
    }
    p.op_attrs_with_keyword(state)?;
    p.region(state, &signature.args).map(drop)
}

fn print_func(p: &mut Printer, op: OpRef) {
    let (inputs, results) = signature(op);
    p.str(" ")
        .symbol(op.required("sym_name"))
        .function_signature(op, inputs, results, false);
    print_attributions(p, op);
    let shown = [
        "sym_name",
        "function_type",
        "arg_attrs",
        "res_attrs",
        KERNEL,
        WORKGROUP_ATTRIBUTIONS,
        ATTRIBUTIONS[0].1,
        ATTRIBUTIONS[1].1,
    ];
    p.str(if is_kernel(op) { " kernel" } else { "" })
        .op_attrs_with_keyword(op, &shown);
    p.str(" ").region(op.region(0), RegionStyle::BODY);
}

fn verify_func(op: OpRef) -> Result {
    ensure!(
        op,
        op.symbol_name().is_some(),
        "requires string attribute 'sym_name'"
    );
    let (inputs, results) = signature(op);
    ensure!(
        op,
        !is_kernel(op) || results.is_empty(),
        "expected void return type for kernel function"
    );
    let Some(entry) = op.entry(0) else {
        return Err(op.error("expected body with at least one block"));
    };
    let args = op.ir.args(entry);
    let least = inputs.len().saturating_add(workgroup_attribution_count(op));
    ensure!(
        op,
        args.len() >= least,
        "expected at least {least} arguments to body region"
    );
    for (index, (given, &wanted)) in op.ir.types(args).zip(inputs).enumerate() {
        ensure!(
            op,
            given == wanted,
            "expected body region argument #{index} to be of type '{wanted}', got '{given}'"
        );
    }
    verify_attributions(op)
}

fn verify_module(op: OpRef) -> Result {
    ensure!(
        op,
        op.entry(0).is_some(),
        "region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks"
    );
    Ok(())
}

fn verify_return(op: OpRef) -> Result {
    let Some(function) = op.parent() else {
        return Ok(());
    };
    let results: &[Type] = signature(function).1;
    if results.len() != op.operands().len() {
        let error = op.error(format_args!("expected {} result operands", results.len()));
        return Err(error.note(function.loc(), "return type declared here"));
    }
    for (index, (given, &wanted)) in op.operand_types().zip(results).enumerate() {
        ensure!(
            op,
            given == wanted,
            "unexpected type `'{given}'' for operand #{index}"
        );
    }
    Ok(())
}
