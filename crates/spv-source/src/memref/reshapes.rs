//! The folds and the patterns of `memref.collapse_shape` and `memref.expand_shape`.

use spv_ir::{Attr, DYNAMIC, Fold, Ir, Op, OpRef, Type, Value};

use super::fold::{only_forgets, replace_with_cast, same_type};
use super::verify::is_castable;
use super::views::{collapsed_type, expanded_type, has_identity_layout};
use super::{Cast, CollapseShape, ExpandOp, ExpandShape, reassociation};
use crate::family::Family;
use crate::mixed::{Mixed, MixedList};
use crate::shared::count_dynamic;

fn groups_attr(groups: &[Vec<usize>]) -> Attr {
    let group = |group: &Vec<usize>| {
        Attr::array(&Vec::from_iter(
            group.iter().map(|&at| Attr::i64(at as i64)),
        ))
    };
    Attr::array(&Vec::from_iter(groups.iter().map(group)))
}

/// The sizes of the result of a `memref.expand_shape`.
pub fn output_shape(expand: OpRef) -> MixedList {
    Mixed::list(
        ExpandOp::new(expand).static_sizes(),
        ExpandOp::new(expand).dynamic_sizes(),
    )
}

/// A reshape to the same type does nothing, and neither does one that undoes another.
pub fn reshape(op: OpRef) -> Option<Fold> {
    same_type(op).or_else(|| {
        let inverse = if op.is(ExpandShape) {
            CollapseShape
        } else {
            ExpandShape
        };
        let inner = op
            .ir
            .def_of_kind(op.source(), inverse)
            .filter(|inner| inner.source_type() == op.result_type(0))?;
        let unknown_sizes = count_dynamic(op.result_type(0).shape()?);
        let is_mirrored = op.is(CollapseShape) && reassociation(op) == reassociation(inner);
        (unknown_sizes < 2 || is_mirrored).then(|| inner.source().into())
    })
}

/// Replaces `op` by a collapse of `source`, or by an expansion of it to `sizes`.
fn replace_with_reshape(
    ir: &mut Ir,
    op: Op,
    source: Value,
    groups: &[Vec<usize>],
    sizes: Option<&[Mixed]>,
) -> Option<()> {
    let ty = match sizes {
        Some(sizes) => expanded_type(
            ir.ty(source),
            &Vec::from_iter(sizes.iter().map(|size| size.number())),
            groups,
        ),
        None => collapsed_type(ir.ty(source), groups),
    };
    let ty = ty.filter(|&ty| is_castable(ty, ir.op(op).result_type(0)))?;
    let groups = ("reassociation", groups_attr(groups));
    let reshaped = match sizes.map(Mixed::split) {
        Some((numbers, sizes)) => ir.create_with(
            ExpandShape,
            &[&[source], &sizes[..]].concat(),
            ty,
            &[groups, ("static_output_shape", numbers)],
        ),
        None => ir.create_with(CollapseShape, &[source], ty, &[groups]),
    };
    replace_with_cast(ir, op, reshaped);
    Some(())
}

/// A reshape of a cast that only forgot sizes or strides reshapes its source.
pub fn skip_cast(ir: &mut Ir, op: Op) -> Option<()> {
    let this = ir.op(op);
    let source = ir
        .def_of_kind(this.source(), Cast)
        .filter(|&cast| only_forgets(cast))?
        .source();
    let groups = reassociation(this);
    if this.is(CollapseShape) {
        return replace_with_reshape(ir, op, source, &groups, None);
    }
    let sizes = MixedList::from_iter(
        output_shape(this)
            .iter()
            .map(|size| size.folded(ir, |size| size >= 0)),
    );
    let product = |group: &Vec<usize>| {
        group
            .iter()
            .map(|&at| sizes[at].number())
            .fold(1, super::views::times)
    };
    if !groups
        .iter()
        .map(product)
        .eq(ir.ty(source).shape()?.iter().copied())
    {
        return None;
    }
    replace_with_reshape(ir, op, source, &groups, Some(&sizes))
}

/// The reshape before `op`, if all three buffers are contiguous.
fn earlier_reshape(op: OpRef<'_>) -> Option<OpRef<'_>> {
    let inner = op
        .operand_def(0)
        .filter(|inner| inner.id != op.id && (inner.is(ExpandShape) || inner.is(CollapseShape)))?;
    [inner.source_type(), op.source_type(), op.result_type(0)]
        .into_iter()
        .all(has_identity_layout)
        .then_some(inner)
}

/// Two expansions, or two collapses, are one.
pub fn merge_alike(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = ir.op(op);
    let inner = earlier_reshape(outer).filter(|inner| inner.is(outer.kind()))?;
    let (coarse, fine) = if outer.is(CollapseShape) {
        (outer, inner)
    } else {
        (inner, outer)
    };
    let fine = reassociation(fine);
    let merge = |group: Vec<usize>| group.into_iter().flat_map(|at| fine[at].clone()).collect();
    let groups = groups_attr(&Vec::from_iter(
        reassociation(coarse).into_iter().map(merge),
    ));
    ir.set_operand(op, 0, inner.source());
    ir.set_attr(op, "reassociation", groups);
    Some(())
}

/// For each of the `coarse` groups, which of the `fine` ones make it up.
fn regroup(coarse: &[Vec<usize>], fine: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let mut next = 0;
    let members = |group: &Vec<usize>| {
        let first = next;
        next += 1 + fine
            .get(first..)?
            .iter()
            .position(|part| part.last() == group.last())?;
        Some(Vec::from_iter(first..next))
    };
    coarse.iter().map(members).collect()
}

/// For each of the `coarse` sizes, which of the `fine` ones multiply to it. All must be static.
fn factor(coarse: &[i64], fine: &[i64]) -> Option<Vec<Vec<usize>>> {
    let mut next = 0;
    let mut groups = Vec::new();
    for (at, &size) in coarse.iter().enumerate() {
        let first = next;
        let mut product = 1i64;
        while next == first || product < size || at + 1 == coarse.len() && next < fine.len() {
            product = product.checked_mul(*fine.get(next).filter(|&&size| size != DYNAMIC)?)?;
            next += 1;
        }
        groups.push((product == size).then(|| Vec::from_iter(first..next))?);
    }
    Some(groups)
}

/// A collapse and an expansion are one reshape, or a cast, if neither cuts across the groups of the other.
pub fn merge_opposite(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = ir.op(op);
    let inner = earlier_reshape(outer).filter(|inner| !inner.is(outer.kind()))?;
    let source = inner.source();
    let types: [Type; 2] = [inner.source_type(), outer.result_type(0)];
    let from = types[0].shape()?;
    let to = types[1].shape()?;
    let is_collapse = from.len() >= to.len();
    let groups = match (outer.is(CollapseShape), is_collapse) {
        (true, true) => regroup(&reassociation(outer), &reassociation(inner)),
        (true, false) if !to.contains(&DYNAMIC) => {
            regroup(&reassociation(inner), &reassociation(outer))
        }
        (false, true) => factor(to, from),
        (_, false) => factor(from, to),
    }?;
    if from.len() == to.len() {
        return is_castable(types[0], types[1]).then(|| replace_with_cast(ir, op, source));
    }
    let sizes = MixedList::from_iter(to.iter().map(|&size| Mixed::Static(size)));
    if !is_collapse && to.contains(&DYNAMIC) {
        return None;
    }
    replace_with_reshape(ir, op, source, &groups, (!is_collapse).then_some(&sizes))
}
