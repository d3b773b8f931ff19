//! An `scf.parallel` or an `scf.forall` of the host, as a thread for each round.

use spv_ir::{Op, Values};
use spv_legalize::Code;
use spv_source::mixed::{Mixed, MixedList};
use spv_source::{arith, memref, scf};

use super::kernel::launch_threads;
use crate::{indices, sizes, structured};

/// The lower bounds, the upper bounds and the steps of an `scf.parallel` or an `scf.forall` without results.
fn bounds(c: &Code, op: Op) -> [MixedList; 3] {
    if c.ir().op(op).is(scf::Forall) {
        let scf::ForallBounds {
            lower,
            upper,
            steps,
        } = scf::ForallBounds::of(c.ir().op(op));
        return [lower, upper, steps];
    }
    let operands = Values::from(c.ir().op(op).operands());
    let rank = operands.len() / 3;
    [0, 1, 2].map(|list| {
        operands[list * rank..][..rank]
            .iter()
            .map(|&bound| sizes::mixed(c, bound))
            .collect()
    })
}

/// Builds the launch that does the rounds of the loop `op`, unless it has none.
pub fn launch(c: &Code, op: Op, threads: i64) -> Option<Op> {
    let [lower, upper, steps] = bounds(c, op);
    let rounds = |at: usize| {
        let span = match sizes::add(
            c,
            upper[at],
            sizes::multiply(c, lower[at], Mixed::Static(-1)),
        ) {
            Mixed::Static(span) => Mixed::Static(span.max(0)),
            Mixed::Dynamic(span) => Mixed::Dynamic(c.binary(arith::MaxSI, span, 0)),
        };
        sizes::groups(c, span, steps[at])
    };
    let ranges = MixedList::from_iter((0..lower.len()).map(rounds));
    let body = scf::body(c.ir().op(op), 0);
    let count = sizes::product(c, &ranges);
    let launch = launch_threads(c, "parallel", count, threads, |number| {
        let rounds = indices::delinearize(c, number, &ranges);
        let counter = |at: usize| {
            sizes::add(
                c,
                sizes::multiply(c, Mixed::Dynamic(rounds[at]), steps[at]),
                lower[at],
            )
        };
        let counters =
            Vec::from_iter((0..rounds.len()).map(|at| Some(sizes::value(c, counter(at)))));
        structured::copy_body(c, body, &counters, &[]);
    })?;

    // What a round allocates is its thread's own.
    let ir = &mut *c.edit();
    for op in ir
        .op(launch)
        .find_all(|op| op.is(memref::Alloc) || op.is(memref::Dealloc))
    {
        if ir.op(op).is(memref::Alloc) {
            ir.build_at(op);
            let memory = ir.create_grouped(
                memref::Alloca,
                &[&[], &[]],
                &[ir.op(op).result_type(0)],
                &[],
            );
            ir.replace_op(op, &[ir.op(memory).result(0)]);
        } else {
            ir.erase(op);
        }
    }
    Some(launch)
}
