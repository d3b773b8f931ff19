//! Makes kernels stand alone: outlined from their launches, with their calls inlined.

pub(crate) mod attach_target;
pub(crate) mod calls;
pub(crate) mod launch_loops;
pub(crate) mod launch_sizes;
pub(crate) mod map_loops;
mod matrices;
pub(crate) mod outline;
pub(crate) mod prepare;
pub(crate) mod printf;
pub(crate) mod sink;

use spv_ir::{Op, OpRef};
use spv_source::gpu;

/// The kernels within `root`.
pub fn kernels(root: OpRef) -> Vec<Op> {
    root.find_all(|op| op.is(gpu::Func) && gpu::is_kernel(op))
}
