//! `--convert-parallel-loops-to-gpu`: a nest of mapped `scf.parallel` loops becomes a `gpu.launch`.
//!
//! A nest is checked whole before any of it changes. One that no launch would run rightly stays as it is.

use rustc_hash::FxHashSet;
use spv_ir::{
    AffineExpr, AffineMap, Attr, CloneMap, Effects, Ir, Op, OpRef, Position, Type, Value, Values,
    Walk,
};
use spv_pass::PassDef;
use spv_source::arith::{self, CmpIPredicate};
use spv_source::gpu::{self, LoopDimMap, Processor};
use spv_source::scf::{self, ParallelOp};
use spv_source::{affine, memref};

use super::map_loops::MAPPING;

pub static PASS: PassDef = PassDef::new(
    "convert-parallel-loops-to-gpu",
    "Turn each nest of mapped scf.parallel loops into a gpu.launch",
    |cx, root| {
        let mut nests = Vec::new();
        cx.ir.op(root).walk(&mut |op| {
            if is_mapped(op) && can_launch(op) {
                nests.push(op.id);
            }
            if is_mapped(op) || op.is(gpu::Launch) || op.is(gpu::Module) {
                Walk::Skip
            } else {
                Walk::Descend
            }
        });
        for nest in nests {
            launch(cx.ir, nest);
        }
        Ok(())
    },
)
.function_by_function();

fn mapping(op: OpRef) -> Option<Vec<&'static LoopDimMap>> {
    let rank = ParallelOp::of(op)?.steps().len();
    let is_scalar = |map: Attr| {
        map.get().is_some_and(|map: &AffineMap| {
            map.dims == 1 && map.symbols == 0 && map.results.len() == 1
        })
    };
    let entries = op
        .attr(MAPPING)?
        .as_array()
        .filter(|entries| entries.len() == rank)?;
    entries
        .iter()
        .map(|entry| {
            entry
                .get()
                .filter(|it: &&LoopDimMap| is_scalar(it.map) && is_scalar(it.bound))
        })
        .collect()
}

fn is_mapped(op: OpRef) -> bool {
    mapping(op).is_some()
}

/// The mapped loops of a nest, each before those directly in it.
fn loops(root: OpRef<'_>) -> Vec<OpRef<'_>> {
    let inner = root
        .children()
        .filter(|&child| is_mapped(child))
        .flat_map(loops);
    [root].into_iter().chain(inner).collect()
}

/// Whether the host can know `value` before it launches the nest `root`.
fn is_known(root: OpRef, value: Value) -> bool {
    root.ir.constant_int(value).is_some() || !root.ir.is_defined_within(value, root.id)
}

/// A number that `value` does not exceed. The search gives up below `depth` ops.
fn upper_limit(ir: &Ir, value: Value, depth: usize) -> Option<i64> {
    if let Some(constant) = ir.constant_int(value) {
        return Some(constant);
    }
    let def = ir.def(value)?;
    let depth = depth.checked_sub(1)?;
    let limit = |value: Value| upper_limit(ir, value, depth);
    match def.kind() {
        kind if kind == affine::Min => {
            let applied = affine::Application::of(def);
            let of_result = |result: &AffineExpr| {
                result
                    .as_constant()
                    .or_else(|| limit(applied.operand(result.kind())?))
            };
            applied.map.results.iter().filter_map(of_result).min()
        }
        kind if kind == arith::MinSI => def.operands().iter().copied().filter_map(limit).min(),
        kind if kind == arith::MulI => [0, 1].into_iter().find_map(|side| {
            let factor = ir
                .constant_int(def.operand(side))
                .filter(|&factor| factor >= 0)?;
            limit(def.operand(1 - side))?.checked_mul(factor)
        }),
        _ => None,
    }
}

const MAX_LIMIT_DEPTH: usize = 8;

fn is_thread(processor: Processor) -> bool {
    matches!(
        processor,
        Processor::ThreadX | Processor::ThreadY | Processor::ThreadZ
    )
}

fn can_launch(root: OpRef) -> bool {
    let mut taken = Vec::new();
    let mut is_guarded = false;
    let mut reduced = None;
    for op in loops(root) {
        let parallel = ParallelOp::new(op);
        let mapping = mapping(op).unwrap_or_default();
        for (at, dimension) in mapping
            .iter()
            .enumerate()
            .filter(|(_, it)| it.processor != Processor::Sequential)
        {
            let upper = parallel.upper_bounds()[at];
            is_guarded |= !is_known(root, upper);
            let has_size = is_known(root, parallel.lower_bounds()[at])
                && is_known(root, parallel.steps()[at])
                && (is_known(root, upper) || upper_limit(op.ir, upper, MAX_LIMIT_DEPTH).is_some());
            if !has_size || taken.contains(&dimension.processor) {
                return false;
            }
            taken.push(dimension.processor);
        }
        if op.results().len() > 0 {
            if op.id == root.id
                || !is_reducible(op)
                || !mapping.iter().all(|it| is_thread(it.processor))
            {
                return false;
            }
            reduced = Some(mapping.len());
        }
        if !may_repeat_outer_ops(op) {
            return false;
        }
    }
    // A reduction takes one value from every thread of a block.
    let threads = taken
        .into_iter()
        .filter(|&processor| is_thread(processor))
        .count();
    reduced.is_none_or(|rank| rank == threads && !is_guarded)
}

/// Whether `gpu.all_reduce` can take the regions of the loop's reductions.
fn is_reducible(op: OpRef) -> bool {
    let reduce = scf::terminator(op, 0);
    let is_closed = |inner: OpRef| {
        inner
            .operands()
            .iter()
            .all(|&operand| op.ir.is_defined_within(operand, reduce.id))
    };
    op.result_types()
        .all(|ty| ty.is_signless_int() || ty.is_float())
        && reduce.walk_within(&mut |inner| {
            if is_closed(inner) {
                Walk::Descend
            } else {
                Walk::Stop
            }
        })
}

/// The buffers that some ops read and write.
#[derive(Default)]
struct Accesses {
    read: FxHashSet<Value>,
    written: FxHashSet<Value>,
    is_unknown: bool,
}

impl Accesses {
    fn add(&mut self, op: OpRef) {
        for (effect, buffers) in [
            (Effects::READ, &mut self.read),
            (Effects::WRITE, &mut self.written),
        ] {
            match op.accessed(effect) {
                Some(memrefs) => {
                    buffers.extend(memrefs.into_iter().map(|memref| op.ir.underlying(memref)))
                }
                None => self.is_unknown = true,
            }
        }
        self.is_unknown |= op.own_effects().has_any(Effects::FREE);
    }

    fn disturbs(&self, other: &Self) -> bool {
        !self.written.is_disjoint(&other.read) || !self.written.is_disjoint(&other.written)
    }
}

/// Each processor of an inner loop runs the ops around that loop too, without waiting for the others. So those ops
/// must share no buffer with the loop but for reading, and must not read what they write.
fn may_repeat_outer_ops(op: OpRef) -> bool {
    let is_spread = |child: OpRef| {
        is_mapped(child)
            && loops(child)
                .into_iter()
                .flat_map(mapping)
                .flatten()
                .any(|it| it.processor != Processor::Sequential)
    };
    if !op.children().any(is_spread) {
        return true;
    }
    let mut outer = Accesses::default();
    let mut inner = Accesses::default();
    let mut allocates = false;
    for child in op.children() {
        if is_spread(child) {
            child.for_each(|op| inner.add(op));
        } else {
            allocates |= child.is(memref::Alloc);
            child.for_each(|op| outer.add(op));
        }
    }
    let is_opaque = outer.is_unknown || allocates || inner.is_unknown && !outer.written.is_empty();
    !is_opaque
        && outer.written.is_disjoint(&outer.read)
        && !outer.disturbs(&inner)
        && !inner.disturbs(&outer)
}

fn launch(ir: &mut Ir, root: Op) {
    ir.build_at(root);
    let one = arith::index_constant(ir, 1);
    let mut groups = vec![&[][..]; 11];
    let unit = [one];
    groups[1..7].fill(&unit);
    let mut attrs = Vec::from_iter(
        ir.op(root)
            .discardable_attrs()
            .iter()
            .copied()
            .filter(|attr| attr.0 != MAPPING),
    );
    attrs.push((gpu::WORKGROUP_ATTRIBUTIONS, Attr::i64(0)));
    let launch = ir.create_grouped(gpu::Launch, &groups, &[], &attrs);
    let body = ir.add_block_to(launch, 0, &[Type::INDEX; 12]);
    let end = ir.at(Position::End(body), |ir| {
        ir.create_op(gpu::Terminator, &[], &[], &[])
    });
    ir.move_op(root, Position::Before(end));
    for op in Vec::from_iter(loops(ir.op(root)).iter().map(|op| op.id)) {
        spread(ir, launch, op);
    }
}

/// `value`, or a copy of it at the insertion point if it is a constant within `launch`.
fn hoisted(ir: &mut Ir, launch: Op, value: Value) -> Value {
    match ir.constant_int(value) {
        Some(constant) if ir.is_defined_within(value, launch) => {
            arith::index_constant(ir, constant)
        }
        _ => value,
    }
}

/// Builds `expr` of a dimension and two symbols.
fn apply(ir: &mut Ir, expr: AffineExpr, operands: [Value; 3]) -> Value {
    let map = AffineMap {
        dims: 1,
        symbols: 2,
        results: vec![expr],
    };
    ir.create_with(
        affine::Apply,
        &operands,
        Type::INDEX,
        &[("map", map.attr())],
    )
}

/// Replaces the loop `op` within `launch` by its body, on counters that come from the ids of the launch.
fn spread(ir: &mut Ir, launch: Op, op: Op) {
    let parallel = ParallelOp::new(ir.op(op));
    let body = parallel.body();
    let [lower, upper, steps, inits] = [
        parallel.lower_bounds(),
        parallel.upper_bounds(),
        parallel.steps(),
        parallel.inits(),
    ]
    .map(Values::from);
    let [input, first, second] = [
        AffineExpr::dim(0),
        AffineExpr::symbol(0),
        AffineExpr::symbol(1),
    ];
    let through = |map: Attr, expr| {
        map.get()
            .map_or(expr, |map: &AffineMap| map.replace(&[expr])[0])
    };

    ir.build_at(op);
    let mut counters = Values::new();
    for (at, dimension) in mapping(ir.op(op))
        .unwrap_or_default()
        .into_iter()
        .enumerate()
    {
        if dimension.processor == Processor::Sequential {
            let sequence = ir.create_op(scf::For, &[lower[at], upper[at], steps[at]], &[], &[]);
            counters.extend(enter(ir, sequence, &[Type::INDEX]));
            continue;
        }
        let axis = dimension.processor as usize;
        let id = ir.args(scf::body(ir.op(launch), 0))[axis];
        let [step, start] = [steps[at], lower[at]].map(|value| hoisted(ir, launch, value));
        let counter = apply(
            ir,
            through(dimension.map, input) * first + second,
            [id, step, start],
        );
        counters.push(counter);

        // The launch is as large as the loop can get. If that varies, the ids beyond its end do nothing.
        let is_exact = is_known(ir.op(launch), upper[at]);
        let size = ir.at(Position::Before(launch), |ir| {
            let limit = match upper_limit(ir, upper[at], MAX_LIMIT_DEPTH) {
                Some(limit) if !is_exact => arith::index_constant(ir, limit),
                _ => hoisted(ir, launch, upper[at]),
            };
            let [start, step] = [lower[at], steps[at]].map(|value| hoisted(ir, launch, value));
            let rounds = (input - first).combine(spv_ir::AffineOp::CeilDiv, second);
            apply(ir, through(dimension.bound, rounds), [limit, start, step])
        });
        ir.set_operand(launch, axis, size);
        if !is_exact {
            let is_inside = arith::compare(ir, CmpIPredicate::Slt, counter, upper[at]);
            let guard = ir.create_op(scf::If, &[is_inside], &[], &[]);
            enter(ir, guard, &[]);
        }
    }

    let reduce = scf::terminator(ir.op(op), 0).id;
    ir.inline_block(body, ir.position(), &counters);
    ir.build_at(reduce);
    let results = Values::from_iter(
        inits
            .iter()
            .enumerate()
            .map(|(index, &init)| all_reduce(ir, reduce, index, init)),
    );
    ir.erase(reduce);
    ir.replace_op(op, &results);
}

/// Gives `op` a block that only yields, goes on building in that, and returns its argument.
fn enter(ir: &mut Ir, op: Op, args: &[Type]) -> Option<Value> {
    let block = ir.add_block_to(op, 0, args);
    let end = ir.at(Position::End(block), |ir| {
        ir.create_op(scf::Yield, &[], &[], &[])
    });
    ir.set_position(Position::Before(end));
    ir.args(block).first().copied()
}

/// Builds reduction `index` of an `scf.reduce` over the threads of a block.
fn all_reduce(ir: &mut Ir, reduce: Op, index: usize, init: Value) -> Value {
    let ty = ir.ty(init);
    let op = ir.create_op(gpu::AllReduce, &[ir.op(reduce).operand(index)], &[ty], &[]);
    ir.clone_region(
        ir.op(reduce).region(index),
        ir.op(op).region(0),
        None,
        &mut CloneMap::default(),
    );
    let old = scf::terminator(ir.op(op), 0);
    let combined = old.operand(0);
    let old = old.id;
    ir.at(Position::Before(old), |ir| {
        ir.create_op(gpu::Yield, &[combined], &[], &[])
    });
    ir.erase(old);

    let total = ir.op(op).result(0);
    let is_sum = ir
        .def(combined)
        .is_some_and(|def| (def.is(arith::AddF) || def.is(arith::AddI)) && def.prev().is_none());
    if is_sum && ir.constant(init).and_then(Attr::as_bits) == Some(0) {
        return total;
    }
    gpu::combine(ir, op, [init, total])
}
