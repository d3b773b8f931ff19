//! `--lower-affine`: affine ops become arith, memref, vector and scf ops.

use smallvec::smallvec;
use spv_ir::{Attr, Fold, Folded, Ir, Op, OpKind, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::affine::{self, Application};
use spv_source::arith::{self, CmpIPredicate};
use spv_source::memref::AtomicKind;
use spv_source::{memref, scf, vector};

use super::linearize::{delinearize, linearize};
use crate::Code;
use crate::types::identity;

pub static LOWER_AFFINE: PassDef = PassDef::new(
    "lower-affine",
    "Lower affine ops to arith, memref, vector and scf ops",
    run,
)
.function_by_function();

/// The ops that keep their operands but for the indices, which are computed first.
const ACCESSES: [(OpKind, OpKind); 5] = [
    (affine::Prefetch, memref::Prefetch),
    (affine::Load, memref::Load),
    (affine::Store, memref::Store),
    (affine::VectorLoad, vector::Load),
    (affine::VectorStore, vector::Store),
];

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ops = cx
        .ir
        .op(root)
        .find_all(|op| op.id != root && op.kind().belongs_to(&affine::DIALECT));
    // Users go first, so that each can still fold the `affine.apply` ops that feed it.
    ops.into_iter().rev().try_for_each(|op| lower(cx.ir, op))
}

fn lower(ir: &mut Ir, op: Op) -> Result {
    ir.build_at(op);
    let results = fold(ir, op).map_or_else(|| replacement(ir, op), Ok)?;
    ir.replace_op(op, &results);
    Ok(())
}

/// The values that `op` folds to. Otherwise it may have become simpler.
fn fold(ir: &mut Ir, op: Op) -> Option<Values> {
    match ir.op(op).kind().fold?(ir.op(op))? {
        Fold::InPlace(edit) => {
            edit(ir);
            None
        }
        Fold::Results(results) => results
            .into_iter()
            .map(|result| match result {
                Folded::Value(value) => Some(value),
                Folded::Attr(constant) => arith::materialize(ir, constant, Type::INDEX),
            })
            .collect(),
    }
}

fn replacement(ir: &mut Ir, op: Op) -> Result<Values> {
    let kind = ir.op(op).kind();
    let mut operands = Values::from_slice(ir.op(op).operands());
    let lowered = if kind == affine::LinearizeIndex {
        return Ok(smallvec![linearize(&Code::new(ir), op)]);
    } else if kind == affine::DelinearizeIndex {
        return Ok(delinearize(&Code::new(ir), op));
    } else if kind == affine::Parallel {
        return parallel_loop(ir, op);
    } else if kind == affine::Yield {
        if let Some(parallel) = ir
            .op(op)
            .parent()
            .filter(|parent| parent.is(affine::Parallel))
        {
            let kinds = affine::parallel_reductions(parallel);
            reduce_yielded(&Code::new(ir), &kinds, &operands);
            return Ok(Values::new());
        }
        scf::Yield
    } else if kind == affine::For {
        operands = loop_operands(ir, op)?;
        scf::For
    } else if kind == affine::If {
        operands = Values::from_slice(&[condition(ir, op)?]);
        scf::If
    } else if let Some(&(_, access)) = ACCESSES.iter().find(|access| access.0 == kind) {
        operands.truncate(ir.op(op).operand_range("indices").start);
        operands.extend(Application::of(ir.op(op)).expand(ir)?);
        access
    } else {
        let combine = if kind == affine::Max {
            arith::MaxSI
        } else {
            arith::MinSI
        };
        return Ok(Values::from_slice(&[reduce(
            ir,
            &Application::of(ir.op(op)),
            combine,
        )?]));
    };
    let types: Vec<_> = ir.op(op).result_types().collect();
    let new = ir.create_op(lowered, &operands, &types, &[]);
    if kind == affine::Prefetch {
        for hint in lowered.props {
            ir.update_attr(new, hint.name, ir.op(op).attr(hint.name));
        }
    }
    for index in 0..kind.regions.len() {
        ir.move_blocks(ir.op(op).region(index), ir.op(new).region(index), None);
    }
    Ok(ir.op(new).results().collect())
}

/// The results of a map, combined into one.
fn reduce(ir: &mut Ir, applied: &Application, combine: OpKind) -> Result<Value> {
    let values = applied.expand(ir)?;
    Ok(values[1..].iter().fold(values[0], |so_far, &value| {
        ir.create(combine, &[so_far, value], Type::INDEX)
    }))
}

fn loop_operands(ir: &mut Ir, op: Op) -> Result<Values> {
    let [lower, upper] = Application::bounds(ir.op(op));
    let range = [
        reduce(ir, &lower, arith::MaxSI)?,
        reduce(ir, &upper, arith::MinSI)?,
        arith::index_constant(ir, affine::ForOp::new(ir.op(op)).step()),
    ];
    Ok(range
        .iter()
        .chain(affine::ForOp::new(ir.op(op)).inits())
        .copied()
        .collect())
}

fn parallel_loop(ir: &mut Ir, op: Op) -> Result<Values> {
    let dimensions = affine::parallel_dimensions(ir.op(op));
    let [mut lower, mut upper] = [Values::new(), Values::new()];
    for dimension in &dimensions {
        lower.push(reduce(ir, &dimension.lower, arith::MaxSI)?);
        upper.push(reduce(ir, &dimension.upper, arith::MinSI)?);
    }
    let steps = Values::from_iter(
        dimensions
            .iter()
            .map(|dimension| arith::index_constant(ir, dimension.step)),
    );
    let types = Vec::from_iter(ir.op(op).result_types());
    let kinds = affine::parallel_reductions(ir.op(op));
    let inits = kinds
        .into_iter()
        .zip(&types)
        .map(|(kind, &ty)| arith::constant(ir, empty_reduction(kind, ty)));
    let inits = Values::from_iter(inits);
    let new = ir.create_grouped(
        scf::Parallel,
        &[&lower, &upper, &steps, &inits],
        &types,
        &[],
    );
    ir.move_blocks(ir.op(op).region(0), ir.op(new).region(0), None);
    Ok(ir.op(new).results().collect())
}

/// What a reduction of no values gives. A sum of none is +0.
fn empty_reduction(kind: AtomicKind, ty: Type) -> Attr {
    match kind.arith_op() {
        Some(combine) if combine != arith::AddF => identity(combine, ty),
        _ => Attr::from_bits(ty, 0),
    }
}

/// Builds the `scf.reduce` that combines each of `values` in its way.
fn reduce_yielded(c: &Code, kinds: &[AtomicKind], values: &[Value]) {
    let op = c.edit().create_bare(scf::Reduce, values, &[]);
    for (index, (kind, &value)) in kinds.iter().zip(values).enumerate() {
        c.edit().add_region(op);
        c.fill(op, index, &[c.ty(value); 2], scf::ReduceReturn, |args| {
            smallvec![
                kind.arith_op()
                    .map_or(args[1], |combine| c.binary(combine, args[0], args[1]))
            ]
        });
    }
}

fn condition(ir: &mut Ir, op: Op) -> Result<Value> {
    let sides = Application::of(ir.op(op));
    let set = affine::IfOp::new(ir.op(op)).condition();
    let zero = arith::index_constant(ir, 0);
    let mut all = None;
    for (&side, &is_equality) in sides.map.results.iter().zip(&set.is_equality) {
        let value = affine::expand(ir, side, sides.dims(), sides.symbols())?;
        let holds = arith::compare(
            ir,
            if is_equality {
                CmpIPredicate::Eq
            } else {
                CmpIPredicate::Sge
            },
            value,
            zero,
        );
        all = Some(all.map_or(holds, |all| ir.create(arith::AndI, &[all, holds], Type::I1)));
    }
    Ok(all.unwrap_or_else(|| arith::int_constant(ir, Type::I1, 1)))
}
