//! The host's side: arguments on their way in and out, and the thread that launches kernels.

use spv_ir::{OpRef, Result, Type, ensure};
use spv_reflect::{Arguments, Value, View};
use spv_source::{func, gpu};

use crate::code::Step;
use crate::memory::{self, Descriptor, Element};
use crate::thread::Machine;
use crate::translate::lane_count;
use crate::value::{Fallible, Fault, Format, Lane, require};
use crate::{Device, Launch};

/// Whether a value of type `ty` is a view of memory.
fn is_array(ty: Type) -> bool {
    ty.is_memref() || ty.is_tensor()
}

fn holds_indices(ty: Type) -> bool {
    ty.element_or_self().element_or_self() == Type::INDEX
}

/// The indices in `bytes`, at another width.
fn resize_indices(bytes: &[u8], from: Format, to: Format) -> Fallible<Vec<u8>> {
    let mut resized = Vec::new();
    for index in bytes
        .chunks_exact(from.bytes())
        .map(|bytes| from.signed(memory::from_bytes(bytes)))
    {
        require!(
            to.holds(index.into(), true),
            "passes the index {index}, which does not fit in {} bits",
            to.width
        );
        resized.extend_from_slice(&index.to_le_bytes()[..to.bytes()]);
    }
    Ok(resized)
}

impl Machine<'_> {
    /// Calls `run` with `arguments` as the lanes that `function` takes, and then updates their memories.
    /// Both `run` and this return the function's results.
    pub fn with_arguments(
        &mut self,
        function: OpRef,
        arguments: &mut Arguments,
        run: impl FnOnce(&mut Self, &[Lane]) -> Result<Vec<Lane>>,
    ) -> Result<Vec<Value>> {
        let types = func::signature(function).0;
        let given = arguments.values.len();
        ensure!(
            function,
            types.len() == given,
            "takes {} arguments, but is given {given}",
            types.len()
        );
        let memories = std::mem::take(&mut arguments.memories);
        let mut handles = Vec::from_iter(
            memories
                .into_iter()
                .map(|bytes| self.shared.heap.adopt(bytes)),
        );
        let mut lanes = Vec::new();
        for (index, (&ty, value)) in types.iter().zip(&arguments.values).enumerate() {
            let imported = self.import(ty, value, &handles);
            lanes.extend(
                imported.map_err(|fault| fault.at(function, &format!(", as argument {index}")))?,
            );
        }
        let results = run(self, &lanes)?;
        let at_function = |fault: Fault| fault.at(function, "");
        let results = self
            .export_results(function, &results, &mut handles)
            .map_err(at_function)?;
        for handle in handles {
            let memory = self.shared.heap.get(handle).map_err(at_function)?;
            arguments.memories.push(std::mem::take(&mut memory.bytes));
        }
        Ok(results)
    }

    /// The values that `function` has returned in `lanes`. Their memories are added to `handles`.
    fn export_results(
        &mut self,
        function: OpRef,
        mut lanes: &[Lane],
        handles: &mut Vec<usize>,
    ) -> Fallible<Vec<Value>> {
        let mut values = Vec::new();
        for &ty in func::signature(function).1 {
            let own = lanes
                .split_off(..lane_count(ty)?)
                .ok_or("returns too few values")?;
            if !is_array(ty) {
                values.push(self.export_scalar(ty, own, "returns")?);
                continue;
            }
            let view = self.shared.heap.resolve_view(&Descriptor(own).view()?);
            let element = ty.element_or_self();
            let element = Element {
                format: Format::of(element, self.options.index_width)?,
                lanes: lane_count(element)?,
            };
            self.shared.heap.check_returned(&view, element)?;
            let known = handles.iter().position(|&handle| handle == view.memory);
            let memory = known.unwrap_or_else(|| {
                handles.push(view.memory);
                handles.len() - 1
            });
            values.push(Value::Buffer(View { memory, ..view }));
        }
        Ok(values)
    }

    /// A scalar or a vector, with each index sign-extended. `action` is what the op does with it.
    fn export_scalar(&self, ty: Type, lanes: &[Lane], action: &str) -> Fallible<Value> {
        let widen = |bits| {
            if holds_indices(ty) {
                self.shared.index.signed(bits) as u64
            } else {
                bits
            }
        };
        let bits = lanes.iter().map(|lane| lane.defined(action).map(widen));
        Ok(Value::Scalar(bits.collect::<Fallible<_>>()?))
    }

    fn import(&self, ty: Type, value: &Value, handles: &[usize]) -> Fallible<Vec<Lane>> {
        match value {
            Value::Scalar(lanes) if !is_array(ty) && lanes.len() == lane_count(ty)? => {
                let format = Format::of(ty, self.options.index_width)?;
                let lane = |&bits: &u64| {
                    let fits_unsigned = format.holds(bits.into(), false) && !holds_indices(ty);
                    let fits = fits_unsigned || format.holds((bits as i64).into(), true);
                    require!(
                        fits,
                        "is given {}, which does not fit in {} bits",
                        bits as i64,
                        format.width
                    );
                    Ok(format.wrap(bits).into())
                };
                lanes.iter().map(lane).collect()
            }
            Value::Buffer(view)
                if is_array(ty) && ty.rank().is_some() && view.memory < handles.len() =>
            {
                let contiguous = || {
                    Type::memref(
                        ty.shape().unwrap_or_default(),
                        ty.element_or_self(),
                        None,
                        None,
                    )
                };
                memory::check_type(view, if ty.is_tensor() { contiguous() } else { ty })?;
                Ok(Descriptor::encode(&View {
                    memory: handles[view.memory],
                    ..view.clone()
                })
                .collect())
            }
            _ => Err(format!("is given a value that is no {ty}").into()),
        }
    }

    pub fn run_host(
        &mut self,
        function: OpRef,
        arguments: &[Lane],
        mut device: Option<Device>,
    ) -> Result<Vec<Lane>> {
        let mut thread = self.spawn(function, arguments, None)?;
        loop {
            self.run(std::slice::from_mut(&mut thread))?;
            let Some(waiting) = thread.waiting() else {
                return Ok(thread.results);
            };
            let op = self.ir.op(waiting.op());
            let Step::Launch(kernel, _) = waiting.step() else {
                return Err(op.error("runs outside of any kernel"));
            };
            let lanes = thread.inputs();
            let (sizes, arguments) = lanes.split_at(7);
            let size = |lane: &Lane| {
                let size = lane.defined("takes a size that is")?;
                u32::try_from(size).map_err(|_| format!("is given the size {}", size as i64).into())
            };
            let sizes: Vec<_> = sizes
                .iter()
                .map(size)
                .collect::<Fallible<_>>()
                .map_err(|fault| thread.error(fault, op))?;
            let [grid, block] = [0, 3].map(|first| [0, 1, 2].map(|axis| sizes[first + axis]));
            let launch = Launch {
                kernel: self.ir.op(*kernel),
                grid,
                block,
                shared_bytes: sizes[6],
            };
            match &mut device {
                Some(_) if op.is(gpu::Launch) => {
                    return Err(op.error("must be outlined to run on a device"));
                }
                Some(device) => self.launch_on(device, op, launch, arguments)?,
                None => self.run_grid(launch, arguments)?,
            }
            thread.resume(&[]);
        }
    }

    fn launch_on(
        &mut self,
        device: &mut Device,
        op: OpRef,
        launch: Launch,
        lanes: &[Lane],
    ) -> Result {
        let here = self.shared.index;
        let there = Format::int(device.index_width);
        let (mut arguments, sources) = self
            .export(launch.kernel, lanes, there)
            .map_err(|fault| fault.at(op, ""))?;
        (device.launch)(op, launch, &mut arguments)?;
        let update = |(bytes, (handle, is_index)): (Vec<u8>, (usize, bool))| -> Fallible {
            let memory = self.shared.heap.get(handle)?;
            let bytes = if is_index {
                resize_indices(&bytes, there, here)?
            } else {
                bytes
            };
            memory.overwrite(bytes)
        };
        arguments
            .memories
            .into_iter()
            .zip(sources)
            .try_for_each(update)
            .map_err(|fault| fault.at(op, ""))
    }

    /// The arguments of `kernel` for a device, and for each of their memories its handle and whether it holds indices.
    fn export(
        &mut self,
        kernel: OpRef,
        mut lanes: &[Lane],
        index: Format,
    ) -> Fallible<(Arguments, Vec<(usize, bool)>)> {
        let mut arguments = Arguments::default();
        let mut sources = Vec::new();
        for &ty in func::signature(kernel).0 {
            let own = lanes
                .split_off(..lane_count(ty)?)
                .ok_or("passes too few arguments")?;
            if !ty.is_memref() {
                arguments
                    .values
                    .push(self.export_scalar(ty, own, "passes")?);
                continue;
            }
            let view = self.shared.heap.resolve_view(&Descriptor(own).view()?);
            let source = (view.memory, holds_indices(ty));
            let memory = sources
                .iter()
                .position(|&known| known == source)
                .unwrap_or(sources.len());
            if memory == sources.len() {
                let bytes = &self.shared.heap.get(view.memory)?.bytes;
                arguments.memories.push(if source.1 {
                    resize_indices(bytes, self.shared.index, index)?
                } else {
                    bytes.clone()
                });
                sources.push(source);
            }
            arguments
                .values
                .push(Value::Buffer(View { memory, ..view }));
        }
        Ok((arguments, sources))
    }
}
