//! The ops of gpu. Everything asynchronous completes at once, so tokens hold nothing.

use spv_ir::Value;
use spv_reflect::View;
use spv_source::gpu;

use super::memref::Extent;
use super::{Translator, cannot_run};
use crate::code::{Place, Reg, Step, write_view};
use crate::collective::{Collective, Subgroup};
use crate::value::Fallible;
use crate::{scalar, text};

/// The id or the size that the op `name` asks for. Subgroups are runs of `lanes` consecutive threads.
fn coordinate(name: &str) -> Option<fn(&Place, usize, u32) -> u64> {
    Some(match name {
        "thread_id" => |place, axis, _| place.thread[axis].into(),
        "block_id" => |place, axis, _| place.block[axis].into(),
        "block_dim" => |place, axis, _| place.block_size[axis].into(),
        "grid_dim" => |place, axis, _| place.grid_size[axis].into(),
        "global_id" => |place, axis, _| {
            u64::from(place.block[axis]) * u64::from(place.block_size[axis])
                + u64::from(place.thread[axis])
        },
        "lane_id" => |place, _, lanes| (place.rank % lanes).into(),
        "subgroup_id" => |place, _, lanes| (place.rank / lanes).into(),
        "num_subgroups" => |place, _, lanes| {
            place
                .block_size
                .iter()
                .product::<u32>()
                .div_ceil(lanes)
                .into()
        },
        "subgroup_size" => |_, _, lanes| lanes.into(),
        _ => return None,
    })
}

impl Translator<'_, '_> {
    /// Fills the arguments of a kernel that no caller gives, and returns the values that a caller does give.
    pub(super) fn kernel_prologue(&mut self, arguments: &[Value]) -> Fallible<Vec<Value>> {
        let op = self.op;
        let [workgroup, private] = gpu::attributions(op);
        for (values, extent) in [(workgroup, Extent::Block), (private, Extent::Stack)] {
            for &value in values {
                let reg = self.reg(value)?;
                self.allocate(op, op.ir.ty(value), extent, Vec::new(), reg)?;
            }
        }
        let ordinary = &arguments[..arguments.len() - workgroup.len() - private.len()];
        if op.is(gpu::Func) {
            return Ok(ordinary.to_vec());
        }
        for (at, &value) in ordinary
            .iter()
            .enumerate()
            .filter(|(_, value)| op.ir.is_used(**value))
        {
            let name = ["block_id", "thread_id", "grid_dim", "block_dim"]
                .get(at / 3)
                .ok_or("asks about clusters, which SPIR-V lacks")?;
            let reg = self.reg(value)?;
            self.coordinate(name, at % 3, reg)?;
        }
        Ok(gpu::captured_values(op))
    }

    fn coordinate(&mut self, name: &str, axis: usize, result: Reg) -> Fallible {
        let answer = coordinate(name).map_or_else(cannot_run, Ok)?;
        let lanes = self.options.subgroup_size;
        let index = self.index_format();
        self.push(Step::Do(Box::new(move |gang| {
            for thread in &mut *gang.threads {
                let place = thread
                    .local
                    .place
                    .as_ref()
                    .ok_or("runs outside of any kernel")?;
                thread.stack[gang.base + result.start] =
                    index.wrap(answer(place, axis, lanes)).into();
            }
            Ok(())
        })));
        Ok(())
    }

    pub(super) fn gpu(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        let reduction = || {
            gpu::reduction(op)
                .map(|kind| scalar::named(kind.name(), self.format(op.result_type(0))?))
                .transpose()
        };
        let collective = match name {
            "barrier" => Collective::Barrier,
            "all_reduce" => Collective::AllReduce(reduction()?),
            "subgroup_reduce" => Collective::Subgroup(Subgroup::Reduce {
                operation: reduction()?.map_or_else(cannot_run, Ok)?,
                size: gpu::cluster_size(op).unwrap_or(u64::MAX).max(1),
                stride: gpu::cluster_stride(op).max(1),
            }),
            "shuffle" => Collective::Subgroup(Subgroup::Shuffle(gpu::ShuffleOp::new(op).mode())),
            "rotate" => Collective::Subgroup(Subgroup::Rotate {
                offset: gpu::RotateOp::new(op).offset() as i64,
                width: gpu::RotateOp::new(op).width() as i64,
            }),
            "subgroup_broadcast" if operands.len() == 1 => {
                Collective::Subgroup(Subgroup::BroadcastFirst)
            }
            "subgroup_broadcast" => Collective::Subgroup(Subgroup::Broadcast),
            _ => return self.gpu_alone(name, operands, results),
        };
        self.push(Step::Meet(collective, self.exchange(operands, results)));
        Ok(())
    }

    /// All such ops that a block runs give the same memory.
    fn shared_memory(&mut self, result: Reg) -> Fallible {
        let site = self.op.id;
        let key = (self.op.ancestors().last().map_or(site, |top| top.id), 0);
        self.act(move |cx| {
            let size = cx
                .local
                .place
                .ok_or("runs outside of any kernel")?
                .shared_bytes;
            if !cx.shared.workgroup.contains_key(&key) {
                let view = View {
                    memory: cx.shared.heap.allocate(size.into(), site)?,
                    offset: 0,
                    shape: vec![size.into()],
                    strides: vec![1],
                };
                cx.shared.heap.watch(view.memory, 1);
                cx.shared.workgroup.insert(key, view);
            }
            write_view(cx.frame, result, &cx.shared.workgroup[&key]);
            Ok(())
        })
    }

    /// The ops that need no other thread.
    fn gpu_alone(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        match name {
            "wait" | "host_register" | "host_unregister" | "set_default_device" => Ok(()),
            "memset" => self.set_elements(),
            "alloc" => {
                let sizes = operands[op.group("asyncDependencies").len()..].to_vec();
                self.allocate(op, op.result_type(0), Extent::Heap, sizes, results[0])
            }
            "dealloc" => self.free(op.group("memref")[0]),
            "memcpy" => {
                let copy = gpu::MemcpyOp::new(op);
                self.copy_memory(copy.source(), copy.target())
            }
            "dynamic_shared_memory" => self.shared_memory(results[0]),
            "launch" | "launch_func" => {
                let (kernel, arguments) = match name {
                    "launch" => (op, gpu::captured_values(op)),
                    _ => (self.symbol("kernel")?, op.group("kernelOperands").to_vec()),
                };
                let [grid, block, _] = gpu::launch_sizes(op);
                let mut inputs = self.regs(&[grid, block].concat())?;
                inputs.push(match gpu::LaunchOp::new(op).shared_memory_size() {
                    Some(size) => self.operand(size),
                    None => self.constant(0),
                });
                inputs.extend(self.regs(&arguments)?);
                self.push(Step::Launch(kernel.id, self.exchange(&inputs, &[])));
                Ok(())
            }
            "printf" => {
                let template = gpu::PrintfOp::new(op).format();
                let typed = op
                    .operand_types()
                    .zip(operands)
                    .map(|(ty, &reg)| Ok((self.format(ty)?, reg)));
                let arguments: Vec<_> = typed.collect::<Fallible<_>>()?;
                self.act(move |cx| {
                    let values = arguments
                        .iter()
                        .map(|&(format, reg)| Ok((format, cx[reg].defined("prints")?)));
                    text::printf(
                        template,
                        &values.collect::<Fallible<Vec<_>>>()?,
                        &mut cx.shared.output,
                    )
                })
            }
            _ => match (name.strip_prefix("subgroup_mma_"), results) {
                (Some(name), _) => self.matrix(name, operands, results),
                (None, &[result]) => self.coordinate(
                    name,
                    op.attr("dimension")
                        .and_then(|axis| axis.as_enum())
                        .unwrap_or(0) as usize,
                    result,
                ),
                _ => cannot_run(),
            },
        }
    }
}
