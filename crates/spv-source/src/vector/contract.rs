//! The ops that combine elements along dimensions: contractions, reductions of several dimensions, outer products
//! and scans.

use spv_ir::constraint::*;
use spv_ir::{
    AffineMap, Attr, Ir, OP, Op, OpRef, Result, Sign, Traits, Type, Value, ensure, enums, ops,
};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::ops::{KIND, RANKED, VECTOR};
use super::syntax::parse_numbers;
use super::verify::{check_kind, is_scalable_at, same_element, vector_type};
use super::{
    CombiningKind, ContractOp, DIALECT, MaskOp, MultiReductionOp, Numbers, ScanOp, ShapeCast,
    delinearize, extract, mask, shape,
};
use crate::arith::{self, FastMath};
use crate::family::Family;

enums! {
    /// What a dimension of a contraction does.
    pub IteratorType, ITERATOR_TYPE = "vector" "iterator_type" Angled, "::mlir::vector::IteratorType" "Vector_IteratorTypeAttr" {
        Parallel "parallel", Reduction "reduction",
    }
}

const DEFAULT_KIND: Prop = prop("kind", KIND).with_default(|| CombiningKind::Add.attr());
const ITERATORS: AttrConstraint =
    ARRAY_ATTR.such_that("Iterator type should be an enum.", |attr| {
        let items = attr.as_array().unwrap_or_default();
        items
            .iter()
            .all(|&item| IteratorType::from_attr(item).is_some())
    });
const MAPS: AttrConstraint = ARRAY_ATTR.such_that("array of affine maps", |attr| {
    let items = attr.as_array().unwrap_or_default();
    items.iter().all(|item| item.is::<AffineMap>())
});

ops! { "vector" in DIALECT;
    Contract "contract" = OP
        .operands(&[one("lhs", RANKED), one("rhs", RANKED), one("acc", ANY)])
        .results(&[one("result", ANY)])
        .props(&[prop("indexing_maps", MAPS), prop("iterator_types", ITERATORS), DEFAULT_KIND])
        .pure()
        .syntax(&Syntax::new(parse_contract, print_contract))
        .verify_signature(verify_contract);
    MultiReduction "multi_reduction" = OP
        .operands(&[one("source", RANKED), one("acc", ANY)])
        .results(&[one("dest", ANY)])
        .props(&[prop("kind", KIND), prop("reduction_dims", DENSE_I64_ARRAY_ATTR)])
        .pure()
        .match_types(&["dest", "acc"])
        .syntax(&Syntax::new(parse_multi_reduction, print_multi_reduction))
        .verify_signature(verify_multi_reduction)
        .canonicalize(&[reduce_unit_dimensions]);
    /// With a scalar on the right, it scales the vector on the left.
    OuterProduct "outerproduct" = OP
        .operands(&[one("lhs", RANKED), one("rhs", ANY), optional("acc", RANKED)])
        .results(&[one("result", RANKED)])
        .props(&[DEFAULT_KIND])
        .pure()
        .syntax(&Syntax::new(parse_outer_product, print_outer_product))
        .verify_signature(verify_outer_product);
    Scan "scan" = OP
        .operands(&[one("source", RANKED), one("initial_value", VECTOR)])
        .results(&[one("dest", RANKED), one("accumulated_value", VECTOR)])
        .props(&[prop("kind", KIND), prop("reduction_dim", I64_ATTR), prop("inclusive", BOOL_ATTR)])
        .pure()
        .traits(Traits::NAMED_RESULTS)
        .match_types(&["source", "dest"])
        .match_types(&["initial_value", "accumulated_value"])
        .format(" {kind}, {source}, {initial_value}{attrs} : {type source}, {type initial_value}")
        .verify_signature(verify_scan);
}

/// The space that a `vector.contract` runs over.
pub struct Contraction {
    /// The size of each dimension of the space.
    pub sizes: Numbers,
    /// For each dimension of the left operand, the right one and the accumulator, the dimension of the space.
    pub dimensions: [Vec<usize>; 3],
}

impl Contraction {
    /// The space of a verified op.
    pub fn of(op: OpRef) -> Self {
        let dimensions = [0, 1, 2].map(|index| {
            let results = indexing_maps(op)
                .nth(index)
                .into_iter()
                .flat_map(|map| &map.results);
            Vec::from_iter(results.filter_map(|result| result.as_dim()))
        });
        let mut sizes = Numbers::from_elem(0, iterators(op).len());
        for operand in [1, 0] {
            for (&dimension, &size) in dimensions[operand]
                .iter()
                .zip(shape(op.operand_type(operand)))
            {
                sizes[dimension] = size;
            }
        }
        Self { sizes, dimensions }
    }
}

fn indexing_maps(op: OpRef) -> impl Iterator<Item = &'static AffineMap> + use<> {
    let maps = ContractOp::new(op).indexing_maps();
    maps.iter().filter_map(|map| map.get())
}

fn iterators(op: OpRef) -> Vec<IteratorType> {
    let items = ContractOp::new(op).iterator_types();
    items
        .iter()
        .filter_map(|&item| IteratorType::from_attr(item))
        .collect()
}

/// For each dimension of the source of a `vector.multi_reduction`, whether it is reduced.
pub fn reduced_dimensions(op: OpRef) -> Vec<bool> {
    let mut reduced = vec![false; shape(op.source_type()).len()];
    for dimension in MultiReductionOp::new(op).reduction_dims() {
        reduced[dimension as usize] = true;
    }
    reduced
}

const CONTRACT_PROPS: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];

fn parse_contract(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let Some(entries) = p.attr()?.as_dictionary() else {
        return Err(p.op_error(loc, "invalid kind of attribute specified"));
    };
    let operands = p.operand_array::<3>()?;
    for &(name, value) in entries {
        state.set_attr(name, value);
    }
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let mut types = p.types()?;
    p.expect_keyword("into")?;
    let result = p.ty()?;
    types.push(result);
    state.results.push(result);
    p.resolve_each(&operands, &types, loc, &mut state.operands)?;

    // The custom form spells the iterators as strings.
    let Some(names) = state.remove_attr("iterator_types").and_then(Attr::as_array) else {
        return Err(p.op_error(loc, "expected \"iterator_types\" array attribute"));
    };
    let mut iterators = Vec::new();
    for &name in names {
        let Some(value) = name.as_str().and_then(ITERATOR_TYPE.from_name) else {
            return Err(p.op_error(loc, format_args!("unexpected iterator_type ({name})")));
        };
        iterators.push(ITERATOR_TYPE.attr(value));
    }
    state.set_attr("iterator_types", Attr::array(&iterators));
    if state
        .attr("kind")
        .is_some_and(|kind| CombiningKind::from_attr(kind).is_none())
    {
        let message = "expected 'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')";
        return Err(p.op_error(loc, message));
    }
    Ok(())
}

fn print_contract(p: &mut Printer, op: OpRef) {
    let names = Vec::from_iter(iterators(op).iter().map(|it| Attr::string(it.name())));
    p.attr_dict(&[
        ("indexing_maps", op.required("indexing_maps")),
        ("iterator_types", Attr::array(&names)),
        ("kind", op.required("kind")),
    ]);
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &CONTRACT_PROPS);
    p.str(" : ")
        .types_of(&op.operands()[..2])
        .str(" into ")
        .ty(op.result_type(0));
}

fn verify_contract(op: OpRef) -> Result {
    let types = [0, 1, 2].map(|index| op.operand_type(index));
    let [lhs, rhs, acc] = types;
    let result = op.result_type(0);
    ensure!(
        op,
        lhs.element() == rhs.element(),
        "failed to verify that lhs and rhs have same element type"
    );
    same_element(op, 2, "third operand acc")?;
    let is_signless = lhs
        .element_or_self()
        .sign()
        .is_none_or(|sign| sign == Sign::Signless);
    ensure!(op, is_signless, "only supports signless integer types");

    // Each map picks distinct dimensions, one for each of its operand's.
    let iterators = iterators(op);
    let rank = iterators.len();
    ensure!(
        op,
        indexing_maps(op).count() == 3,
        "expected an indexing map for each vector operand"
    );
    for (index, (map, ty)) in indexing_maps(op).zip(types).enumerate() {
        let outputs = shape(ty).len();
        ensure!(
            op,
            map.symbols == 0,
            "expected indexing map {index} to have no symbols"
        );
        ensure!(
            op,
            map.dims == rank,
            "expected indexing map {index} to have {rank} number of inputs"
        );
        ensure!(
            op,
            map.results.len() == outputs,
            "expected indexing map {index} to have {outputs} number of outputs"
        );
        let mut seen = vec![false; rank];
        let mut picked = map.results.iter().map(|result| result.as_dim());
        ensure!(
            op,
            picked.all(
                |dimension| dimension.is_some_and(|at| !std::mem::replace(&mut seen[at], true))
            ),
            "expected indexing map {index} to be a projected permutation of its inputs"
        );
    }

    // The operands agree on the sizes of the dimensions that they share.
    let Contraction {
        sizes,
        dimensions: [left, right, kept],
    } = Contraction::of(op);
    let shared = |kind| {
        let pairs = right.iter().copied().zip(shape(rhs).iter().copied());
        Vec::from_iter(
            pairs
                .filter(|(dimension, _)| iterators[*dimension] == kind && left.contains(dimension)),
        )
    };
    let agree = |pairs: &[(usize, i64)]| {
        pairs
            .iter()
            .all(|&(dimension, size)| sizes[dimension] == size)
    };
    let contracted = shared(IteratorType::Reduction);
    ensure!(
        op,
        !contracted.is_empty(),
        "expected at least one contracting dimension pair"
    );
    ensure!(op, agree(&contracted), "invalid contracting dimension map");
    let batched = shared(IteratorType::Parallel);
    ensure!(op, agree(&batched), "invalid batch dimension map");

    if left.len() == contracted.len() && right.len() == contracted.len() {
        ensure!(
            op,
            !acc.is_vector() && !result.is_vector(),
            "invalid accumulator/result vector shape"
        );
    } else {
        ensure!(
            op,
            acc.is_vector() && result.is_vector(),
            "invalid accumulator/result vector shape"
        );
        ensure!(
            op,
            !sizes.contains(&0),
            "expected all dimensions to be either a LHS or a RHS dimension"
        );
        let sizes = Numbers::from_iter(kept.iter().map(|&dimension| sizes[dimension]));
        let expected = vector_type(&sizes, crate::shared::scalable_flags(result), result);
        ensure!(
            op,
            acc == expected && result == expected,
            "invalid accumulator/result vector shape, expected: '{expected}'"
        );
    }
    let is_supported = CombiningKind::of(op).combines(result.element_or_self());
    ensure!(op, is_supported, "unsupported contraction type");
    Ok(())
}

fn parse_multi_reduction(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("kind", p.stripped_enum(&super::COMBINING_KIND)?);
    p.expect(Token::Comma)?;
    let operands = p.operand_array::<2>()?;
    p.op_attrs(state)?;
    parse_numbers(p, state, "reduction_dims")?;
    p.expect(Token::Colon)?;
    let source = p.constrained_type(&VECTOR)?;
    p.expect_keyword("to")?;
    let result = p.ty()?;
    state.results.push(result);
    p.resolve_each(&operands, &[source, result], state.loc, &mut state.operands)
}

fn print_multi_reduction(p: &mut Printer, op: OpRef) {
    p.str(" <")
        .str(CombiningKind::of(op).name())
        .str(">, ")
        .values(op.operands());
    p.op_attrs(op, &["kind", "reduction_dims"]);
    p.str(" [").list(
        MultiReductionOp::new(op).reduction_dims(),
        |p, dimension| p.int(dimension),
    );
    p.str("] : ")
        .ty(op.source_type())
        .str(" to ")
        .ty(op.result_type(0));
}

/// `vector` without the dimensions that `is_dropped` picks. That may leave none.
fn without_dimensions(vector: Type, is_dropped: impl Fn(usize) -> bool) -> Type {
    let kept = (0..shape(vector).len()).filter(|&at| !is_dropped(at));
    let (sizes, scalable): (Numbers, Vec<_>) = kept
        .map(|at| (shape(vector)[at], is_scalable_at(vector, at)))
        .unzip();
    vector_type(&sizes, &scalable, vector)
}

fn verify_multi_reduction(op: OpRef) -> Result {
    let source = op.source_type();
    let dest = op.result_type(0);
    for dimension in MultiReductionOp::new(op).reduction_dims() {
        let exists = (0..shape(source).len() as i64).contains(&dimension);
        ensure!(
            op,
            exists,
            "reduction dimension {dimension} is out of range"
        );
    }
    let reduced = reduced_dimensions(op);
    let rest = without_dimensions(source, |at| reduced[at]);
    let expected = if shape(rest).is_empty() {
        rest.element_or_self()
    } else {
        rest
    };
    ensure!(
        op,
        dest == expected,
        "destination type '{dest}' is incompatible with source type '{source}'"
    );
    check_kind(op, source.element_or_self())
}

/// Along dimensions of size 1 there is nothing to reduce: the source only meets the accumulator.
fn reduce_unit_dimensions(ir: &mut Ir, op: Op) -> Option<()> {
    let reduction = ir.op(op);
    let source = reduction.source_type();
    let is_unit = |at: i64| shape(source)[at as usize] == 1 && !is_scalable_at(source, at as usize);
    if MultiReductionOp::new(reduction)
        .reduction_dims()
        .into_iter()
        .all(is_unit)
    {
        combine_with_accumulator(ir, op)
    } else {
        None
    }
}

/// Replaces a reduction that has one element for each of its result's.
pub(super) fn combine_with_accumulator(ir: &mut Ir, op: Op) -> Option<()> {
    let reduction = ir.op(op);
    let source = reduction.source();
    let accumulator = reduction.operands().get(1).copied();
    let ty = reduction.result_type(0);
    let kind = CombiningKind::of(reduction).arith_op(ty.element_or_self());
    let flags = if ty.is_float() {
        reduction.attr("fastmath").map(|flags| ("fastmath", flags))
    } else {
        None
    };
    let masking = mask::masking_op(reduction);
    let mask = masking.map(|masking| MaskOp::new(masking).mask());
    if mask.is_some() && accumulator.is_none() {
        return None;
    }
    let replaced = masking.map_or(op, |masking| masking.id);

    ir.build_at(replaced);
    let flatten = |ir: &mut Ir, value: Value| match ir.ty(value) {
        from if ty.is_vector() => {
            ir.create(ShapeCast, &[value], ty.with_element(from.element_or_self()))
        }
        from => extract(ir, value, &delinearize(0, shape(from))),
    };
    let mask = mask.map(|mask| flatten(ir, mask));
    let mut result = flatten(ir, source);
    if let Some(accumulator) = accumulator {
        let is_multi = ir.op(op).is(MultiReduction);
        let operands = if is_multi {
            [accumulator, result]
        } else {
            [result, accumulator]
        };
        result = ir.create_with(kind, &operands, ty, flags.as_slice());
        if let Some(mask) = mask {
            result = ir.create(arith::Select, &[mask, result, accumulator], ty);
        }
    }
    ir.replace_op(replaced, &[result]);
    Some(())
}

/// contract(a, b, 0) + c = contract(a, b, c). A sum of floats must allow that it is re-associated.
pub(crate) fn accumulate_in_contraction(ir: &mut Ir, op: Op) -> Option<()> {
    let sum = ir.op(op);
    let (contraction, addend) = [0, 1].into_iter().find_map(|side| {
        let contraction = ir.def_of_kind(sum.operand(side), Contract)?;
        let starts_at_zero = contraction.constant(2)?.splat_value()?.as_bits()? == 0;
        let is_sum = CombiningKind::of(contraction) == CombiningKind::Add;
        (starts_at_zero && is_sum).then(|| (contraction, sum.operand(1 - side)))
    })?;
    if sum.is(arith::AddF) && !FastMath::Reassoc.is_set(sum) {
        return None;
    }
    let operands = [contraction.lhs(), contraction.rhs(), addend];
    ir.replace_with_new(op, Contract, &operands, &contraction.attrs());
    Some(())
}

fn parse_outer_product(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.op_attrs(state)?;
    let lhs = p.colon_type()?;
    p.expect(Token::Comma)?;
    let rhs = p.ty()?;
    if operands.len() < 2 {
        return Err(p.op_error(state.loc, "expected at least 2 operands"));
    }
    if !lhs.is_vector() {
        return Err(p.op_error(state.loc, "expected vector type for operand #1"));
    }
    let leading = [lhs, rhs]
        .into_iter()
        .filter_map(|ty| Some((*shape(ty).first()?, is_scalable_at(ty, 0))));
    let (sizes, scalable): (Numbers, Vec<_>) = leading.unzip();
    let result = vector_type(&sizes, &scalable, lhs);
    state.results.push(result);
    p.resolve_each(
        &operands,
        &[lhs, rhs, result][..operands.len().min(3)],
        state.loc,
        &mut state.operands,
    )
}

fn print_outer_product(p: &mut Printer, op: OpRef) {
    p.str(" ").values(op.operands());
    // Without an accumulator the kind means nothing.
    if op.operands().len() == 3 {
        p.attr_dict(&op.attrs());
    } else {
        p.op_attrs(op, &["kind"]);
    }
    p.str(" : ").types_of(&op.operands()[..2]);
}

fn verify_outer_product(op: OpRef) -> Result {
    same_element(op, 0, "lhs operand")?;
    same_element(op, 1, "rhs operand")?;
    let [lhs, rhs, result] = [op.lhs_type(), op.rhs_type(), op.result_type(0)].map(shape);
    ensure!(op, lhs.len() == 1, "expected 1-d vector for operand #1");
    if op.rhs_type().is_vector() {
        ensure!(op, rhs.len() == 1, "expected 1-d vector for operand #2");
    }
    let rank = 1 + rhs.len();
    ensure!(op, result.len() == rank, "expected {rank}-d vector result");
    for (number, (operand, result)) in (1..).zip(lhs.iter().chain(rhs).zip(result)) {
        ensure!(
            op,
            operand == result,
            "expected #{number} operand dim to match result dim #{number}"
        );
    }
    let accumulates_alike = op
        .operand_types()
        .skip(2)
        .all(|acc| acc == op.result_type(0));
    ensure!(
        op,
        accumulates_alike,
        "expected operand #3 of same type as result type"
    );
    let is_supported = CombiningKind::of(op).combines(op.result_type(0).element_or_self());
    ensure!(op, is_supported, "unsupported outerproduct type");
    Ok(())
}

fn verify_scan(op: OpRef) -> Result {
    let source = op.source_type();
    let initial = op.ir.ty(ScanOp::new(op).initial_value());
    let rank = shape(source).len();
    let dimension = ScanOp::new(op).dimension() as usize;
    ensure!(
        op,
        dimension < rank,
        "reduction dimension {} has to be less than {rank}",
        dimension as i64
    );
    let given = shape(initial).len();
    ensure!(
        op,
        given == rank - 1,
        "initial value rank {given} has to be equal to {}",
        rank - 1
    );
    let fits = initial == without_dimensions(source, |at| at == dimension);
    ensure!(op, fits, "incompatible input/initial value shapes");
    let element = source.element_or_self();
    let kind = CombiningKind::of(op);
    ensure!(
        op,
        kind.combines(element),
        "unsupported reduction type '{element}' for kind '{}'",
        kind.name()
    );
    Ok(())
}
