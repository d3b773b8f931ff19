//! Where the threads of a block, or of a subgroup, may take different ways.

use spv_grammar::StorageClass;
use spv_ir::{IdMap, Op, OpRef, Traits, Value};
use spv_source::gpu::{self, Dimension};
use spv_source::{arith, memref, scf};
use spv_spirv::EnumAttr;

/// The values of a kernel that may differ within a group of its threads. It errs towards saying that they do.
pub(super) struct Uniformity {
    varies: IdMap<Value, bool>,
}

/// Whether the results of `op` may differ between threads even when its operands do not.
fn is_source(op: OpRef) -> bool {
    let kind = op.kind();
    if kind.belongs_to(&gpu::DIALECT) {
        return ![
            gpu::BlockId,
            gpu::BlockDim,
            gpu::GridDim,
            gpu::SubgroupSize,
            gpu::NumSubgroups,
        ]
        .contains(&kind);
    }
    let is_private = || {
        op.operand_type(0)
            .memory_space()
            .and_then(StorageClass::from_attr)
            == Some(StorageClass::Function)
    };
    kind == memref::AtomicRmw
        || kind == memref::GenericAtomicRmw
        || kind == memref::Load && is_private()
}

/// Whether `op` gives one result to all lanes of a subgroup, if the rows of a block are whole subgroups of `size`.
fn is_same_in_subgroup(op: OpRef, size: u32) -> bool {
    let is_position = |op: OpRef| op.is(gpu::ThreadId) || op.is(gpu::GlobalId);
    let divides_position = || op.operand_def(0).is_some_and(is_position);
    let constant = || op.ir.constant_int(arith::BinaryOp::new(op).rhs());
    match op.kind() {
        kind if kind == gpu::SubgroupReduce => gpu::cluster_size(op).is_none(),
        kind if kind == arith::DivUI || kind == arith::DivSI => {
            divides_position() && constant().is_some_and(|divisor| divisor % i64::from(size) == 0)
        }
        kind if kind == arith::ShRUI || kind == arith::ShRSI => {
            divides_position() && constant().is_some_and(|bits| bits >= size.ilog2().into())
        }
        _ if is_position(op) => gpu::dimension(op) != Dimension::X,
        kind => [gpu::SubgroupId, gpu::SubgroupBroadcast, gpu::AllReduce].contains(&kind),
    }
}

impl Uniformity {
    pub fn within_block(kernel: OpRef) -> Self {
        Self::new(kernel, |_| false)
    }

    pub fn within_subgroup(kernel: OpRef, size: u32) -> Self {
        Self::new(kernel, |op| is_same_in_subgroup(op, size))
    }

    /// `is_same` knows the ops whose results are uniform whatever their operands are.
    fn new(kernel: OpRef, is_same: impl Fn(OpRef) -> bool) -> Self {
        let ir = kernel.ir;
        let mut varies = IdMap::default();
        let mut seen = IdMap::<Op, bool>::default();
        let mut pending = Vec::from_iter(
            kernel
                .find_all(|op| is_source(op) && !is_same(op))
                .into_iter()
                .flat_map(|op| ir.op(op).results()),
        );
        while let Some(value) = pending.pop() {
            if varies.set(value, true) {
                continue;
            }
            for used in ir.uses(value) {
                let user = ir.op(used.op);
                if is_same(user) {
                    continue;
                }
                // What a terminator passes on reaches the results and the arguments of its parent.
                let owner = match user.parent() {
                    Some(parent) if user.has(Traits::TERMINATOR) => parent,
                    _ => user,
                };
                let args = |index| owner.entry(index).map_or(&[][..], |entry| ir.args(entry));
                let has_counter = owner.is(scf::For);
                if user.is(scf::For) && used.index < 3 {
                    pending.push(args(0)[0]);
                }
                if owner.id != kernel.id && !seen.set(owner.id, true) {
                    let carried = (0..owner.regions().len()).flat_map(args);
                    pending.extend(owner.results());
                    pending.extend(carried.skip(has_counter.into()));
                }
            }
        }
        Self { varies }
    }

    /// Whether threads that reach `op` together may run different regions of it, or run them differently often.
    pub fn may_diverge(&self, op: OpRef) -> bool {
        let deciding = match op.kind() {
            kind if kind == scf::For => &op.operands()[..3],
            kind if kind == scf::While => &scf::terminator(op, 0).operands()[..1],
            _ => op.operands(),
        };
        deciding.iter().any(|&value| self.varies.get(value))
    }
}
