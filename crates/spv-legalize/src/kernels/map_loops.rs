//! `--gpu-map-parallel-loops`: the outermost `scf.parallel` goes to the blocks, and the next to their threads.

use spv_ir::{AffineMap, Attr, Op, OpRef, Result};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::gpu::{LoopDimMap, Processor};
use spv_source::scf::{self, ParallelOp};

/// The attribute of an `scf.parallel` that holds a [`LoopDimMap`] for each dimension.
pub(super) const MAPPING: &str = "mapping";

pub static PASS: PassDef = PassDef::new(
    "gpu-map-parallel-loops",
    "Choose the blocks or threads that run each scf.parallel",
    run,
)
.function_by_function()
.options(&[OptionDef::choice(
    "mapping-policy",
    &["outermost-first", "innermost-first"],
    "Which dimension of a loop gets the x axis",
)]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let is_reversed = cx.options.text("mapping-policy") == "innermost-first";
    let is_outermost =
        |op: OpRef| op.is(scf::Parallel) && !op.ancestors().any(|outer| outer.is(scf::Parallel));
    let mut pending = Vec::from_iter(
        cx.ir
            .op(root)
            .find_all(is_outermost)
            .into_iter()
            .map(|op| (op, 0)),
    );
    while let Some((op, depth)) = pending.pop() {
        let parallel = ParallelOp::new(cx.ir.op(op));
        if parallel.attr(MAPPING).is_some() {
            continue;
        }
        pending.extend(
            parallel
                .children()
                .filter(|inner| inner.is(scf::Parallel))
                .map(|inner| (inner.id, depth + 1)),
        );
        let axes: &[Processor] = match depth {
            0 => &[Processor::BlockX, Processor::BlockY, Processor::BlockZ],
            1 => &[Processor::ThreadX, Processor::ThreadY, Processor::ThreadZ],
            _ => &[],
        };
        let rank = parallel.steps().len();
        let identity = AffineMap::identity(1).attr();
        let mapping = Vec::from_iter((0..rank).map(|at| {
            let axis = if is_reversed {
                rank.min(3).checked_sub(at + 1)
            } else {
                Some(at)
            };
            let processor = axis
                .and_then(|axis| axes.get(axis).copied())
                .unwrap_or(Processor::Sequential);
            Attr::of(LoopDimMap {
                processor,
                map: identity,
                bound: identity,
            })
        }));
        cx.ir.set_attr(op, MAPPING, Attr::array(&mapping));
    }
    Ok(())
}
