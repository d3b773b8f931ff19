//! `--fold-memref-alias-ops`: an access through a view becomes an access of the view's source.

use spv_ir::{
    AffineExpr, AffineMap, AffineOp, DYNAMIC, Ir, Op, OpKind, Rewrite, Type, Value, Values,
};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::memref::{self, Slice};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::{affine, arith, vector};

use super::layout::{ONE, ViewOp, ZERO};

pub static PASS: PassDef = PassDef::new(
    "fold-memref-alias-ops",
    "Load and store through the sources of views",
    |pass, root| {
        Greedy::with(PATTERNS).run(pass.ir, root);
        Ok(())
    },
)
.function_by_function();

const PATTERNS: &[(OpKind, Rewrite)] = &[
    (memref::Load, |ir, op| fold_access(ir, op, 0)),
    (memref::Store, |ir, op| fold_access(ir, op, 1)),
    (memref::AtomicRmw, |ir, op| fold_access(ir, op, 1)),
    (memref::GenericAtomicRmw, |ir, op| fold_access(ir, op, 0)),
    (vector::Load, |ir, op| fold_access(ir, op, 0)),
    (vector::Store, |ir, op| fold_access(ir, op, 1)),
    (memref::SubView, merge_subviews),
    (affine::Apply, |ir, op| {
        affine::Apply
            .patterns
            .iter()
            .find_map(|simplify| simplify(ir, op))
    }),
];

/// The index that `formula` computes from `inputs`.
fn apply<const N: usize>(
    ir: &mut Ir,
    inputs: [Mixed; N],
    formula: impl Fn([AffineExpr; N]) -> AffineExpr,
) -> Mixed {
    let mut symbols = Values::new();
    let result = formula(inputs.map(|input| match input.folded(ir, |_| true) {
        Mixed::Static(number) => number.into(),
        Mixed::Dynamic(value) => {
            symbols.push(value);
            AffineExpr::symbol(symbols.len() - 1)
        }
    }));
    result.as_constant().map(Mixed::Static).unwrap_or_else(|| {
        let map = AffineMap {
            dims: 0,
            symbols: symbols.len(),
            results: vec![result],
        };
        Mixed::Dynamic(ir.create_with(affine::Apply, &symbols, Type::INDEX, &[("map", map.attr())]))
    })
}

fn step(ir: &mut Ir, start: Mixed, count: Mixed, stride: Mixed) -> Mixed {
    apply(ir, [start, count, stride], |[start, count, stride]| {
        start + count * stride
    })
}

/// Operand `at` of `op` is the memref, and the indices follow it.
fn fold_access(ir: &mut Ir, op: Op, at: usize) -> Option<()> {
    let access = ir.op(op);
    let view = access.operand_def(at)?;
    let mut operands = Values::from_slice(&access.operands()[..at]);
    let indices = MixedList::from_iter(
        access.operands()[at + 1..]
            .iter()
            .copied()
            .map(Mixed::Dynamic),
    );
    let value = access.result_types().chain(access.operand_types()).next()?;
    // How many dimensions a vector spreads over. They must be the last ones of the source too.
    let spread = if Some(value) == access.operand_type(at).element() {
        0
    } else {
        vector::shape(value).len()
    };
    let view_op = ViewOp::of(view)?;
    let source = view.operand(0);
    if !keeps_rows(&view_op, spread) {
        return None;
    }
    let indices = match view_op {
        ViewOp::Slice { slice, kept } => through_slice(ir, &slice, &kept, &indices),
        ViewOp::Expand { groups, sizes } => through_expansion(ir, &groups, &sizes, &indices),
        ViewOp::Collapse { groups } => through_collapse(ir, source, &groups, &indices)?,
        _ => return None,
    };
    operands.push(source);
    operands.extend(indices.into_iter().map(|index| index.value(ir)));
    ir.set_operands(op, &operands);
    Some(())
}

/// Whether the last `spread` dimensions of the view are the last of its source too, element for element.
fn keeps_rows(view: &ViewOp, spread: usize) -> bool {
    let are_single = |groups: &[Vec<usize>], count| {
        groups
            .iter()
            .rev()
            .take(count)
            .all(|group| group.len() == 1)
    };
    match view {
        ViewOp::Slice { slice, kept } => {
            let mut last = kept.iter().zip(&slice.strides).rev().take(spread);
            last.all(|(&kept, &stride)| kept && stride == ONE)
        }
        ViewOp::Expand { groups, .. } => {
            spread <= groups.len() && are_single(groups, spread.saturating_sub(1))
        }
        ViewOp::Collapse { groups } => are_single(groups, spread),
        _ => false,
    }
}

fn through_slice(ir: &mut Ir, slice: &Slice, kept: &[bool], indices: &[Mixed]) -> MixedList {
    let mut result = slice.offsets.clone();
    for (at, &index) in (0..kept.len()).filter(|&at| kept[at]).zip(indices) {
        result[at] = step(ir, slice.offsets[at], index, slice.strides[at]);
    }
    result
}

fn through_expansion(
    ir: &mut Ir,
    groups: &[Vec<usize>],
    sizes: &[Mixed],
    indices: &[Mixed],
) -> MixedList {
    let linear = |group: &Vec<usize>| {
        group
            .iter()
            .fold(ZERO, |outer, &at| step(ir, indices[at], outer, sizes[at]))
    };
    groups.iter().map(linear).collect()
}

fn size_of(ir: &mut Ir, memref: Value, at: usize) -> Mixed {
    match ir.ty(memref).shape().unwrap_or_default()[at] {
        DYNAMIC => {
            let at = arith::index_constant(ir, at as i64);
            Mixed::Dynamic(ir.create(memref::Dim, &[memref, at], Type::INDEX))
        }
        size => Mixed::Static(size),
    }
}

fn through_collapse(
    ir: &mut Ir,
    source: Value,
    groups: &[Vec<usize>],
    indices: &[Mixed],
) -> Option<MixedList> {
    let shape = ir.ty(source).shape().filter(|shape| !shape.contains(&0))?;
    let mut result = MixedList::from_elem(ZERO, shape.len());
    for (group, mut rest) in groups.iter().zip(indices.iter().copied()) {
        let Some((&outermost, inner)) = group.split_first() else {
            continue;
        };
        for &at in inner.iter().rev() {
            let size = size_of(ir, source, at);
            [result[at], rest] = [AffineOp::Mod, AffineOp::FloorDiv]
                .map(|op| apply(ir, [rest, size], |[rest, size]| rest.combine(op, size)));
        }
        result[outermost] = rest;
    }
    Some(result)
}

/// subview(subview(m)) = subview(m), if both have unit strides
fn merge_subviews(ir: &mut Ir, op: Op) -> Option<()> {
    let view = ir.def_of_kind(memref::SliceOp::new(ir.op(op)).source(), memref::SubView)?;
    let ty = ir.op(op).result_type(0);
    let outer = Slice::of(ir.op(op));
    let mut merged = Slice::of(view);
    let source = memref::SliceOp::new(view).source();
    if outer
        .strides
        .iter()
        .chain(&merged.strides)
        .any(|&stride| stride != ONE)
    {
        return None;
    }
    let kept = Vec::from_iter(
        (0..)
            .zip(merged.kept_dimensions(view)?)
            .filter_map(|(at, kept)| kept.then_some(at)),
    );
    // The type stays, so an offset must not become more static than it was.
    let would_fold = |&offset: &Mixed| offset.folded(ir, |_| true) != offset;
    if outer.offsets.iter().chain(&merged.offsets).any(would_fold) {
        return None;
    }
    for (at, (&offset, &size)) in kept.into_iter().zip(outer.offsets.iter().zip(&outer.sizes)) {
        merged.offsets[at] = step(ir, merged.offsets[at], offset, ONE);
        merged.sizes[at] = size;
    }
    let merged = merged.create(ir, memref::SubView, source, ty);
    ir.replace_op(op, &[merged]);
    Some(())
}
