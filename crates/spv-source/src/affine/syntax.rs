//! The custom forms of affine ops.

use spv_ir::{
    AffineExpr, AffineMap, Attr, AttrConstraint, IntegerSet, OpRef, Result, Type, Values,
};
use spv_syntax::{Argument, OpState, Parser, Printer, RegionStyle, Token};

use super::{
    AccessOp, Application, ForOp, MAP_ATTR, MEMREF, Prefetch, SET_ATTR, Store, VECTOR, VectorLoad,
    VectorStore, Yield,
};
use crate::memref::syntax::{parse_prefetch_hints, print_prefetch_hints};
use crate::shared::parse_optional_results;

/// Reads `(dims)[symbols]` into `values`, and returns the number of dimensions.
fn parse_map_operands(p: &mut Parser, values: &mut Values) -> Result<usize> {
    let dims = p.operands_in(Token::LeftParen)?;
    let symbols = if p.at(Token::LeftSquare) {
        p.operands_in(Token::LeftSquare)?
    } else {
        Default::default()
    };
    p.resolve_all(&dims, Type::INDEX, values)?;
    p.resolve_all(&symbols, Type::INDEX, values)?;
    Ok(dims.len())
}

/// Prints `#map(dims)[symbols]`.
fn print_application(p: &mut Printer, attr: Attr, applied: &Application) {
    p.attr(attr).str("(").values(applied.dims()).str(")");
    if !applied.symbols().is_empty() {
        p.str("[").values(applied.symbols()).str("]");
    }
}

/// Reads `#map(dims)[symbols]` as attribute `name` and all operands. Returns it, and the number of dimensions.
fn parse_application(
    p: &mut Parser,
    state: &mut OpState,
    name: &'static str,
    kind: &AttrConstraint,
) -> Result<(Attr, usize)> {
    let attr = p.attr_of_kind(kind)?;
    state.set_attr(name, attr);
    Ok((attr, parse_map_operands(p, &mut state.operands)?))
}

fn require(p: &Parser, state: &OpState, condition: bool, message: &str) -> Result {
    if condition {
        Ok(())
    } else {
        Err(p.op_error(state.loc, message))
    }
}

pub(super) fn parse_apply(p: &mut Parser, state: &mut OpState) -> Result {
    let (attr, dims) = parse_application(p, state, "map", &MAP_ATTR)?;
    p.op_attrs(state)?;
    let map = attr
        .get::<AffineMap>()
        .filter(|map| map.dims == dims && map.inputs() == state.operands.len());
    let map = map.ok_or_else(|| p.op_error(state.loc, "dimension or symbol index mismatch"))?;
    state.results.resize(map.results.len(), Type::INDEX);
    Ok(())
}

pub(super) fn parse_extremum(p: &mut Parser, state: &mut OpState) -> Result {
    parse_application(p, state, "map", &MAP_ATTR)?;
    state.results.push(Type::INDEX);
    p.op_attrs(state)
}

pub(super) fn print_computation(p: &mut Printer, op: OpRef) {
    print_application(p.str(" "), op.required("map"), &Application::of(op));
    p.op_attrs(op, &["map"]);
}

/// `%value, %memref[%i + 1] {attrs} : memref, vector`. Only stores have the value, and only vector ops the last type.
pub(super) fn parse_access(p: &mut Parser, state: &mut OpState) -> Result {
    let mut stored = None;
    if state.kind == Store || state.kind == VectorStore {
        stored = Some(p.operand()?);
        p.expect(Token::Comma)?;
    }
    let memref = p.operand()?;
    let (map, indices) = p.affine_map_of_values()?;
    state.set_attr("map", map.attr());
    if state.kind == Prefetch {
        parse_prefetch_hints(p, state)?;
    }
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let memref_type = p.constrained_type(&MEMREF.constraint)?;
    let mut accessed = memref_type.element_or_self();
    if state.kind == VectorLoad || state.kind == VectorStore {
        p.expect(Token::Comma)?;
        accessed = p.constrained_type(&VECTOR)?;
    }
    match stored {
        Some(stored) => state.operands.push(p.resolve(stored, accessed)?),
        None if state.kind == Prefetch => {}
        None => state.results.push(accessed),
    }
    state.operands.push(p.resolve(memref, memref_type)?);
    p.resolve_all(&indices, Type::INDEX, &mut state.operands)
}

pub(super) fn print_access(p: &mut Printer, op: OpRef) {
    let applied = Application::of(op);
    let memref = AccessOp::new(op).memref();
    p.str(" ")
        .values(&op.operands()[..op.operand_range("indices").start])
        .str("[");
    p.list(&applied.map.results, |p, &index| {
        p.affine_expr_of_values(index, applied.dims(), applied.symbols())
    });
    p.str("]");
    if op.is(Prefetch) {
        return print_prefetch_hints(p, op);
    }
    p.op_attrs(op, &["map"]).str(" : ").ty(op.ir.ty(memref));
    if op.is(VectorLoad) || op.is(VectorStore) {
        p.str(", ").ty(op
            .result_types()
            .next()
            .unwrap_or_else(|| op.operand_type(0)));
    }
}

/// The map of a bound that is just a value.
fn symbol_identity() -> AffineMap {
    AffineMap {
        dims: 0,
        symbols: 1,
        results: vec![AffineExpr::symbol(0)],
    }
}

/// Reads a value, a number or an applied map, which needs `keyword` before it if it has several results.
fn parse_bound(p: &mut Parser, state: &mut OpState, side: &str, keyword: &str) -> Result<Attr> {
    let has_keyword = p.eat_keyword(keyword);
    let values = p.operands()?;
    require(
        p,
        state,
        values.len() <= 1,
        "expected only one loop bound operand",
    )?;
    if let Some(&value) = values.first() {
        state.operands.push(p.resolve(value, Type::INDEX)?);
        return Ok(symbol_identity().attr());
    }
    let loc = p.loc();
    let attr = p.attr_of_type(Type::INDEX)?;
    if let Some(value) = attr.as_i64() {
        return Ok(AffineMap::constant(value).attr());
    }
    let map = attr.get::<AffineMap>().ok_or_else(|| {
        p.op_error(
            state.loc,
            "expected valid affine map representation for loop bounds",
        )
    })?;
    let before = state.operands.len();
    let dims = parse_map_operands(p, &mut state.operands)?;
    require(
        p,
        state,
        dims == map.dims,
        "dim operand count and affine map dim count must match",
    )?;
    require(
        p,
        state,
        state.operands.len() - before == map.inputs(),
        "symbol operand count and affine map symbol count must match",
    )?;
    if map.results.len() > 1 && !has_keyword {
        return Err(p.op_error(
            loc,
            format_args!(
                "{side} loop bound affine map with multiple results requires '{keyword}' prefix"
            ),
        ));
    }
    Ok(attr)
}

fn print_bound(p: &mut Printer, bound: Application, keyword: &str) {
    match bound.map.results[..] {
        [only]
            if bound.map.inputs() == 0
                && let Some(value) = only.as_constant() =>
        {
            _ = p.int(value)
        }
        [_] if bound.map == symbol_identity() => _ = p.value(bound.operands[0]),
        [_] => print_application(p, bound.map.clone().attr(), &bound),
        _ => print_application(p.str(keyword), bound.map.clone().attr(), &bound),
    }
}

pub(super) fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    let mut args = vec![p.untyped_argument(Type::INDEX)?];
    p.expect(Token::Equal)?;
    let lower = parse_bound(p, state, "lower", "max")?;
    let lower_count = state.operands.len();
    if !p.eat_keyword("to") {
        return Err(p.op_error(p.loc(), "expected 'to' between bounds"));
    }
    let upper = parse_bound(p, state, "upper", "min")?;
    let bound_count = state.operands.len();
    let mut step = Attr::index(1);
    if p.eat_keyword("step") {
        let loc = p.loc();
        step = p.attr_of_kind(&spv_ir::constraint::INDEX_ATTR)?;
        if step.as_i64() < Some(0) {
            return Err(p.op_error(
                loc,
                "expected step to be representable as a positive signed integer",
            ));
        }
    }
    if p.eat_keyword("iter_args") {
        let carried = p.list(Token::LeftParen, |p| {
            let arg = p.untyped_argument(Type::NONE)?;
            p.expect(Token::Equal)?;
            Ok((arg, p.operand()?))
        })?;
        p.expect(Token::Arrow)?;
        state.results.extend(p.result_types()?);
        require(
            p,
            state,
            carried.len() == state.results.len(),
            "mismatch between the number of loop-carried values and results",
        )?;
        for ((arg, init), &ty) in carried.into_iter().zip(&state.results) {
            args.push(Argument { ty, ..arg });
            state.operands.push(p.resolve(init, ty)?);
        }
    }
    state.set_attr("lowerBoundMap", lower);
    state.set_attr("upperBoundMap", upper);
    state.set_attr("step", step);
    state.set_segments([lower_count, bound_count - lower_count, args.len() - 1]);
    let body = p.region(state, &args)?;
    p.ensure_terminator(body, Yield, state.loc);
    p.op_attrs(state)
}

pub(super) fn print_for(p: &mut Printer, op: OpRef) {
    let Some((&counter, carried)) = op.entry(0).and_then(|body| op.ir.args(body).split_first())
    else {
        return;
    };
    let [lower, upper] = Application::bounds(op);
    print_bound(
        p.str(" ").value(counter).argument_loc(counter).str(" = "),
        lower,
        "max ",
    );
    print_bound(p.str(" to "), upper, "min ");
    if let Some(step) = Some(ForOp::new(op).step()).filter(|&step| step != 1) {
        p.str(" step ").int(step);
    }
    if !carried.is_empty() {
        p.str(" iter_args(").list(
            carried.iter().zip(ForOp::new(op).inits()),
            |p, (&arg, &init)| p.value(arg).str(" = ").value(init),
        );
        p.str(") -> (").types(op.result_types()).str(")");
    }
    p.str(" ").region(
        op.region(0),
        RegionStyle::BODY.with_terminator(!carried.is_empty()),
    );
    p.op_attrs(op, &["lowerBoundMap", "upperBoundMap", "step"]);
}

pub(super) fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    let (attr, dims) = parse_application(p, state, "condition", &SET_ATTR)?;
    if let Some(IntegerSet { sides, .. }) = attr.get() {
        require(
            p,
            state,
            dims == sides.dims,
            "dim operand count and integer set dim count must match",
        )?;
        require(
            p,
            state,
            state.operands.len() == sides.inputs(),
            "symbol operand count and integer set symbol count must match",
        )?;
    }
    parse_optional_results(p, state)?;
    let branch = |p: &mut Parser, state: &mut OpState| {
        p.region(state, &[])
            .map(|region| p.ensure_terminator(region, Yield, state.loc))
    };
    branch(p, state)?;
    if p.eat_keyword("else") {
        branch(p, state)?;
    } else {
        p.empty_region(state);
    }
    p.op_attrs(state)
}

pub(super) fn print_if(p: &mut Printer, op: OpRef) {
    print_application(p.str(" "), op.required("condition"), &Application::of(op));
    let has_results = op.results().len() > 0;
    if has_results {
        p.str(" -> ").result_types(op.result_types());
    }
    let style = RegionStyle::BODY.with_terminator(has_results);
    p.str(" ").region(op.region(0), style);
    if op.entry(1).is_some() {
        p.str(" else ").region(op.region(1), style);
    }
    p.op_attrs(op, &["condition"]);
}
