//! `--scf-parallel-loop-tiling`: each innermost `scf.parallel` becomes a loop over tiles around a loop within one.

use spv_ir::{
    AffineExpr, AffineMap, Attr, Ir, Op, OpRef, Position, Result, Type, Value, Values, Walk,
};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::affine;
use spv_source::arith::{self, CmpIPredicate};
use spv_source::scf::{self, ParallelOp};

pub static PASS: PassDef = PassDef::new(
    "scf-parallel-loop-tiling",
    "Split each innermost scf.parallel into tiles",
    run,
)
.function_by_function()
.options(&[
    OptionDef::list(
        "parallel-loop-tile-sizes",
        "The rounds in a tile along each dimension; 1 for any left out",
    ),
    OptionDef::flag(
        "no-min-max-bounds",
        false,
        "Give all tiles their full size, and test each round against the bounds",
    ),
]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let size = |text: &str| match text.parse::<i64>() {
        Ok(size @ 1..) => Ok(size),
        Ok(0) => Err(cx.ir.op(root).plain_error("tile size cannot be 0")),
        _ => Err(cx
            .ir
            .op(root)
            .plain_error(format!("tile size '{text}' is not a positive integer"))),
    };
    let sizes = cx
        .options
        .list("parallel-loop-tile-sizes")
        .map(size)
        .collect::<Result<Vec<_>>>()?;
    let is_innermost = |op: OpRef| {
        op.walk_within(&mut |inner| {
            if inner.is(scf::Parallel) {
                Walk::Stop
            } else {
                Walk::Descend
            }
        })
    };
    for op in cx
        .ir
        .op(root)
        .find_all(|op| op.is(scf::Parallel) && op.results().len() == 0 && is_innermost(op))
    {
        tile(cx.ir, op, &sizes, cx.options.flag("no-min-max-bounds"));
    }
    Ok(())
}

/// Whether the rounds of a loop are known to fill whole tiles.
fn fills_tiles(ir: &Ir, range: [Value; 3], size: i64) -> bool {
    let [Some(lower), Some(upper), Some(step @ 1..)] = range.map(|value| ir.constant_int(value))
    else {
        return false;
    };
    upper
        .abs_diff(lower)
        .div_ceil(step as u64)
        .is_multiple_of(size as u64)
}

fn tile(ir: &mut Ir, op: Op, sizes: &[i64], tests_each_round: bool) {
    let old = ParallelOp::new(ir.op(op));
    let body = old.body();
    let [lower, upper, steps] =
        [old.lower_bounds(), old.upper_bounds(), old.steps()].map(Values::from);
    let rank = steps.len();
    let size = |at: usize| sizes.get(at).copied().unwrap_or(1);
    let indices = vec![Type::INDEX; rank];

    // The loop over the tiles.
    ir.build_at(op);
    let zero = arith::index_constant(ir, 0);
    let factors = Values::from_iter((0..rank).map(|at| arith::index_constant(ir, size(at))));
    let spans = Values::from_iter(
        (0..rank).map(|at| ir.create(arith::MulI, &[steps[at], factors[at]], Type::INDEX)),
    );
    let outer = ir.create_grouped(scf::Parallel, &[&lower, &upper, &spans, &[]], &[], &[]);
    let outer_body = ir.add_block_to(outer, 0, &indices);
    let origins = Values::from(ir.args(outer_body));

    // The loop within a tile, which ends early in the last one.
    ir.set_position(Position::End(outer_body));
    let partial = Vec::from_iter(
        (0..rank).filter(|&at| !fills_tiles(ir, [lower[at], upper[at], steps[at]], size(at))),
    );
    let mut ends = spans.clone();
    if !tests_each_round {
        let [span, limit, origin] = [0, 1, 2].map(AffineExpr::dim);
        let map = AffineMap {
            dims: 3,
            symbols: 0,
            results: vec![span, limit - origin],
        }
        .attr();
        for &at in &partial {
            ends[at] = ir.create_with(
                affine::Min,
                &[spans[at], upper[at], origins[at]],
                Type::INDEX,
                &[("map", map)],
            );
        }
    }
    let inner = ir.create_grouped(
        scf::Parallel,
        &[&vec![zero; rank], &ends, &steps, &[]],
        &[],
        &[],
    );
    ir.create_op(scf::Reduce, &[], &[], &[]);
    let mut block = ir.add_block_to(inner, 0, &indices);

    // The old body, on the sums of the counters.
    ir.set_position(Position::End(block));
    let counters = Values::from_iter(
        (0..rank).map(|at| ir.create(arith::AddI, &[ir.args(block)[at], origins[at]], Type::INDEX)),
    );
    let mut terminator = scf::Reduce;
    if tests_each_round && !partial.is_empty() {
        let mut is_inside = arith::constant(ir, Attr::bool(true));
        for at in partial {
            let is_below = arith::compare(ir, CmpIPredicate::Slt, counters[at], upper[at]);
            is_inside = ir.create(arith::AndI, &[is_inside, is_below], Type::I1);
        }
        let guard = ir.create_op(scf::If, &[is_inside], &[], &[]);
        ir.create_op(scf::Reduce, &[], &[], &[]);
        block = ir.add_block_to(guard, 0, &[]);
        terminator = scf::Yield;
    }
    ir.erase(scf::terminator(ir.op(op), 0).id);
    ir.inline_block(body, Position::End(block), &counters);
    ir.at(Position::End(block), |ir| {
        ir.create_op(terminator, &[], &[], &[])
    });
    ir.erase(op);
}
