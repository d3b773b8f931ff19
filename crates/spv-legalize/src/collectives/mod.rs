//! `--gpu-emulate-collectives`: threads exchange values through workgroup memory where the target has no op for it.
//!
//! `gpu.all_reduce` always goes this way. If one subgroup op of a kernel has to, all do, so that they agree on
//! what a subgroup is.

mod uniformity;

use crate::Code;
use rustc_hash::FxHashMap;
use spv_grammar::{Capability, Enumerant, StorageClass, Version};
use spv_ir::{Attr, Block, Ir, Op, OpRef, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::gpu::{self, Dimension, ShuffleMode};
use spv_source::memref;
use spv_spirv::{EnumAttr, TargetEnv};

use crate::kernels;
use uniformity::Uniformity;

pub static PASS: PassDef = PassDef::new(
    "gpu-emulate-collectives",
    "Do reductions and shuffles through workgroup memory where the target must",
    run,
)
.function_by_function();

/// The threads of an emulated subgroup.
const LANES: i64 = 32;

fn run(cx: &mut PassContext, root: Op) -> Result {
    kernels(cx.ir.op(root))
        .into_iter()
        .try_for_each(|kernel| emulate(cx.ir, kernel))
}

/// The capability that `op` needs to run on the device's own subgroups, if it is a subgroup op.
fn capability(op: OpRef) -> Option<Capability> {
    use Capability::*;
    Some(match op.kind() {
        kind if kind == gpu::SubgroupReduce && gpu::cluster_size(op).is_some() => {
            GroupNonUniformClustered
        }
        kind if kind == gpu::SubgroupReduce => GroupNonUniformArithmetic,
        kind if kind == gpu::Shuffle => GroupNonUniformShuffle,
        kind if kind == gpu::Rotate => GroupNonUniformRotateKHR,
        kind if kind == gpu::SubgroupBroadcast => GroupNonUniformBallot,
        kind if [
            gpu::LaneId,
            gpu::SubgroupId,
            gpu::SubgroupSize,
            gpu::NumSubgroups,
        ]
        .contains(&kind) =>
        {
            GroupNonUniform
        }
        _ => return None,
    })
}

/// Whether the device's own op gives exactly what `op` means. Types of other widths need a feature that SPIR-V
/// cannot ask for, and the device's minimum and maximum drop NaNs.
fn is_exact_natively(op: OpRef) -> bool {
    let keeps_nans = op.is(gpu::SubgroupReduce)
        && matches!(
            gpu::reduction(op),
            Some(gpu::Reduction::MinimumF | gpu::Reduction::MaximumF)
        );
    let is_strided = op.is(gpu::SubgroupReduce) && gpu::cluster_stride(op) != 1;
    !keeps_nans && !is_strided && op.result_type(0).bits().is_none_or(|bits| bits == 32)
}

fn emulate(ir: &mut Ir, kernel: Op) -> Result {
    let op = ir.op(kernel);
    let env = TargetEnv::lookup(ir.op(kernel));
    let mut ops = op.find_all(|op| capability(op).is_some());
    let missing = ops
        .iter()
        .filter_map(|&op| capability(ir.op(op)))
        .find(|&needed| !env.allows(needed));
    let has_native_ops = env.version() >= Version::V1_3;
    if has_native_ops && missing.is_none() && ops.iter().all(|&op| is_exact_natively(ir.op(op))) {
        ops.clear();
    }
    if !ops.is_empty() {
        let uniformity = Uniformity::new(op);
        let is_divergent = |op: &OpRef| !op.operands().is_empty() && !uniformity.all_reach(*op);
        match (
            ops.iter().map(|&op| ir.op(op)).find(is_divergent),
            missing.and_then(Enumerant::name),
        ) {
            (Some(divergent), Some(missing)) => {
                let error = divergent
                    .error("cannot be emulated where the threads of a workgroup may have diverged");
                return Err(error.help(format!(
                    "the target lacks the {missing} capability; pass --features=+{missing}"
                )));
            }
            (Some(_), None) => ops.clear(),
            (None, _) => {}
        }
    }
    if ops.is_empty() {
        let whole = env.limits().subgroup_size.into();
        op.find_all(|op| op.is(gpu::Shuffle))
            .into_iter()
            .for_each(|shuffle| shuffle_by_lane(ir, shuffle, whole));
    }
    let op = ir.op(kernel);
    ops.extend(op.find_all(|op| op.is(gpu::AllReduce)));
    let size = op
        .attr("known_block_size")
        .and_then(|size| <[i64; 3]>::try_from(Vec::from_iter(size.ints())).ok());
    let (Some(body), Some(size), false) = (op.entry(0), size, ops.is_empty()) else {
        return Ok(());
    };

    ir.set_position(ir.start_of(body));
    ir.set_current_loc(ir.op(kernel).loc());
    let c = Code::new(ir);
    let id = |axis| gpu::coordinate(&mut c.edit(), gpu::ThreadId, axis);
    let thread = c.add(
        c.mul(
            c.add(c.mul(id(Dimension::Z), size[1]), id(Dimension::Y)),
            size[0],
        ),
        id(Dimension::X),
    );
    let mut group = Workgroup {
        c: &c,
        body,
        thread,
        threads: size.iter().product(),
        scratch: FxHashMap::default(),
    };
    for op in ops {
        c.edit().build_at(op);
        let results = group.rewrite(op);
        c.edit().replace_op(op, &results);
    }
    Ok(())
}

/// The lane from which the shuffle `op` reads for `lane`, and whether that is within its width. If not, it is `lane`.
fn shuffle_source(c: &Code, op: Op, lane: Value) -> (Value, Value) {
    let [offset, width] = [1, 2].map(|index| c.ir().op(op).operand(index));
    let own = c.resize(lane, Type::I32);
    let source = match c.attr(op, "mode").and_then(ShuffleMode::from_attr) {
        Some(ShuffleMode::Xor) => c.xor(own, offset),
        Some(ShuffleMode::Up) => c.sub(own, offset),
        Some(ShuffleMode::Down) => c.add(own, offset),
        _ => offset,
    };
    let is_valid = c.below(source, width);
    (c.select(is_valid, source, own), is_valid)
}

/// SPIR-V's shuffles have no width, so each thread works out its lane, and reads that of the `whole` subgroup.
fn shuffle_by_lane(ir: &mut Ir, op: Op, whole: i64) {
    ir.build_at(op);
    let old_validity = ir.op(op).result(1);
    let c = Code::new(ir);
    let (source, is_valid) = shuffle_source(&c, op, c.create(gpu::LaneId, &[], Type::INDEX));
    let width = c.int(Type::I32, whole);
    ir.splice_operands(op, 1..3, &[source, width]);
    ir.set_attr(op, "mode", ShuffleMode::Idx.attr());
    ir.replace_uses(old_validity, is_valid);
}

struct Workgroup<'a, 'ir> {
    c: &'a Code<'ir>,
    body: Block,
    /// This thread's number, and how many there are.
    thread: Value,
    threads: i64,
    /// A slot for each thread, by type.
    scratch: FxHashMap<Type, Value>,
}

impl Workgroup<'_, '_> {
    fn rewrite(&mut self, op: Op) -> Values {
        let c = self.c;
        let kind = self.c.ir().op(op).kind();
        let operands = Values::from_slice(c.ir().op(op).operands());
        // These attributes are unsigned, as the verifier reads them.
        let number = |name| {
            c.attr(op, name)
                .and_then(Attr::as_u64)
                .map(|number| number as i64)
        };
        let lane = c.rem(self.thread, LANES);
        let span = (self.threads as u64).next_power_of_two() as i64;
        let as_index = |value| c.resize(value, Type::INDEX);
        let values: &[Value] = match kind {
            _ if kind == gpu::LaneId => &[lane],
            _ if kind == gpu::SubgroupId => &[c.div(self.thread, LANES)],
            _ if kind == gpu::SubgroupSize => &[c.index(LANES)],
            _ if kind == gpu::NumSubgroups => &[c.index((self.threads + LANES - 1) / LANES)],
            _ if kind == gpu::AllReduce => &[self.reduce(op, span, 1)],
            _ if kind == gpu::SubgroupReduce => {
                // Beyond the workgroup there is no thread, and the numbers might not fit an index.
                let within = |name| number(name).map(|number| number.min(span));
                &[self.reduce(
                    op,
                    within("cluster_size").unwrap_or(LANES),
                    within("cluster_stride").unwrap_or(1),
                )]
            }
            _ if kind == gpu::SubgroupBroadcast => &[self.fetch(
                operands[0],
                operands
                    .get(1)
                    .map_or_else(|| c.index(0), |&lane| as_index(lane)),
            )],
            _ if kind == gpu::Rotate => {
                let offset = number("offset").unwrap_or(0);
                let width = number("width").unwrap_or(LANES);
                let source = c.add(
                    c.sub(lane, c.rem(lane, width)),
                    c.rem(c.add(lane, offset), width),
                );
                &[self.fetch(operands[0], source), c.below(lane, width)]
            }
            _ => {
                let (source, is_valid) = shuffle_source(c, op, lane);
                &[self.fetch(operands[0], as_index(source)), is_valid]
            }
        };
        values.into()
    }

    fn barrier(&self) {
        self.c.edit().create_op(gpu::Barrier, &[], &[], &[]);
    }

    /// Puts each thread's `value` in its slot, where all can see it.
    fn publish(&mut self, value: Value) -> Value {
        let c = self.c;
        let start = self.c.ir().start_of(self.body);
        let ty = Type::memref(
            &[self.threads],
            c.ty(value),
            None,
            Some(StorageClass::Workgroup.attr()),
        );
        let slots = *self.scratch.entry(ty).or_insert_with(|| {
            c.at(start, || {
                crate::views::flatten::allocate(c, memref::Alloc, ty)
            })
        });
        c.store(value, slots, &[self.thread]);
        self.barrier();
        slots
    }

    /// Reads the slot of `thread`, and waits until the slots can be used again.
    fn collect(&self, slots: Value, thread: Value) -> Value {
        let value = self.c.load(slots, &[thread]);
        self.barrier();
        value
    }

    /// The `value` of the thread at `lane` of this subgroup, or this thread's own if there is none.
    fn fetch(&mut self, value: Value, lane: Value) -> Value {
        let c = self.c;
        let slots = self.publish(value);
        let source = c.add(c.sub(self.thread, c.rem(self.thread, LANES)), lane);
        self.collect(
            slots,
            c.select(
                c.and(c.below(lane, LANES), c.below(source, self.threads)),
                source,
                self.thread,
            ),
        )
    }

    /// Reduces, in order, each cluster of `size` threads that lie `stride` apart. Both are powers of two.
    fn reduce(&mut self, op: Op, size: i64, stride: i64) -> Value {
        let c = self.c;
        let operand = self.c.ir().op(op).operand(0);
        let slots = self.publish(operand);
        let rank = c.rem(c.div(self.thread, stride), size);
        for distance in (0..size.ilog2())
            .map(|step| 1i64 << step)
            .take_while(|distance| distance * stride < self.threads)
        {
            let partner = c.add(self.thread, distance * stride);
            c.when(
                c.and(
                    c.eq(c.rem(rank, 2 * distance), 0),
                    c.below(partner, self.threads),
                ),
                || {
                    let pair = [c.load(slots, &[self.thread]), c.load(slots, &[partner])];
                    let combined = gpu::combine(&mut c.edit(), op, pair);
                    c.store(combined, slots, &[self.thread]);
                },
            );
            self.barrier();
        }
        self.collect(slots, c.sub(self.thread, c.mul(rank, stride)))
    }
}
