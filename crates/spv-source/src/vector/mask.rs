//! Masks: the ops that make them, and `vector.mask`, which applies one to the op in its region.

use spv_ir::constraint::*;
use spv_ir::{
    Attr, DYNAMIC, Effects, Fold, Ir, OP, Op, OpRef, Position, Result, Traits, Type, Value, Values,
    ensure, ops,
};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::ops::{BOOL_VECTOR, MASK};
use super::syntax::parse_numbers;
use super::verify::is_scalable_at;
use super::{
    ConstantMaskOp, Contract, Contraction, DIALECT, ExtractStridedSlice, Gather, MaskOp,
    MultiReduction, Numbers, OuterProduct, Reduction, ShapeCast, TransferOp, TransferRead,
    TransferWrite, Transpose, TransposeOp, numbers, position, shape, transfer,
};
use crate::arith;
use crate::mixed::Mixed;
use crate::shared::RETURN;

ops! { "vector" in DIALECT;
    /// It is true in the box from the origin up to its operands.
    CreateMask "create_mask" = OP
        .operands(&[variadic("operands", INDEX)])
        .results(&[one("result", BOOL_VECTOR)])
        .pure()
        .format(" {operands}{attrs} : {type result}")
        .verify_signature(verify_create)
        .canonicalize(&[use_constant_bounds]);
    ConstantMask "constant_mask" = OP
        .results(&[one("result", BOOL_VECTOR)])
        .props(&[prop("mask_dim_sizes", DENSE_I64_ARRAY_ATTR)])
        .pure()
        .syntax(&Syntax::new(parse_constant, print_constant))
        .verify_signature(verify_constant)
        .fold(|op| Some(Fold::from(uniform_constant(op.result_type(0), uniform_mask(op.ir, op.result(0))?))));
    Mask "mask" = OP
        .operands(&[one("mask", MASK), optional("passthru", ANY)])
        .results(&[variadic("results", ANY)])
        .regions(&["maskRegion"])
        .implicit_terminator(Yield)
        .traits(Traits::NO_REGION_ARGUMENTS.with(Traits::SEALED))
        .effects(Effects::NESTED)
        .syntax(&Syntax::new(parse_mask, print_mask))
        .verify_regions(verify_mask)
        .canonicalize(&[drop_needless_mask, simplify_masked_op]);
    Yield "yield" = RETURN;
}

/// The op that a `vector.mask` applies to, unless its region only yields.
pub fn masked_op(mask: OpRef<'_>) -> Option<OpRef<'_>> {
    mask.children().next().filter(|first| !first.is(Yield))
}

/// The `vector.mask` that applies to `op`.
pub fn masking_op(op: OpRef<'_>) -> Option<OpRef<'_>> {
    op.parent().filter(|parent| parent.is(Mask))
}

fn uniform_constant(ty: Type, truth: bool) -> Attr {
    Attr::splat(ty, Attr::bool(truth))
}

/// The sizes of the mask `ty`, where one without dimensions counts as one element.
fn mask_shape(ty: Type) -> &'static [i64] {
    if shape(ty).is_empty() {
        &[1]
    } else {
        shape(ty)
    }
}

/// The bound of each dimension of a mask that is true in a box, where it is known.
pub(super) fn known_bounds(ir: &Ir, mask: Value) -> Option<Vec<Option<i64>>> {
    let def = ir.def(mask)?;
    if def.is(ConstantMask) {
        return Some(
            ConstantMaskOp::new(def)
                .bounds()
                .into_iter()
                .map(Some)
                .collect(),
        );
    }
    def.is(CreateMask).then(|| {
        def.operands()
            .iter()
            .map(|&bound| ir.constant_int(bound))
            .collect()
    })
}

/// The value that all elements of `mask` are known to have.
pub fn uniform_mask(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(constant) = ir.constant(mask) {
        return constant.splat_value()?.as_bool();
    }
    let bounds = known_bounds(ir, mask)?;
    if bounds.iter().flatten().any(|&bound| bound <= 0) {
        return Some(false);
    }
    let ty = ir.ty(mask);
    let covers = bounds
        .iter()
        .zip(mask_shape(ty))
        .all(|(&bound, &size)| bound >= Some(size));
    let is_counted = !ty.is_scalable() || ir.def_of_kind(mask, ConstantMask).is_some();
    (covers && is_counted).then_some(true)
}

/// Replaces `op` by the mask that is true up to `bounds`, which may lie outside it.
pub(super) fn replace_with_constant_mask(
    ir: &mut Ir,
    op: Op,
    bounds: impl IntoIterator<Item = i64>,
) {
    let sizes = mask_shape(ir.op(op).result_type(0));
    let mut bounds = Numbers::from_iter(
        bounds
            .into_iter()
            .zip(sizes)
            .map(|(bound, &size)| bound.clamp(0, size)),
    );
    if bounds.contains(&0) {
        bounds.fill(0);
    }
    ir.replace_with_new(
        op,
        ConstantMask,
        &[],
        &[("mask_dim_sizes", Attr::dense_array(Type::I64, bounds))],
    );
}

fn use_constant_bounds(ir: &mut Ir, op: Op) -> Option<()> {
    let mask = ir.op(op).result(0);
    let bounds: Numbers = known_bounds(ir, mask)?.into_iter().collect::<Option<_>>()?;
    if (0..bounds.len()).any(|at| is_scalable_at(ir.ty(mask), at) && bounds[at] > 0) {
        return None;
    }
    replace_with_constant_mask(ir, op, bounds);
    Some(())
}

fn verify_create(op: OpRef) -> Result {
    let given = op.operands().len();
    match shape(op.result_type(0)).len() {
        0 => {
            ensure!(
                op,
                given == 1,
                "must specify exactly one operand for 0-D create_mask"
            );
        }
        rank => {
            ensure!(
                op,
                given == rank,
                "must specify an operand for each result vector dimension"
            );
        }
    }
    Ok(())
}

fn parse_constant(p: &mut Parser, state: &mut OpState) -> Result {
    parse_numbers(p, state, "mask_dim_sizes")?;
    p.op_attrs(state)?;
    state.results.push(p.colon_type()?);
    Ok(())
}

fn print_constant(p: &mut Printer, op: OpRef) {
    super::syntax::print_numbers(p.str(" "), op, "mask_dim_sizes").ty(op.result_type(0));
}

fn verify_constant(op: OpRef) -> Result {
    let ty = op.result_type(0);
    let bounds = ConstantMaskOp::new(op).bounds();
    if shape(ty).is_empty() {
        spv_ir::ensure_plain!(
            op,
            bounds.len() == 1,
            "array attr must have length 1 for 0-D vectors"
        );
        spv_ir::ensure_plain!(
            op,
            matches!(bounds[0], 0 | 1),
            "mask dim size must be either 0 or 1 for 0-D vectors"
        );
        return Ok(());
    }
    ensure!(
        op,
        bounds.len() == shape(ty).len(),
        "must specify array attr of size equal vector result rank"
    );
    for (at, (&bound, &size)) in bounds.iter().zip(shape(ty)).enumerate() {
        ensure!(
            op,
            (0..=size).contains(&bound),
            "array attr of size out of bounds of vector result dimension size"
        );
        ensure!(
            op,
            !is_scalable_at(ty, at) || bound == 0 || bound == size,
            "only supports 'none set' or 'all set' scalable dimensions"
        );
    }
    ensure!(
        op,
        !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0),
        "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
    );
    Ok(())
}

fn parse_mask(p: &mut Parser, state: &mut OpState) -> Result {
    let mask = p.operand()?;
    let passthru = if p.eat(Token::Comma) {
        Some(p.operand()?)
    } else {
        None
    };
    let region = p.region(state, &[])?;
    let block = p.ensure_block(region);
    if !p
        .ir
        .last_op(block)
        .is_some_and(|last| last.has(Traits::TERMINATOR))
    {
        let only = p.ir.first_op(block).filter(|first| first.next().is_none());
        let results = Values::from_iter(only.into_iter().flat_map(OpRef::results));
        p.ir.set_current_loc(state.loc);
        p.ir.at(Position::End(block), |ir| {
            ir.create_op(Yield, &results, &[], &[])
        });
    }
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    crate::shared::parse_optional_results(p, state)?;
    state.operands.push(p.resolve(mask, ty)?);
    if let Some(passthru) = passthru {
        let Some(&ty) = state.results.first() else {
            return Err(p.op_error(
                state.loc,
                "expects a result if passthru operand is provided",
            ));
        };
        state.operands.push(p.resolve(passthru, ty)?);
    }
    Ok(())
}

fn print_mask(p: &mut Printer, op: OpRef) {
    p.str(" ").values(op.operands()).str(" { ");
    if let Some(first) = op.children().next() {
        p.str(first.kind().name()).custom_form(first);
    }
    p.str(" }")
        .op_attrs(op, &[])
        .str(" : ")
        .ty(op.ir.ty(MaskOp::new(op).mask()));
    if op.results().len() > 0 {
        p.str(" -> ").types(op.result_types());
    }
}

/// The type of the mask that `op` takes, if it can be masked.
fn mask_type(op: OpRef) -> Option<Type> {
    let lanes = match op.kind() {
        kind if kind == Reduction || kind == MultiReduction => op.operand_type(0),
        kind if kind == OuterProduct || kind == Gather => op.result_type(0),
        kind if kind == Contract => Type::vector(&Contraction::of(op).sizes, Type::I1),
        kind if kind == TransferRead || kind == TransferWrite => {
            let vector = if kind == TransferRead {
                op.result_type(0)
            } else {
                op.operand_type(0)
            };
            transfer::mask_type(TransferOp::new(op).permutation_map(), vector)
        }
        _ => return None,
    };
    Some(lanes.with_element(Type::I1))
}

fn verify_mask(op: OpRef) -> Result {
    let children = Vec::from_iter(op.children().take(3));
    let Some(&last) = children.last() else {
        return Err(op.error("expects a terminator within the mask region"));
    };
    ensure!(
        op,
        children.len() <= 2,
        "expects only one operation to mask"
    );
    let count = op.results().len();
    ensure!(
        op,
        last.operands().len() == count,
        "expects number of results to match mask region yielded values"
    );
    let passthru = op.operand_types().nth(1);
    if let Some(masked) = masked_op(op) {
        let Some(expected) = mask_type(masked) else {
            return Err(op.error("expects a MaskableOpInterface within the mask region"));
        };
        ensure!(
            op,
            masked.results().len() == count,
            "expects number of results to match maskable operation number of results"
        );
        ensure!(
            op,
            masked.results().eq(last.operands().iter().copied()),
            "expects all the results from the MaskableOpInterface to match all the values returned by the terminator"
        );
        let given = op.ir.ty(MaskOp::new(op).mask());
        ensure!(
            op,
            given.shape() == expected.shape(),
            "expects a '{expected}' mask for the maskable operation"
        );
        let takes_passthru = masked.is(TransferRead) || masked.is(Gather);
        ensure!(
            op,
            passthru.is_none() || takes_passthru,
            "doesn't expect a passthru argument for this maskable operation"
        );
    }
    ensure!(
        op,
        last.operand_types().eq(op.result_types()),
        "expects result type to match maskable operation result type"
    );
    if let Some(passthru) = passthru {
        ensure!(
            op,
            count == 1,
            "expects result when passthru argument is provided"
        );
        ensure!(
            op,
            passthru == op.result_type(0),
            "expects passthru type to match result type"
        );
    }
    Ok(())
}

/// A mask that is all true does nothing, and one without an op at most chooses between two vectors.
fn drop_needless_mask(ir: &mut Ir, op: Op) -> Option<()> {
    let masking = ir.op(op);
    let mask = MaskOp::new(masking).mask();
    let masked = masked_op(masking).map(|masked| masked.id);
    let mut results = Values::from(masking.children().last()?.operands());
    match (masked, masking.operands().get(1)) {
        (Some(masked), _) if uniform_mask(ir, mask) == Some(true) => {
            ir.move_op(masked, Position::Before(op))
        }
        (None, None) => {}
        (None, Some(&passthru)) if ir.ty(passthru).with_element(Type::I1) == ir.ty(mask) => {
            results[0] = ir.create(
                arith::Select,
                &[mask, results[0], passthru],
                ir.ty(passthru),
            );
        }
        _ => return None,
    }
    ir.replace_op(op, &results);
    Some(())
}

/// A slice, a row or a transposition of a mask that is true in a box is such a mask, and so is one that loses last
/// dimensions of size 1.
pub(super) fn rearrange_mask(ir: &mut Ir, op: Op) -> Option<()> {
    let this = ir.op(op);
    let source = this
        .operand_def(0)
        .filter(|source| source.is(CreateMask) || source.is(ConstantMask))?;
    let from = shape(source.result_type(0));
    let to = shape(this.result_type(0));
    if from.is_empty() || to.is_empty() || source.result_type(0).is_scalable() {
        return None;
    }
    if uniform_mask(ir, source.result(0)) == Some(false) {
        replace_with_constant_mask(ir, op, to.iter().map(|_| 0));
        return Some(());
    }
    let mut bounds = match source.attr("mask_dim_sizes") {
        Some(bounds) => Mixed::list(bounds, &[]),
        None => source
            .operands()
            .iter()
            .map(|&bound| Mixed::Dynamic(bound))
            .collect(),
    };
    let known =
        |bound: Mixed| Some(bound.folded(ir, |_| true).number()).filter(|&bound| bound != DYNAMIC);
    let mut is_empty = false;
    let mut offsets = Numbers::new();
    match this.kind() {
        kind if kind == Transpose => {
            bounds = TransposeOp::new(this)
                .permutation()
                .into_iter()
                .map(|at| bounds[at as usize])
                .collect()
        }
        kind if kind == ExtractStridedSlice => offsets = numbers(this, "offsets"),
        kind if kind == ShapeCast => {
            if !from.strip_prefix(to)?.iter().all(|&size| size == 1) {
                return None;
            }
            for bound in bounds.drain(to.len()..) {
                is_empty |= known(bound)? <= 0;
            }
        }
        _ => {
            let position = position(this);
            for ((index, bound), &size) in position
                .iter()
                .zip(bounds.drain(..position.len()))
                .zip(from)
            {
                let bound = known(bound)?;
                is_empty |= match *index {
                    Mixed::Static(index) => index >= bound,
                    Mixed::Dynamic(_) if (1..size).contains(&bound) => return None,
                    Mixed::Dynamic(_) => bound <= 0,
                };
            }
        }
    }
    if bounds.len() != to.len() {
        return None;
    }

    offsets.resize(to.len(), 0);
    if is_empty || source.is(ConstantMask) {
        let bound =
            |(bound, offset): (&Mixed, &i64)| if is_empty { 0 } else { bound.number() - offset };
        replace_with_constant_mask(ir, op, bounds.iter().zip(&offsets).map(bound));
        return Some(());
    }
    let shifted = |(bound, &offset): (&Mixed, &i64)| {
        let bound = bound.value(ir);
        if offset == 0 {
            return bound;
        }
        let offset = arith::index_constant(ir, offset);
        ir.create(arith::SubI, &[bound, offset], Type::INDEX)
    };
    let bounds = Values::from_iter(bounds.iter().zip(&offsets).map(shifted));
    crate::shared::replace(ir, op, CreateMask, &bounds)
}

/// No driver enters the region, so this applies the rewrites that know of the mask around their op.
fn simplify_masked_op(ir: &mut Ir, op: Op) -> Option<()> {
    let masked = masked_op(ir.op(op))?;
    let id = masked.id;
    if masked.is(Reduction) || masked.is(MultiReduction) {
        return masked
            .kind()
            .def()
            .patterns
            .iter()
            .find_map(|pattern| pattern(ir, id));
    }
    let Fold::InPlace(edit) = masked.kind().fold?(masked)? else {
        return None;
    };
    edit(ir);
    Some(())
}

/// A comparison of `vector.step` with a constant that lies beyond its lanes comes out the same in all.
pub(super) fn settle_comparisons(ir: &mut Ir, op: Op) -> Option<()> {
    let step = ir.op(op).result(0);
    let last = Some(ir.ty(step))
        .filter(|ty| !ty.is_scalable())?
        .element_count()? as i64
        - 1;
    let outcome = |user: OpRef| {
        let test = arith::CmpIOp::of(user).filter(|test| test.lhs() == step)?;
        let bound = arith::constants::splat_int(ir, test.rhs()).filter(|&bound| bound >= 0)?;
        let [first, nearest, last] =
            [0, bound.min(last), last].map(|lane| test.predicate().holds(lane.cmp(&bound)));
        (first == nearest && nearest == last).then_some((user.id, first))
    };
    let settled = Vec::from_iter(ir.users(step).filter_map(outcome));
    settled.first()?;
    for (test, truth) in settled {
        let constant = arith::constant(ir, uniform_constant(ir.op(test).result_type(0), truth));
        ir.replace_op(test, &[constant]);
    }
    Some(())
}
