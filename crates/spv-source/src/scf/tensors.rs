//! The canonicalizations of loops that carry tensors.

use spv_ir::{Ir, Op, Position, Type, Use, Value, Values};

use super::{ForOp, Forall, ForallOp, body, terminator};
use crate::shared::before_forgetful_cast;
use crate::{tensor, vector};

/// A result of an `scf.forall` has the sizes of its output.
pub(super) fn measure_outputs(ir: &mut Ir, op: Op) -> Option<()> {
    let forall = ForallOp::new(ir.op(op));
    let mut sizes = Vec::new();
    for (result, &output) in forall.results().zip(forall.outputs()) {
        sizes.extend(
            ir.users(result)
                .filter(|user| user.is(tensor::Dim))
                .map(|dim| (dim.id, output)),
        );
    }
    sizes.first()?;
    for (dim, output) in sizes {
        ir.set_operand(dim, 0, output);
    }
    Some(())
}

/// Whether `value` has the sizes that `ty` states, given that `carried` has them.
fn keeps_sizes(ir: &Ir, value: Value, carried: Value, ty: Type) -> bool {
    const MAX_UPDATES: usize = 64;
    let updated = |&value: &Value| {
        let def = ir.def(value)?;
        [tensor::Insert, tensor::InsertSlice, vector::TransferWrite]
            .contains(&def.kind())
            .then(|| def.operand(1))
    };
    let is_sized = |value| {
        value == carried
            || before_forgetful_cast(ir, value).is_some_and(|source| ir.ty(source) == ty)
    };
    std::iter::successors(Some(value), updated)
        .take(MAX_UPDATES)
        .any(is_sized)
}

/// A loop that starts from a cast tensor, and never changes its sizes, carries it as it was before the cast.
pub(super) fn carry_static_types(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    let count = old.results().len();
    let block = body(old, 0);
    let first_init = old.operands().len() - count;
    let first_arg = ir.args(block).len() - count;
    let last = terminator(old, 0).id;
    let refined = Vec::from_iter((0..count).filter_map(|index| {
        let source = before_forgetful_cast(ir, old.operand(first_init + index))?;
        let arg = ir.args(block)[first_arg + index];
        (old.is(Forall) || keeps_sizes(ir, ir.op(last).operand(index), arg, ir.ty(source)))
            .then_some((index, source))
    }));
    refined.first()?;

    // Within the body, casts stand between the new types and the old ops.
    let mut operands = Values::from(old.operands());
    let is_counted = ForOp::of(old).is_some();
    for &(index, source) in &refined {
        let arg = ir.args(block)[first_arg + index];
        let loose = ir.ty(arg);
        let uses = Vec::from_iter(
            ir.uses(arg)
                .filter(|used| used.index != 1 || !ir.op(used.op).is(tensor::ParallelInsertSlice)),
        );
        ir.set_type(arg, ir.ty(source));
        let cast = ir.at(ir.start_of(block), |ir| {
            ir.create(tensor::Cast, &[arg], loose)
        });
        for Use { op, index } in uses {
            ir.set_operand(op, index, cast);
        }
        if is_counted {
            let next = ir.op(last).operand(index);
            let next = ir.at(Position::Before(last), |ir| {
                ir.create(tensor::Cast, &[next], ir.ty(source))
            });
            ir.set_operand(last, index, next);
        }
        operands[first_init + index] = source;
    }

    let new = ir.create_like(
        op,
        &operands,
        &Vec::from_iter(ir.types(&operands[first_init..])),
    );
    let mut results = Values::from_iter(ir.op(new).results());
    for (index, _) in refined {
        results[index] = ir.create(
            tensor::Cast,
            &[results[index]],
            ir.op(op).result_type(index),
        );
    }
    ir.replace_op(op, &results);
    Some(())
}
