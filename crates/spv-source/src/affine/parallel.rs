//! `affine.parallel`: a nest of affine loops whose rounds run in any order, and whose results are reductions.

use spv_ir::constraint::*;
use spv_ir::{AffineExpr, AffineMap, Attr, Fold, OpRef, Result, Traits, Type, ensure, ops};
use spv_syntax::{Argument, OpState, Parser, Printer, RegionStyle, Syntax, Token};

use super::application::{Inputs, map_of};
use super::{Application, CONTROL, DIALECT, MAP_ATTR, ParallelOp, Yield, verify};
use crate::memref::{ATOMIC_KIND, AtomicKind};
use crate::scf;
use crate::shared::{parse_optional_results, print_results_in_parens};

/// For the lower and for the upper bounds: the map, how many of its results belong to each dimension, and the keyword
/// that joins several.
const SIDES: [(&str, &str, &str); 2] = [
    ("lowerBoundsMap", "lowerBoundsGroups", "max"),
    ("upperBoundsMap", "upperBoundsGroups", "min"),
];

const GROUPS: AttrConstraint =
    AttrConstraint::new("32-bit signless integer elements attribute", |attr| {
        attr.is_dense() && attr.ty().and_then(Type::element) == Some(Type::I32)
    });
const REDUCTIONS: AttrConstraint = ARRAY_ATTR.such_that("Reduction ops", |attr| {
    attr.as_array()
        .unwrap_or_default()
        .iter()
        .all(|&kind| AtomicKind::from_attr(kind).is_some())
});

ops! { "affine" in DIALECT;
    Parallel "parallel" = CONTROL
        .operands(&[variadic("mapOperands", INDEX)])
        .props(&[
            prop("reductions", REDUCTIONS), prop("lowerBoundsMap", MAP_ATTR), prop("lowerBoundsGroups", GROUPS),
            prop("upperBoundsMap", MAP_ATTR), prop("upperBoundsGroups", GROUPS), prop("steps", I64_ARRAY_ATTR),
        ])
        .regions(&["region"])
        .traits(Traits::ALLOCATION_SCOPE)
        .syntax(&Syntax::new(parse, print))
        .verify(verify_parallel)
        .fold(fold_bounds)
        .loop_like(crate::interfaces::flow::no_counters)
        .speculatable_if(|_| false);
}

/// The range of one counter of an `affine.parallel`.
pub struct ParallelDimension {
    /// The counter starts at the greatest result.
    pub lower: Application,
    /// The counter stays below the least result.
    pub upper: Application,
    /// What the counter grows by.
    pub step: i64,
}

/// The range of each counter of an `affine.parallel`.
pub fn parallel_dimensions(op: OpRef) -> Vec<ParallelDimension> {
    let [lower, upper] = [0, 1].map(|side| split(op, side));
    let bounds = lower.into_iter().zip(upper).zip(steps(op));
    bounds
        .map(|((lower, upper), step)| ParallelDimension { lower, upper, step })
        .collect()
}

/// How each result of an `affine.parallel` combines what the rounds yield.
pub fn parallel_reductions(op: OpRef) -> Vec<AtomicKind> {
    let kinds = ParallelOp::new(op).reductions();
    kinds
        .iter()
        .filter_map(|&kind| AtomicKind::from_attr(kind))
        .collect()
}

fn steps(op: OpRef) -> Vec<i64> {
    ParallelOp::new(op).steps().into_vec()
}

/// All lower bounds, and all upper bounds.
fn bounds(op: OpRef) -> [Application; 2] {
    let [lower, upper] = SIDES.map(|(map, ..)| map_of(op, map).clone());
    let (first, second) = op.operands().split_at(lower.inputs());
    [
        Application {
            map: lower,
            operands: first.into(),
        },
        Application {
            map: upper,
            operands: second.into(),
        },
    ]
}

/// The bound of each dimension on one side.
fn split(op: OpRef, side: usize) -> Vec<Application> {
    let Application { map, operands } = &bounds(op)[side];
    let mut results = map.results.iter().copied();
    let bound = |count: i64| Application {
        map: AffineMap {
            dims: map.dims,
            symbols: map.symbols,
            results: results.by_ref().take(count as usize).collect(),
        },
        operands: operands.clone(),
    };
    op.required(SIDES[side].1).ints().map(bound).collect()
}

fn parse_bounds(p: &mut Parser, state: &mut OpState, side: usize) -> Result {
    let (map_name, groups_name, keyword) = SIDES[side];
    let mut inputs = Inputs::default();
    let mut results = Vec::new();
    let counts = p.list(Token::LeftParen, |p| {
        let open = p.eat_keyword(keyword).then_some(Token::LeftParen);
        let (map, names) = p.affine_exprs_of_values(open)?;
        let mut replacements = Vec::<AffineExpr>::new();
        for (index, &name) in names.iter().enumerate() {
            replacements
                .push(inputs.find_or_push(p.resolve(name, Type::INDEX)?, index >= map.dims));
        }
        results.extend(map.replace(&replacements));
        Ok(map.results.len() as u64)
    })?;
    let Application { map, operands } = inputs.apply(results);
    state.operands.extend(operands);
    state.set_attr(map_name, map.attr());
    state.set_attr(
        groups_name,
        Attr::dense_from_bits(Type::tensor(&[counts.len() as i64], Type::I32), counts),
    );
    Ok(())
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let counters = p.list(Token::LeftParen, |p| {
        Ok(Argument::new(p.value_name()?, Type::INDEX))
    })?;
    p.expect(Token::Equal)?;
    parse_bounds(p, state, 0)?;
    p.expect_keyword("to")?;
    parse_bounds(p, state, 1)?;

    let mut steps = vec![Attr::i64(1); counters.len()];
    if p.eat_keyword("step") {
        let (map, _) = p.affine_exprs_of_values(Some(Token::LeftParen))?;
        let constants = map
            .results
            .iter()
            .map(|step| step.as_constant().map(Attr::i64));
        steps = constants
            .collect::<Option<_>>()
            .ok_or_else(|| p.op_error(state.loc, "steps must be constant integers"))?;
    }
    state.set_attr("steps", Attr::array(&steps));

    let mut reductions = Vec::new();
    if p.eat_keyword("reduce") {
        reductions = p.list(Token::LeftParen, |p| {
            let loc = p.loc();
            let name = p.attr_of_kind(&STRING_ATTR)?;
            let kind = name.as_str().and_then(ATOMIC_KIND.from_name);
            let kind = kind
                .ok_or_else(|| p.op_error(loc, format_args!("invalid reduction value: {name}")))?;
            Ok(ATOMIC_KIND.attr(kind))
        })?;
    }
    state.set_attr("reductions", Attr::array(&reductions));

    parse_optional_results(p, state)?;
    let region = p.region(state, &counters)?;
    p.ensure_terminator(region, Yield, state.loc);
    p.op_attrs(state)
}

fn print(p: &mut Printer, op: OpRef) {
    p.str(" (").values(op.ir.args(scf::body(op, 0)));
    for (side, before) in [") = (", ") to ("].into_iter().enumerate() {
        p.str(before).list(split(op, side), |p, bound| {
            let is_joined = bound.map.results.len() != 1;
            if is_joined {
                p.str(SIDES[side].2).str("(");
            }
            p.list(&bound.map.results, |p, &result| {
                p.affine_expr_of_values(result, bound.dims(), bound.symbols())
            });
            p.str(if is_joined { ")" } else { "" })
        });
    }
    p.str(")");
    if steps(op).iter().any(|&step| step != 1) {
        p.str(" step (")
            .list(steps(op), |p, step| p.int(step))
            .str(")");
    }
    let has_results = op.results().len() > 0;
    if has_results {
        p.str(" reduce (")
            .list(parallel_reductions(op), |p, kind| {
                p.str("\"").str(kind.name()).str("\"")
            })
            .str(")");
    }
    print_results_in_parens(p, op);
    p.str(" ")
        .region(op.region(0), RegionStyle::BODY.with_terminator(has_results));
    p.op_attrs(
        op,
        &[
            "reductions",
            "steps",
            SIDES[0].0,
            SIDES[0].1,
            SIDES[1].0,
            SIDES[1].1,
        ],
    );
}

fn verify_parallel(op: OpRef) -> Result {
    scf::verify::single_blocks(op)?;
    let counters = op.ir.args(scf::body(op, 0));
    let rank = counters.len();
    let [lower, upper] = SIDES.map(|(_, groups, _)| op.required(groups).ints().len());
    let steps = steps(op);
    ensure!(
        op,
        [lower, upper, steps.len()] == [rank; 3],
        "the number of region arguments ({rank}) and the number of map groups for lower ({lower}) and upper bound \
         ({upper}), and the number of steps ({}) must all match",
        steps.len()
    );
    ensure!(
        op,
        op.ir.types(counters).all(|ty| ty == Type::INDEX),
        "expected induction variables of index type"
    );
    ensure!(
        op,
        steps.iter().all(|&step| step > 0),
        "expected steps to be positive"
    );
    let mut inputs = 0;
    for ((map, groups, _), name) in SIDES.into_iter().zip(["lower", "upper"]) {
        let mut counts = op.required(groups).ints();
        let map = map_of(op, map);
        let total: i64 = counts.clone().sum();
        ensure!(
            op,
            counts.all(|count| count > 0),
            "expected {name} bound map to have at least one result"
        );
        ensure!(
            op,
            total == map.results.len() as i64,
            "expected {name} bounds map to have {total} results"
        );
        inputs += map.inputs();
    }
    ensure!(
        op,
        inputs == op.operands().len(),
        "expected as many operands as the maps of the bounds have inputs"
    );

    let reductions = parallel_reductions(op);
    ensure!(
        op,
        reductions.len() == op.results().len(),
        "a reduction must be specified for each output"
    );
    for (kind, ty) in reductions.into_iter().zip(op.result_types()) {
        let fits = kind == AtomicKind::Assign
            || if kind.is_for_floats() {
                ty.is_float()
            } else {
                ty.is_int()
            };
        ensure!(op, fits, "result type cannot match reduction attribute");
    }
    bounds(op)
        .iter()
        .try_for_each(|bound| verify::check_inputs(op, bound))
}

fn fold_bounds(op: OpRef) -> Option<Fold> {
    let old = bounds(op);
    let new = old.each_ref().map(|bound| bound.canonical(op));
    if new == old {
        return None;
    }
    let op = op.id;
    Some(Fold::in_place(move |ir| {
        ir.set_operands(op, &[&new[0].operands[..], &new[1].operands].concat());
        for (bound, (name, ..)) in new.into_iter().zip(SIDES) {
            ir.set_attr(op, name, bound.map.attr());
        }
    }))
}
