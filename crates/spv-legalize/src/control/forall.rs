//! `--scf-forall-to-for` and `--scf-forall-to-parallel`.

use spv_ir::{Ir, Op, Position, Result, Values, ensure};
use spv_pass::{PassContext, PassDef};
use spv_source::scf::{self, ForallBounds, ForallOp};

use super::parallel_to_loops::to_loops;

pub static TO_FOR: PassDef = PassDef::new(
    "scf-forall-to-for",
    "Turn each scf.forall into nested scf.for loops",
    |cx, root| convert(cx, root, to_loops),
)
.function_by_function();

pub static TO_PARALLEL: PassDef = PassDef::new(
    "scf-forall-to-parallel",
    "Turn each scf.forall into an scf.parallel",
    |cx, root| convert(cx, root, |_, _| Ok(())),
)
.function_by_function();

fn convert(cx: &mut PassContext, root: Op, finish: fn(&mut Ir, Op) -> Result) -> Result {
    for op in cx.ir.op(root).find_all(|op| op.is(scf::Forall)) {
        if let Some(parallel) = to_parallel(cx.ir, op)? {
            finish(cx.ir, parallel)?;
        }
    }
    Ok(())
}

/// Replaces `op` by an `scf.parallel`, or by its body if it has no counters.
fn to_parallel(ir: &mut Ir, op: Op) -> Result<Option<Op>> {
    let forall = ForallOp::new(ir.op(op));
    ensure!(
        forall,
        forall.outputs().is_empty(),
        "only fully bufferized scf.forall ops can be lowered to other loops"
    );
    let body = forall.body();
    let mapping = forall.attr("mapping");
    let bounds = ForallBounds::of(*forall);
    ir.erase(scf::terminator(*forall, 0).id);
    if bounds.steps.is_empty() {
        ir.inline_block(body, Position::Before(op), &[]);
        ir.erase(op);
        return Ok(None);
    }

    ir.build_at(op);
    let [lower, upper, steps] = [bounds.lower, bounds.upper, bounds.steps]
        .map(|list| Values::from_iter(list.iter().map(|entry| entry.value(ir))));
    let parallel = ir.create_grouped(scf::Parallel, &[&lower, &upper, &steps, &[]], &[], &[]);
    ir.update_attr(parallel, "mapping", mapping);
    ir.move_block(body, ir.op(parallel).region(0), None);
    ir.at(Position::End(body), |ir| {
        ir.create_op(scf::Reduce, &[], &[], &[])
    });
    ir.erase(op);
    Ok(Some(parallel))
}
