//! Which memories the threads of a launch share, and which of them they may write. Only those can have a data race.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Effects, OpRef, Traits, Value};
use spv_source::{func, gpu};

use crate::memory::{Descriptor, Reachable};
use crate::thread::Machine;
use crate::translate::lane_count;
use crate::value::{Fallible, Format, Lane};

/// The values that a launch of `kernel` passes.
pub fn parameters(kernel: OpRef) -> Vec<Value> {
    if kernel.is(gpu::Launch) {
        return gpu::captured_values(kernel);
    }
    let arguments = kernel.entry(0).map_or(&[][..], |body| kernel.ir.args(body));
    let count = func::signature(kernel).0.len();
    arguments.iter().copied().take(count).collect()
}

/// Whether `kernel` may write the memory of `memref`. Where it loses track of a view, it says so.
fn may_write(kernel: OpRef, memref: Value) -> bool {
    let ir = kernel.ir;
    let mut seen = FxHashSet::default();
    let mut pending = vec![memref];
    while let Some(view) = pending.pop() {
        for user in ir.users(view).filter(|user| kernel.contains(user.id)) {
            let passes_on = user.has(Traits::TERMINATOR) || !user.regions().is_empty();
            let written = user.accessed(Effects::WRITE);
            if passes_on || written.is_none_or(|operands| operands.contains(&view)) {
                return true;
            }
            pending.extend(
                user.results()
                    .filter(|&result| ir.ty(result).is_memref() && seen.insert(result)),
            );
        }
    }
    false
}

impl Machine<'_> {
    /// The live memories that `kernel` can reach: through `arguments`, and as globals.
    pub fn reachable(&mut self, kernel: OpRef, mut arguments: &[Lane]) -> Fallible<Vec<Reachable>> {
        let mut views = Vec::new();
        for parameter in parameters(kernel) {
            let ty = self.ir.ty(parameter);
            let lanes = arguments
                .split_off(..lane_count(ty)?)
                .ok_or("is given too few arguments")?;
            if (ty.is_memref() || ty.is_tensor())
                && let Ok(handle) = Descriptor(lanes).memory()
            {
                views.push((handle, ty, ty.is_memref() && may_write(kernel, parameter)));
            }
        }
        for (&(site, _), view) in &self.shared.globals {
            let site = self.ir.op(site);
            let ty = site
                .attr("type")
                .and_then(|ty| ty.as_type())
                .or(site.result_types().next());
            views.extend(ty.map(|ty| (view.memory, ty, ty.is_memref())));
        }

        let mut memories = FxHashMap::default();
        for (handle, ty, may_be_written) in views {
            let (handle, _) = self.shared.heap.resolve((handle, 0));
            if self.shared.heap.get(handle).is_err() {
                continue;
            }
            let memory = memories.entry(handle).or_insert(Reachable {
                handle,
                scalar_size: 8,
                may_be_written: false,
            });
            let size = Format::of(ty, self.options.index_width)?.bytes();
            memory.scalar_size = memory.scalar_size.min(1 << size.trailing_zeros());
            memory.may_be_written |= may_be_written;
        }
        Ok(memories.into_values().collect())
    }
}
