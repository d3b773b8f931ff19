//! The custom forms of structured ops.

use spv_ir::{
    AffineMap, Attr, Block, Error, NamedAttr, OpKind, OpRef, Position, Result, Type, Value,
};
use spv_syntax::{OpState, Parser, Printer, RegionStyle, Token};

use super::body::{Body, Function, Scalars};
use super::structured::{
    Loops, MEMOIZED_MAPS, einsum_maps, element_types, maps_attr, pointwise_maps, row,
    split_operands,
};
use super::{Contract, Elementwise, IteratorType, Map, Reduce, TypeFn, Yield};

/// Reads `<{...}> {...} ins(...) outs(...)`, each part if it is there, and returns the sizes of the two groups.
fn parse_operands(p: &mut Parser, state: &mut OpState) -> Result<[usize; 2]> {
    if p.eat(Token::Less) {
        p.op_attrs(state)?;
        p.expect(Token::Greater)?;
    }
    p.op_attrs(state)?;
    let mut sizes = [0; 2];
    for (keyword, size) in ["ins", "outs"].into_iter().zip(&mut sizes) {
        if p.eat_keyword(keyword) {
            let before = state.operands.len();
            p.expect(Token::LeftParen)?;
            p.typed_operands(&mut state.operands)?;
            p.expect(Token::RightParen)?;
            *size = state.operands.len() - before;
        }
    }
    Ok(sizes)
}

fn print_operands(p: &mut Printer, op: OpRef) {
    let (inputs, outputs) = split_operands(op);
    for (keyword, operands) in [(" ins(", inputs), (" outs(", outputs)] {
        if !operands.is_empty() {
            p.str(keyword)
                .values(operands)
                .str(" : ")
                .types_of(operands)
                .str(")");
        }
    }
}

fn parse_results(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat(Token::Arrow) {
        state.results.extend(p.result_types()?);
    }
    Ok(())
}

fn print_results(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 {
        p.str(" -> ").result_types(op.result_types());
    }
}

pub fn parse_generic(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let Some(entries) = p.attr()?.as_dictionary() else {
        return Err(p.op_error(loc, "invalid kind of attribute specified"));
    };
    for &(name, value) in entries {
        state.set_attr(name, value);
    }

    // The custom form spells iterators as strings.
    let Some(names) = state.remove_attr("iterator_types").and_then(Attr::as_array) else {
        return Err(p.op_error(loc, "expected \"iterator_types\" array attribute"));
    };
    let mut iterators = Vec::new();
    for &name in names {
        let iterator = match name.as_str() {
            Some("parallel") => IteratorType::Parallel.attr(),
            Some("reduction") => IteratorType::Reduction.attr(),
            Some(other) => {
                return Err(p.op_error(p.loc(), format_args!("unexpected iterator_type ({other})")));
            }
            None => name,
        };
        iterators.push(iterator);
    }
    state.set_attr("iterator_types", Attr::array(&iterators));

    let sizes = parse_operands(p, state)?;
    state.set_segments(sizes);
    if p.eat_keyword("attrs") {
        p.expect(Token::Equal)?;
        p.op_attrs(state)?;
    }
    p.region(state, &[])?;
    parse_results(p, state)
}

pub fn print_generic(p: &mut Printer, op: OpRef) {
    const OWN: [&str; 4] = ["doc", "indexing_maps", "iterator_types", "library_call"];
    let spelled = |name| {
        let value = op.attr(name)?;
        if name != "iterator_types" {
            return Some((name, value));
        }
        let iterators = value
            .as_array()?
            .iter()
            .filter_map(|&iterator| IteratorType::from_attr(iterator));
        Some((
            name,
            Attr::array(&Vec::from_iter(
                iterators.map(|iterator| Attr::string(iterator.name())),
            )),
        ))
    };
    p.attr_dict(&Vec::from_iter(OWN.into_iter().filter_map(spelled)));
    print_operands(p, op);
    if !op.discardable_attrs().is_empty() {
        p.str(" attrs = ").op_attrs(op, &OWN);
    }
    p.str(" ").region(op.region(0), RegionStyle::FULL);
    print_results(p, op);
}

/// The maps of a named op that states none.
fn default_maps(kind: OpKind, types: &[Type], attr: impl Fn(&str) -> Option<Attr>) -> Option<Attr> {
    match row(kind)?.loops {
        Loops::Einsum(formula) => {
            let factors = |name| {
                let accepts = kind.props[kind.find_prop(name)?].constraint;
                attr(name).filter(|&list| accepts.accepts(list))
            };
            Some(maps_attr(einsum_maps(
                formula,
                factors("strides"),
                factors("dilations"),
            )))
        }
        _ if kind == Elementwise => {
            let output = pointwise_maps(types).pop()?;
            Some(maps_attr(vec![output; types.len()]))
        }
        _ => None,
    }
}

pub fn parse_named(p: &mut Parser, state: &mut OpState) -> Result {
    let kind = state.kind;
    let takes_maps = kind.find_prop("indexing_maps").is_some();
    let mut body = row(kind).map_or(Body::Written, |row| row.body);
    if let Some(function) = state.attr("kind").and_then(Function::from_attr) {
        // The main branch spells it otherwise, and its reader has set it.
        body = Body::Apply(function);
    } else if kind == Elementwise {
        p.expect_keyword("kind")?;
        p.expect(Token::Equal)?;
        let loc = p.loc();
        let function = Function::from_attr(p.attr()?);
        let function =
            function.ok_or_else(|| p.op_error(loc, "expected ElementwiseKind attribute"))?;
        state.set_attr("kind", function.attr());
        body = Body::Apply(function);
    }
    if takes_maps && p.eat_keyword("indexing_maps") {
        p.expect(Token::Equal)?;
        let loc = p.loc();
        let maps = p.attr()?;
        if !maps
            .as_array()
            .is_some_and(|maps| maps.iter().all(|map| map.is::<AffineMap>()))
        {
            return Err(p.op_error(loc, "element of indexing_maps array is not an affine_map"));
        }
        state.set_attr("indexing_maps", maps);
    } else if kind == Contract {
        return Err(p.op_error(p.loc(), "expected 'indexing_maps' attribute"));
    }
    let sizes = parse_operands(p, state)?;
    state.set_segments(sizes);
    p.op_attrs(state)?;
    parse_results(p, state)?;

    let name = if takes_maps {
        "indexing_maps"
    } else {
        MEMOIZED_MAPS
    };
    let types = Vec::from_iter(p.ir.types(&state.operands));
    if state.attr(name).is_none()
        && let Some(maps) = default_maps(kind, &types, |name| state.attr(name))
    {
        state.set_attr(name, maps);
    }
    let given = state.operands.len();
    if let Some(needed) = body.operand_count()
        && needed != given
    {
        let message = format_args!(
            "[parseNamedStructuredOpRegion] ods-gen generated region expects {needed} args, got {given}"
        );
        return Err(p.op_error(p.loc(), message));
    }
    let is_unsigned = state.attr("cast") == Some(TypeFn::Unsigned.attr());
    build_region(p, state, |ir, elements| {
        Scalars { ir, is_unsigned }.build(body, elements)
    })
}

/// Gives the op a region that yields what `build` makes of an element of each operand.
fn build_region(
    p: &mut Parser,
    state: &mut OpState,
    build: impl FnOnce(&mut spv_ir::Ir, &[Value]) -> std::result::Result<Value, String>,
) -> Result {
    let region = p.empty_region(state);
    p.ir.set_current_loc(state.loc);
    let block =
        p.ir.add_block(region, &element_types(p.ir, &state.operands));
    let elements = p.ir.args(block).to_vec();
    if elements.is_empty() {
        return Ok(());
    }
    p.ir.at(Position::End(block), |ir| {
        let value = build(ir, &elements).map_err(|message| Error::new(state.loc, message))?;
        ir.create_op(Yield, &[value], &[], &[]);
        Ok(())
    })
}

pub fn print_named(p: &mut Printer, op: OpRef) {
    if op.is(Elementwise) {
        p.str(" kind=").attr(op.required("kind"));
    }
    if let Some(maps) = op.attr("indexing_maps")
        && Some(maps) != default_maps(op.kind(), &Vec::from_iter(op.operand_types()), |_| None)
    {
        p.str(" indexing_maps = ").attr(maps);
    }
    p.op_attrs(op, &["kind", "indexing_maps", MEMOIZED_MAPS]);
    print_operands(p, op);
    print_results(p, op);
}

/// The operands of the one op of a short form such as `{ arith.addf }`. A reduction passes its sum first.
fn short_operands(kind: OpKind, elements: &[Value]) -> Vec<Value> {
    let (output, inputs) = elements.split_last().unzip();
    let sum = if kind == Reduce { output } else { None };
    sum.into_iter()
        .chain(inputs.unwrap_or_default())
        .copied()
        .collect()
}

/// The op that a short form can name instead of this body.
fn short_form<'a>(op: OpRef<'a>, body: Block) -> Option<OpRef<'a>> {
    let only = op.ir.first_op(body)?;
    let last = only.next()?;
    let elements = op.ir.args(body);
    let is_short = last.is(Yield)
        && only.regions().is_empty()
        && only.results().len() == 1
        && last.operands() == [only.result(0)]
        && !only.operands().is_empty()
        && only.operands() == short_operands(op.kind(), elements);
    is_short.then_some(only)
}

/// Reads `linalg.map`, `linalg.reduce`, `linalg.transpose` or `linalg.broadcast`.
pub fn parse_primitive(p: &mut Parser, state: &mut OpState) -> Result {
    let kind = state.kind;
    let has_body = kind == Map || kind == Reduce;
    let mut short = None;
    if has_body && p.eat(Token::LeftBrace) {
        if !p.at(Token::Identifier) {
            return Err(p.error("expected bare identifier or keyword"));
        }
        let name = p.custom_name()?;
        let mut attrs = Vec::<NamedAttr>::new();
        if p.at(Token::LeftBrace) {
            p.attr_dict(&mut attrs)?;
        }
        p.expect(Token::RightBrace)?;
        short = Some((name, attrs));
    }
    let [inputs, outputs] = parse_operands(p, state)?;
    if kind == Reduce && inputs != outputs {
        return Err(p.op_error(
            state.loc,
            format_args!("expected equal number of inputs and outputs, got {inputs} and {outputs}"),
        ));
    }
    state.results.extend(
        p.ir.types(&state.operands[inputs..])
            .filter(|ty| ty.is_tensor()),
    );
    if let [list] = kind.def().props {
        p.expect_keyword(list.name)?;
        p.expect(Token::Equal)?;
        let numbers = p.list(Token::LeftSquare, |p| p.integer::<i64>())?;
        state.set_attr(list.name, Attr::dense_array(Type::I64, numbers));
    }
    p.op_attrs(state)?;
    match short {
        Some((name, attrs)) => build_region(p, state, |ir, elements| {
            let ty = ir.ty(elements[elements.len() - 1]);
            Ok(ir.create_with(name, &short_operands(kind, elements), ty, &attrs))
        }),
        None if has_body => {
            let arguments = p.list(Token::LeftParen, |p| p.argument(true))?;
            p.region(state, &arguments).map(drop)
        }
        None => build_region(p, state, |_, elements| Ok(elements[0])),
    }
}

pub fn print_primitive(p: &mut Printer, op: OpRef) {
    let body = if op.is(Map) || op.is(Reduce) {
        op.entry(0)
    } else {
        None
    };
    let short = body.and_then(|body| short_form(op, body));
    if let Some(only) = short {
        p.str(" { ")
            .str(only.kind().name())
            .op_attrs(only, &[])
            .str(" }");
    }
    print_operands(p, op);
    if let [list] = op.kind().def().props {
        p.str(" ")
            .str(list.name)
            .str(" = [")
            .list(op.required(list.name).ints(), Printer::int)
            .str("] ");
    }
    p.op_attrs(op, &["dimensions", "permutation"]);
    if let Some(body) = body
        && short.is_none()
    {
        p.indented(|p| {
            p.newline()
                .str("(")
                .list(op.ir.args(body), |p, &argument| p.argument(argument, &[]))
                .str(") ");
            p.region(op.region(0), RegionStyle::BODY);
        });
    }
}
