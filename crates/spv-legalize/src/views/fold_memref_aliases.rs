//! `--fold-memref-alias-ops`: an access through a view becomes an access of the view's source.

use spv_ir::{
    AffineExpr, AffineMap, AffineOp, DYNAMIC, Ir, Op, OpKind, Rewrite, Type, Value, Values,
};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::memref::{self, Slice, reassociation};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::{affine, arith, vector};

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
    operands.push(*view.operands().first()?);
    let indices = match view.kind() {
        kind if kind == memref::SubView => through_subview(ir, view.id, &indices, spread)?,
        kind if kind == memref::ExpandShape => through_expansion(ir, view.id, &indices, spread)?,
        kind if kind == memref::CollapseShape => through_collapse(ir, view.id, &indices, spread)?,
        _ => return None,
    };
    operands.extend(indices.into_iter().map(|index| index.value(ir)));
    ir.set_operands(op, &operands);
    Some(())
}

fn through_subview(ir: &mut Ir, view: Op, indices: &[Mixed], spread: usize) -> Option<MixedList> {
    let slice = Slice::of(ir.op(view));
    let kept = slice.kept_dimensions(ir.op(view))?;
    kept.iter()
        .zip(&slice.strides)
        .rev()
        .take(spread)
        .all(|(&kept, &stride)| kept && stride == Mixed::Static(1))
        .then_some(())?;
    let mut indices = indices.iter();
    let index = |at: usize| {
        Some(if kept[at] {
            step(ir, slice.offsets[at], *indices.next()?, slice.strides[at])
        } else {
            slice.offsets[at]
        })
    };
    (0..kept.len()).map(index).collect()
}

fn through_expansion(ir: &mut Ir, view: Op, indices: &[Mixed], spread: usize) -> Option<MixedList> {
    let view = ir.op(view);
    let groups = reassociation(view);
    let sizes = Mixed::list(view.required("static_output_shape"), &view.operands()[1..]);
    let keeps_rows = groups
        .iter()
        .rev()
        .take(spread.saturating_sub(1))
        .all(|group| group.len() == 1);
    (keeps_rows && spread <= groups.len()).then_some(())?;
    let linear = |group: Vec<usize>| {
        group.into_iter().fold(Mixed::Static(0), |outer, at| {
            step(ir, indices[at], outer, sizes[at])
        })
    };
    Some(groups.into_iter().map(linear).collect())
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

fn through_collapse(ir: &mut Ir, view: Op, indices: &[Mixed], spread: usize) -> Option<MixedList> {
    let groups = reassociation(ir.op(view));
    let source = ir.op(view).operand(0);
    let shape = ir.ty(source).shape().filter(|shape| !shape.contains(&0))?;
    groups
        .iter()
        .rev()
        .take(spread)
        .all(|group| group.len() == 1)
        .then_some(())?;
    let mut result = MixedList::from_elem(Mixed::Static(0), shape.len());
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
    let view = ir.def_of_kind(ir.op(op).operand(0), memref::SubView)?;
    let ty = ir.op(op).result_type(0);
    let outer = Slice::of(ir.op(op));
    let mut merged = Slice::of(view);
    let source = view.operand(0);
    outer
        .strides
        .iter()
        .chain(&merged.strides)
        .all(|&stride| stride == Mixed::Static(1))
        .then_some(())?;
    let kept = Vec::from_iter(
        (0..)
            .zip(merged.kept_dimensions(view)?)
            .filter_map(|(at, kept)| kept.then_some(at)),
    );
    // The type stays, so an offset must not become more static than it was.
    let is_static = |offset: &Mixed| matches!(offset, Mixed::Static(_));
    let is_dynamic = |offset: &Mixed| !is_static(&offset.folded(ir, |_| true));
    outer
        .offsets
        .iter()
        .chain(&merged.offsets)
        .all(|offset| is_static(offset) || is_dynamic(offset))
        .then_some(())?;
    for (at, (&offset, &size)) in kept.into_iter().zip(outer.offsets.iter().zip(&outer.sizes)) {
        merged.offsets[at] = step(ir, merged.offsets[at], offset, Mixed::Static(1));
        merged.sizes[at] = size;
    }
    let merged = merged.create(ir, memref::SubView, source, ty);
    ir.replace_op(op, &[merged]);
    Some(())
}
