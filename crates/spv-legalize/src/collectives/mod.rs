//! `--gpu-emulate-collectives`: settles each kernel's subgroups, and lets threads exchange values through workgroup
//! memory where the device cannot.
//!
//! A kernel has one subgroup size. Either all of its subgroup ops run on the device's subgroups, or none does.

mod divergence;
mod emulated;
mod native;
mod size;
mod uniformity;
mod workgroup;

use spv_ir::{Attr, Ir, Op, OpRef, Result, Type, Value};
use spv_pass::{PassContext, PassDef};
use spv_source::gpu::{self, ShuffleMode};
use spv_spirv::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnv};

use crate::{Code, kernels};
pub use size::{Subgroups, least_subgroup_size};
use workgroup::Workgroup;

pub static PASS: PassDef = PassDef::new(
    "gpu-emulate-collectives",
    "Settle the subgroup size, and do reductions and shuffles through workgroup memory where the target must",
    run,
)
.function_by_function();

fn run(cx: &mut PassContext, root: Op) -> Result {
    for kernel in kernels(cx.ir.op(root)) {
        legalize(cx.ir, kernel)?;
    }
    Ok(())
}

/// Whether `op` moves values between the lanes of a subgroup.
fn is_exchange(op: OpRef) -> bool {
    [
        gpu::SubgroupReduce,
        gpu::Shuffle,
        gpu::Rotate,
        gpu::SubgroupBroadcast,
    ]
    .contains(&op.kind())
}

/// Whether `op` asks about the subgroups of its block.
fn is_query(op: OpRef) -> bool {
    [
        gpu::LaneId,
        gpu::SubgroupId,
        gpu::SubgroupSize,
        gpu::NumSubgroups,
    ]
    .contains(&op.kind())
}

fn legalize(ir: &mut Ir, kernel: Op) -> Result {
    let function = ir.op(kernel);
    let Some(body) = function.entry(0) else {
        return Ok(());
    };
    let Some(block) = gpu::FuncOp::new(function).block_size() else {
        return Ok(());
    };
    let env = TargetEnv::lookup(function);
    let subgroups = Subgroups::choose(function, &block, env)?;
    let reductions = function.find_all(|op| op.is(gpu::AllReduce));
    forget_requested_size(ir, kernel);
    if subgroups.is_none() && reductions.is_empty() {
        return Ok(());
    }

    ir.set_position(ir.start_of(body));
    ir.set_current_loc(ir.op(kernel).loc());
    let c = Code::new(ir);
    let mut group = match subgroups {
        None => Workgroup::new(&c, &block),
        Some(Subgroups { size, is_native }) if is_native => {
            native::rewrite(&c, kernel, &block, size.into())
        }
        Some(Subgroups { size, .. }) => {
            let mut group = Workgroup::new(&c, &block);
            emulated::rewrite(&mut group, kernel, size.into());
            group
        }
    };
    // Mesa's CPU driver miscounts the subgroups of a block whose rows do not fill them.
    let has_whole_rows = block[0] % 32 == 0;
    let has_emulated_subgroups = subgroups.is_some_and(|subgroups| !subgroups.is_native);
    for &op in &reductions {
        c.edit().build_at(op);
        let has_native_op = native::can_run(c.ir().op(op), env);
        let total = if has_native_op && has_whole_rows {
            let is_in_loop = c.ir().op(op).ancestors().any(OpRef::is_loop);
            let is_last = reductions.last() == Some(&op) && !is_in_loop;
            group.all_reduce_by_subgroups(op, has_emulated_subgroups || !is_last)
        } else {
            group.all_reduce(op)
        };
        c.edit().replace_op(op, &[total]);
    }
    if let Some(subgroups) = subgroups {
        ir.set_attr(kernel, Subgroups::ATTR, subgroups.attr());
    }
    Ok(())
}

/// The ABI attribute's size was only a least one.
fn forget_requested_size(ir: &mut Ir, kernel: Op) {
    let abi = ir.op(kernel).attr(ENTRY_POINT_ABI);
    if let Some(abi) = abi.and_then(Attr::get::<EntryPointAbi>) {
        let rest = EntryPointAbi {
            subgroup_size: None,
            ..abi.clone()
        };
        ir.set_attr(kernel, ENTRY_POINT_ABI, Attr::of(rest));
    }
}

/// Builds the result of the `gpu.all_reduce` `op` through workgroup memory, for a block of these sizes.
pub fn all_reduce_through_memory(ir: &mut Ir, op: Op, block: &[i64]) -> Value {
    Workgroup::new(&Code::new(ir), block).all_reduce(op)
}

/// The value that the exchange or reduction `op` takes from its own thread.
fn contribution(c: &Code, op: Op) -> Value {
    c.ir().op(op).operand(0)
}

/// The lane from which the shuffle or rotation `op` reads for `lane`, as an i32, and whether both are within its width.
/// If they are not, it reads from `lane`.
fn source_lane(c: &Code, op: Op, lane: Value) -> (Value, Value) {
    let own = c.resize(lane, Type::I32);
    let shuffle =
        gpu::ShuffleOp::of(c.ir().op(op)).map(|it| (it.mode(), [it.offset(), it.width()]));
    let mode = shuffle.map(|(mode, _)| mode);
    let [offset, width] = shuffle.map(|(_, numbers)| numbers).unwrap_or_else(|| {
        let numbers = {
            let ir = c.ir();
            let rotate = gpu::RotateOp::new(ir.op(op));
            [rotate.offset(), rotate.width()]
        };
        numbers.map(|number| c.int(Type::I32, number as i64))
    });
    let source = match mode {
        Some(ShuffleMode::Xor) => c.xor(own, offset),
        Some(ShuffleMode::Up) => c.sub(own, offset),
        Some(ShuffleMode::Down) => c.add(own, offset),
        Some(ShuffleMode::Idx) => offset,
        None => c.rem(c.add(own, offset), width),
    };
    let is_valid = c.and(c.below(own, width), c.below(source, width));
    (c.select(is_valid, source, own), is_valid)
}
