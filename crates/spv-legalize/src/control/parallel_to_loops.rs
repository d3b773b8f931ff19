//! `--scf-parallel-to-loops`: one thread runs all iterations of an `scf.parallel`, in order.

use crate::Code;
use spv_ir::limits::MAX_NESTING;
use spv_ir::{Ir, Op, Position, Result, Type, Value, Values, ensure};
use spv_pass::PassDef;
use spv_source::scf;

pub static PASS: PassDef = PassDef::new(
    "scf-parallel-to-loops",
    "Turn each scf.parallel into nested scf.for loops",
    |cx, root| {
        for op in cx.ir.op(root).find_all(|op| op.is(scf::Parallel)) {
            to_loops(cx.ir, op)?;
        }
        Ok(())
    },
)
.function_by_function();

/// Replaces the `scf.parallel` `op` by nested `scf.for` loops.
pub(super) fn to_loops(ir: &mut Ir, op: Op) -> Result {
    let rank = scf::ParallelOp::new(ir.op(op)).steps().len();
    ensure!(
        ir.op(op),
        ir.op(op).ancestors().count() + rank <= MAX_NESTING,
        "would become loops that nest more than {MAX_NESTING} deep"
    );
    let initial = Values::from_slice(scf::ParallelOp::new(ir.op(op)).inits());
    ir.build_at(op);
    let results = nest(&Code::new(ir), op, &[], &initial);
    ir.replace_op(op, &results);
    Ok(())
}

/// Builds the loops over the dimensions of `op` that have no counter yet.
fn nest(c: &Code, op: Op, counters: &[Value], carried: &[Value]) -> Values {
    let bounds = {
        let ir = c.ir();
        let parallel = scf::ParallelOp::new(ir.op(op));
        [
            parallel.lower_bounds(),
            parallel.upper_bounds(),
            parallel.steps(),
        ]
        .map(|list| list.get(counters.len()).copied())
    };
    let [Some(lower), Some(upper), Some(step)] = bounds else {
        return iteration(&mut c.edit(), op, counters, carried);
    };
    let types = Vec::from_iter([Type::INDEX].into_iter().chain(c.ir().types(carried)));
    let new = c.edit().create_op(
        scf::For,
        &[&[lower, upper, step], carried].concat(),
        &types[1..],
        &[],
    );
    c.fill(new, 0, &types, scf::Yield, |args| {
        nest(c, op, &[counters, &args[..1]].concat(), &args[1..])
    });
    c.results(new)
}

/// Moves the body of `op` here, and combines what it gives with the `carried` values.
fn iteration(ir: &mut Ir, op: Op, counters: &[Value], carried: &[Value]) -> Values {
    let body = scf::body(ir.op(op), 0);
    let reduce = scf::terminator(ir.op(op), 0).id;
    let here = ir.position();
    ir.inline_block(body, here, counters);
    let combine = |(index, &so_far): (usize, &Value)| {
        let owner = ir.op(reduce);
        let block = scf::body(owner, index);
        let last = scf::terminator(owner, index).id;
        let term = owner.operand(index);
        ir.inline_block(block, Position::Before(reduce), &[so_far, term]);
        let combined = ir.op(last).operand(0);
        ir.erase(last);
        combined
    };
    let results = carried.iter().enumerate().map(combine).collect();
    ir.erase(reduce);
    results
}
