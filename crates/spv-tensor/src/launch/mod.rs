//! `--convert-linalg-to-gpu`: makes a `gpu.launch` of each structured op and each parallel loop of the host.

mod asserts;
pub mod hosts;
pub mod merge;
mod schedule;

use spv_ir::{Attr, CloneMap, Effects, Ir, Op, OpRef, Result, Type, Value, Values, Walk, builtin};
use spv_legalize::Code;
use spv_pass::{PassContext, PassDef};
use spv_source::linalg::Structured;
use spv_source::mixed::{Mixed, MixedList};
use spv_source::{arith, gpu, memref, scf};

use crate::{indices, sizes, structured};

pub static PASS: PassDef = PassDef::new(
    "convert-linalg-to-gpu",
    "Launch a kernel for each structured op on memrefs, and each parallel loop, of the host",
    run,
)
.on(builtin::Module);

/// The threads of a block. Every Vulkan device allows this many.
const BLOCK: i64 = 128;

/// The blocks along one axis of a grid that every Vulkan device allows.
const MAX_BLOCKS: i64 = 65_535;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let mut work = Vec::new();
    for function in hosts::functions(cx.ir.op(root)) {
        cx.ir.op(function).walk(&mut |op| {
            let is_structured = Structured::of(op).is_some_and(|form| !form.is_on_tensors(op.ir));
            if is_structured || hosts::is_launchable_loop(op) {
                work.push(op.id);
                return Walk::Skip;
            }
            if op.is(gpu::Launch) {
                Walk::Skip
            } else {
                Walk::Descend
            }
        });
    }
    // The last comes first, since a reduction takes in the fill before it.
    let c = &Code::new(cx.ir);
    for op in work.into_iter().rev() {
        if c.ir().op(op).is_erased() {
            continue;
        }
        c.edit().build_at(op);
        let launch = match structured::form(c, op) {
            Some(form) => schedule::launch(c, &form),
            None => parallel_loop(c, op),
        };
        c.edit().erase(op);
        if let Some(launch) = launch {
            sink_floats(&mut c.edit(), launch);
            asserts::report_to_host(c, launch);
        }
    }
    Ok(())
}

/// Has `launch` compute the floats that it takes from the host, whose plan can only compute with integers.
fn sink_floats(ir: &mut Ir, launch: Op) {
    const MAX_SUNK: usize = 64;
    let computes_floats = |op: &OpRef| {
        let has_floats = op
            .operand_types()
            .chain(op.result_types())
            .any(Type::is_float);
        has_floats
            && op.own_effects() == Effects::NONE
            && op.regions().is_empty()
            && op.operand_types().all(Type::is_scalar)
    };
    let body = scf::body(ir.op(launch), 0);
    let mut pending = gpu::captured_values(ir.op(launch));
    let mut sunk = 0;
    while let Some(value) = pending.pop()
        && sunk < MAX_SUNK
    {
        let Some(op) = ir
            .def(value)
            .filter(computes_floats)
            .filter(|op| !op.operands().is_empty())
            .map(|op| op.id)
        else {
            continue;
        };
        let mut copies = CloneMap::default();
        ir.at(ir.start_of(body), |ir| ir.clone_op(op, &mut copies));
        ir.replace_uses_if(value, copies.get(value), |ir, at| {
            ir.op(launch).contains(at.op)
        });
        pending.extend(ir.op(op).operands());
        sunk += 1;
    }
}

/// Launches at least `blocks` blocks, unless that is none. `body` gets the number of its block and of its thread.
fn launch_blocks(
    c: &Code,
    name: &str,
    blocks: Mixed,
    body: impl FnOnce(Value, Value),
) -> Option<Op> {
    let [columns, rows] = match blocks {
        Mixed::Static(..=0) => return None,
        Mixed::Static(..=MAX_BLOCKS) => [blocks, Mixed::Static(1)],
        Mixed::Static(_) => {
            let rows = sizes::groups(c, blocks, Mixed::Static(MAX_BLOCKS));
            [sizes::groups(c, blocks, rows), rows]
        }
        Mixed::Dynamic(count) => [
            Mixed::Dynamic(c.min(count, MAX_BLOCKS)),
            sizes::groups(c, blocks, Mixed::Static(MAX_BLOCKS)),
        ],
    };
    let one = Mixed::Static(1);
    let extents = [columns, rows, one, Mixed::Static(BLOCK), one, one]
        .map(|extent| [sizes::value(c, extent)]);
    let mut groups: Vec<&[Value]> = vec![&[]; gpu::Launch.operands.len()];
    for (group, extent) in groups[1..].iter_mut().zip(&extents) {
        *group = extent;
    }
    let symbol = |name| Attr::symbol_ref(Attr::string(name));
    let attrs = [
        ("module", symbol("kernels")),
        ("function", symbol(name)),
        (gpu::WORKGROUP_ATTRIBUTIONS, Attr::i64(0)),
    ];
    let launch = c.edit().create_grouped(gpu::Launch, &groups, &[], &attrs);
    c.fill(launch, 0, &[Type::INDEX; 12], gpu::Terminator, |ids| {
        let [column, row, _, thread, _, _, width, ..] = *ids else {
            unreachable!("a launch has twelve arguments")
        };
        body(
            if rows == one {
                column
            } else {
                c.add(c.mul(row, width), column)
            },
            thread,
        );
        Values::new()
    });
    Some(launch)
}

/// Launches a thread for each point of `ranges`, whose indices `body` gets.
fn launch_points(
    c: &Code,
    name: &str,
    ranges: &[Mixed],
    body: impl FnOnce(&[Value]),
) -> Option<Op> {
    let count = sizes::product(c, ranges);
    launch_blocks(
        c,
        name,
        sizes::groups(c, count, Mixed::Static(BLOCK)),
        |block, thread| {
            let point = c.add(c.mul(block, BLOCK), thread);
            c.when(c.below(point, sizes::value(c, count)), || {
                body(&indices::delinearize(c, point, ranges))
            });
        },
    )
}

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

fn parallel_loop(c: &Code, op: Op) -> Option<Op> {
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
    let launch = launch_points(c, "parallel", &ranges, |rounds| {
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
