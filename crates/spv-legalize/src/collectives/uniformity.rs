//! Which ops all threads of a workgroup reach together.

use spv_grammar::StorageClass;
use spv_ir::{IdMap, Op, OpRef, Traits, Value};
use spv_source::{gpu, memref, scf};
use spv_spirv::EnumAttr;

/// The values of a kernel that may differ between its threads. It errs towards saying that they do.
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

impl Uniformity {
    pub fn new(kernel: OpRef) -> Self {
        let (ir, mut varies, mut seen) =
            (kernel.ir, IdMap::default(), IdMap::<Op, bool>::default());
        let mut pending = Vec::from_iter(
            kernel
                .find_all(is_source)
                .into_iter()
                .flat_map(|op| ir.op(op).results()),
        );
        while let Some(value) = pending.pop() {
            if varies.set(value, true) {
                continue;
            }
            for used in ir.uses(value) {
                let user = ir.op(used.op);
                let owner = user
                    .parent()
                    .filter(|_| user.has(Traits::TERMINATOR))
                    .unwrap_or(user);
                let args = |index| owner.entry(index).map_or(&[][..], |entry| ir.args(entry));
                let has_counter = owner.is(scf::For);
                if user.is(scf::For) && used.index < 3 {
                    pending.push(args(0)[0]);
                }
                if owner.id != kernel.id && !seen.set(owner.id, true) {
                    pending.extend(
                        owner.results().chain(
                            (0..owner.regions().len())
                                .flat_map(args)
                                .skip(has_counter.into())
                                .copied(),
                        ),
                    );
                }
            }
        }
        Self { varies }
    }

    /// Whether the threads of a workgroup either all run `op` or none does.
    pub fn all_reach(&self, op: OpRef) -> bool {
        op.ancestors().take_while(|up| !up.is(gpu::Func)).all(|up| {
            let deciding = match up.kind() {
                kind if kind == scf::For => &up.operands()[..3],
                kind if kind == scf::While => &scf::terminator(up, 0).operands()[..1],
                _ => up.operands(),
            };
            deciding.iter().all(|&value| !self.varies.get(value))
        })
    }
}
