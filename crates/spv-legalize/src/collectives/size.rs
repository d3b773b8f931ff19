//! Decides a kernel's one subgroup size, and whether its subgroups are the device's own.

use rustc_hash::FxHashSet;
use spv_grammar::Capability;
use spv_ir::{Attr, OpRef, Result, SymbolTables, Value};
use spv_source::{arith, func, gpu, scf};
use spv_spirv::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnv};

use super::uniformity::Uniformity;
use super::{is_exchange, is_query, native};

/// No block has more threads, so a wider subgroup would change nothing.
const MAX_SIZE: u32 = 1 << 16;

/// The width that a shuffle is taken to have if that is known only at run time.
const USUAL_WIDTH: i64 = 32;

/// The subgroups of a kernel that can tell that it has any.
#[derive(Clone, Copy)]
pub struct Subgroups {
    /// The lanes of each: a power of two.
    pub size: u32,
    /// Whether they are the device's, so that a host must ask for this size and for full subgroups.
    pub is_native: bool,
}

impl Subgroups {
    /// The attribute in which a kernel carries them.
    pub const ATTR: &str = "spv_opt.subgroups";

    pub(super) fn attr(self) -> Attr {
        Attr::dictionary(&[
            ("native", Attr::bool(self.is_native)),
            ("size", Attr::i64(self.size.into())),
        ])
    }

    /// Reads the value of [`Self::ATTR`].
    pub fn from_attr(attr: Attr) -> Option<Self> {
        Some(Subgroups {
            size: attr.entry("size")?.as_i64()?.try_into().ok()?,
            is_native: attr.entry("native")?.as_bool()?,
        })
    }

    pub(super) fn choose(kernel: OpRef, block: &[i64], env: TargetEnv) -> Result<Option<Self>> {
        let ops = |wanted: fn(OpRef) -> bool| {
            Vec::from_iter(
                kernel
                    .find_all(wanted)
                    .into_iter()
                    .map(|op| kernel.ir.op(op)),
            )
        };
        let exchanges = ops(is_exchange);
        let matrix = ops(|op| op.kind().name().starts_with("gpu.subgroup_mma_"))
            .pop()
            .filter(|_| env.allows(Capability::CooperativeMatrixKHR));
        if exchanges.is_empty() && matrix.is_none() && ops(is_query).is_empty() {
            return Ok(None);
        }

        let limits = env.limits();
        let least = least_subgroup_size(kernel);
        let preferred = least.max(limits.subgroup_size as u32);
        let offered = limits.min_subgroup_size.unwrap_or(limits.subgroup_size)
            ..=limits.max_subgroup_size.unwrap_or(limits.subgroup_size);
        // Vulkan promises full subgroups only if they divide the block's first size.
        let device_size = (least.ilog2()..=MAX_SIZE.ilog2())
            .map(|power| 1u32 << power)
            .filter(|&size| offered.contains(&(size as i32)) && block[0] % i64::from(size) == 0)
            .min_by_key(|size| size.ilog2().abs_diff(preferred.ilog2()));
        let uniformity = Uniformity::within_subgroup(kernel, device_size.unwrap_or(preferred));
        let lacking = exchanges
            .iter()
            .find(|&&op| !native::can_run(op, env) || is_in_ragged_loop(op, &uniformity));

        // Queries alone are answered as cheaply from the thread's number, and then any device will do.
        let gains = matrix.is_some() || !exchanges.is_empty();
        if let Some(size) = device_size
            && gains
            && lacking.is_none()
        {
            return Ok(Some(Subgroups {
                size,
                is_native: true,
            }));
        }
        if let Some(matrix) = matrix {
            let error = matrix.error("needs the device's own subgroups");
            return Err(match lacking {
                Some(op) => error.note(op.loc(), "but the target cannot run this op on them"),
                None => error.help(format!(
                    "they must have at least {least} lanes and divide the block's first size, {}",
                    block[0]
                )),
            });
        }
        Ok(Some(Subgroups {
            size: preferred,
            is_native: false,
        }))
    }
}

/// Whether lanes leave a loop around `op` in different rounds. A driver may then let rounds overlap, and does.
fn is_in_ragged_loop(op: OpRef, uniformity: &Uniformity) -> bool {
    let mut loops = op
        .ancestors()
        .filter(|outer| outer.is(scf::For) || outer.is(scf::While));
    loops.any(|outer| uniformity.may_diverge(outer))
}

/// The fewest lanes that subgroups must have for `function`, and for all that it calls or launches: a power of two.
pub fn least_subgroup_size(function: OpRef) -> u32 {
    let mut symbols = SymbolTables::default();
    let mut seen = FxHashSet::from_iter([function.id]);
    let mut pending = vec![function];
    let mut least = 1;
    while let Some(function) = pending.pop() {
        let abi = function.attr(ENTRY_POINT_ABI);
        let requested = abi.and_then(|abi| abi.get::<EntryPointAbi>()?.subgroup_size);
        least = least.max(requested.unwrap_or(1).into());
        function.for_each(|op| {
            least = least.max(lanes_named_by(op).unwrap_or(1));
            let reference = match op.kind() {
                kind if kind == func::Call => "callee",
                kind if kind == gpu::LaunchFunc => "kernel",
                _ => return,
            };
            if let Some(callee) = symbols.lookup(op, op.required(reference))
                && seen.insert(callee.id)
            {
                pending.push(callee);
            }
        });
    }
    (least.min(MAX_SIZE.into()) as u32).next_power_of_two()
}

/// How many lanes `op` counts on.
fn lanes_named_by(op: OpRef) -> Option<i64> {
    match op.kind() {
        kind if kind == gpu::Shuffle => {
            let width = gpu::ShuffleOp::new(op).width();
            match op.ir.constant_int(width) {
                None if is_subgroup_size(op, width) => None,
                None => Some(USUAL_WIDTH),
                known => known,
            }
        }
        kind if kind == gpu::Rotate => Some(gpu::RotateOp::new(op).width() as i64),
        kind if kind == gpu::SubgroupReduce => {
            let span = gpu::cluster_size(op)?.saturating_mul(gpu::cluster_stride(op));
            Some(span.min(MAX_SIZE.into()) as i64)
        }
        kind if kind == gpu::SubgroupBroadcast => {
            Some(op.ir.constant_int(gpu::BroadcastOp::new(op).lane()?)? + 1)
        }
        _ => None,
    }
}

fn is_subgroup_size(user: OpRef, width: Value) -> bool {
    user.ir
        .def(width)
        .filter(|cast| cast.is(arith::IndexCast) || cast.is(arith::IndexCastUI))
        .and_then(|cast| cast.operand_def(0))
        .is_some_and(|source| source.is(gpu::SubgroupSize))
}
