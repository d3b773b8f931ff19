//! Running a launch plan. Data stays on the device from the first launch to the last.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use spv_reflect::plan::{self, Contents, Number, Operand, Operation, Plan, Step};
use spv_reflect::{ArgumentType, Arguments, Reflection, Value, View};

use crate::{Buffer, Device, Kernel, Program};

/// A compiled function on tensors: the three files that `spv-opt --target` writes, and one of their plans.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// The binary.
    pub words: &'a [u32],
    /// What describes it.
    pub reflection: &'a Reflection,
    /// One of the reflection's plans.
    pub plan: &'a Plan,
    /// The file of weights.
    pub weights: &'a [u8],
}

/// A [`Model`] whose kernels a device has compiled, and whose weights and temporaries it holds.
pub struct LoadedModel {
    plan: Plan,
    programs: HashMap<String, Program>,
    buffers: Vec<Option<Buffer>>,
}

/// What a run of a [`LoadedModel`] gives.
pub struct Returned {
    /// The results. The memories that only they view have been added to those of the arguments.
    pub values: Vec<Value>,
    /// The time of all kernels, if the device can measure it.
    pub time: Option<Duration>,
}

/// What a run is about to do, for whoever shows its progress.
pub type Progress<'a> = &'a mut dyn FnMut(&str);

impl Device {
    /// Compiles the kernels of `model`, and uploads its weights.
    ///
    /// # Safety
    /// As for [`Self::load`].
    pub unsafe fn load_model(&mut self, model: Model) -> Result<LoadedModel> {
        let Model {
            words,
            reflection,
            plan,
            weights,
        } = model;
        if let Some(reason) = &plan.needs_source {
            bail!("'{}' can only run from its source: {reason}", plan.name);
        }
        let mut buffers = Vec::new();
        for buffer in &plan.buffers {
            buffers.push(match buffer.contents {
                Contents::Weights { offset, size } => {
                    let part = weights
                        .get(offset as usize..)
                        .and_then(|rest| rest.get(..size as usize));
                    let short = || {
                        format!(
                            "the weights have {} bytes, but the plan reads {size} at {offset}",
                            weights.len()
                        )
                    };
                    Some(self.upload(part.with_context(short)?)?)
                }
                Contents::Temporary { size: Some(size) } => Some(self.allocate(size as usize)?),
                Contents::Temporary { size: None } | Contents::Argument { .. } => None,
            });
        }
        let kernels = Vec::from_iter(reflection.entry_points.iter().map(|entry| Kernel {
            words,
            reflection,
            entry,
        }));
        let common = Reflection {
            entry_points: Vec::new(),
            plans: Vec::new(),
            ..reflection.clone()
        };
        // SAFETY: the caller's promise.
        let programs = unsafe { self.load_each(&kernels, &common) }?;
        let programs = programs
            .into_iter()
            .map(|program| (program.entry().name.clone(), program))
            .collect();
        Ok(LoadedModel {
            plan: plan.clone(),
            programs,
            buffers,
        })
    }

    /// Runs `model`, and updates the memories of `arguments`. `progress` gets the name of each kernel before its launch.
    ///
    /// # Safety
    /// As for [`Self::dispatch`].
    pub unsafe fn run_model(
        &mut self,
        model: &mut LoadedModel,
        arguments: &mut Arguments,
        progress: Progress,
    ) -> Result<Returned> {
        let LoadedModel {
            plan,
            programs,
            buffers,
        } = model;
        let mut run = Run {
            device: self,
            programs,
            buffers,
            registers: HashMap::new(),
            time: Some(Duration::ZERO),
            progress,
        };
        let memories = run.receive(plan, arguments)?;
        run.steps(&plan.steps)?;

        let mut downloaded = HashMap::new();
        for (buffer, memory) in memories {
            if !plan.buffers[buffer].read_only {
                arguments.memories[memory] = run.download(buffer)?;
            }
            downloaded.insert(buffer, memory);
        }
        let mut values = Vec::new();
        for result in &plan.results {
            let mut value = run.value(&result.value)?;
            if let Value::Buffer(view) = &mut value {
                if let Entry::Vacant(unknown) = downloaded.entry(view.memory) {
                    unknown.insert(arguments.memories.len());
                    arguments.memories.push(run.download(view.memory)?);
                }
                view.memory = downloaded[&view.memory];
            }
            let width = run.device.support.index_width;
            ensure!(
                fits(&result.ty, &value, &arguments.memories, width),
                "the plan returns a value that is no {}",
                result.ty
            );
            values.push(value);
        }
        Ok(Returned {
            values,
            time: run.time,
        })
    }
}

/// Whether `value` has the type `ty`, and lies within its memory.
fn fits(ty: &ArgumentType, value: &Value, memories: &[Vec<u8>], index_width: u32) -> bool {
    match (ty, value) {
        (ArgumentType::Scalar(element), Value::Scalar(lanes)) => {
            element.lanes == 1 && lanes.len() == 1
        }
        (ArgumentType::Buffer(ty), Value::Buffer(view)) => {
            let size = ty.element.size(index_width).max(1);
            let count = memories
                .get(view.memory)
                .map(|memory| (memory.len() as u64 / size) as i64);
            let agrees = |(stated, &found): (&Option<i64>, &i64)| {
                found >= 0 && stated.is_none_or(|stated| stated == found)
            };
            [view.shape.len(), view.strides.len()] == [ty.shape.len(); 2]
                && ty.shape.iter().zip(&view.shape).all(agrees)
                && view
                    .span()
                    .is_some_and(|span| span.start >= 0 && Some(span.end) <= count)
        }
        _ => false,
    }
}

struct Run<'a> {
    device: &'a mut Device,
    programs: &'a HashMap<String, Program>,
    buffers: &'a mut [Option<Buffer>],
    registers: HashMap<usize, i64>,
    time: Option<Duration>,
    progress: Progress<'a>,
}

impl Run<'_> {
    /// Uploads the arguments, and sets their registers. Returns each one's buffer and memory.
    fn receive(&mut self, plan: &Plan, arguments: &Arguments) -> Result<Vec<(usize, usize)>> {
        let given = arguments.values.len();
        ensure!(
            given == plan.arguments.len(),
            "'{}' takes {} arguments, but is given {given}",
            plan.name,
            plan.arguments.len()
        );
        let mut memories = Vec::new();
        for (at, (port, value)) in plan.arguments.iter().zip(&arguments.values).enumerate() {
            let unfit = || format!("argument {at} is no {}", port.ty);
            ensure!(
                fits(
                    &port.ty,
                    value,
                    &arguments.memories,
                    self.device.support.index_width
                ),
                unfit()
            );
            let pairs = match (&port.value, value) {
                (Operand::Scalar(number), Value::Scalar(lanes)) => {
                    let bits = port.ty.element().scalar.bits(64);
                    vec![(
                        *number,
                        Operation::ExtSI
                            .apply(bits, &[lanes[0] as i64])
                            .with_context(unfit)?,
                    )]
                }
                (Operand::View(stated), Value::Buffer(view)) => {
                    ensure!(
                        memories.iter().all(|&(_, memory)| memory != view.memory),
                        "argument {at} shares its memory"
                    );
                    *self.slot(stated.buffer)? =
                        Some(self.device.upload(&arguments.memories[view.memory])?);
                    memories.push((stated.buffer, view.memory));
                    let sizes = stated.shape.iter().copied().zip(view.shape.iter().copied());
                    // The stride of a dimension without a second element means nothing.
                    let strides = stated.strides.iter().zip(&view.strides).zip(&view.shape);
                    let strides = strides.filter(|&((stated, _), &size)| {
                        size > 1 && !view.shape.contains(&0) || !matches!(stated, Number::Known(_))
                    });
                    sizes
                        .chain(strides.map(|((&stated, &found), _)| (stated, found)))
                        .chain([(stated.offset, view.offset)])
                        .collect()
                }
                _ => bail!(unfit()),
            };
            for (stated, found) in pairs {
                match stated {
                    Number::Known(stated) => ensure!(stated == found, unfit()),
                    Number::Register { register } => _ = self.registers.insert(register, found),
                }
            }
        }
        Ok(memories)
    }

    fn slot(&mut self, buffer: usize) -> Result<&mut Option<Buffer>> {
        self.buffers
            .get_mut(buffer)
            .with_context(|| format!("the plan has no buffer {buffer}"))
    }

    fn download(&mut self, buffer: usize) -> Result<Vec<u8>> {
        self.device.download(allocated(self.buffers, buffer)?)
    }

    fn number(&self, number: Number) -> Result<i64> {
        match number {
            Number::Known(number) => Ok(number),
            Number::Register { register } => self
                .registers
                .get(&register)
                .copied()
                .with_context(|| format!("the plan reads register {register} before it is set")),
        }
    }

    fn numbers(&self, numbers: &[Number]) -> Result<Vec<i64>> {
        numbers.iter().map(|&number| self.number(number)).collect()
    }

    /// The value of `operand`, whose memory is a buffer of the plan.
    fn value(&self, operand: &Operand) -> Result<Value> {
        Ok(match operand {
            Operand::Scalar(number) => Value::Scalar(vec![self.number(*number)? as u64]),
            Operand::View(plan::View {
                buffer,
                offset,
                shape,
                strides,
            }) => Value::Buffer(View {
                memory: *buffer,
                offset: self.number(*offset)?,
                shape: self.numbers(shape)?,
                strides: self.numbers(strides)?,
            }),
        })
    }

    fn steps(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Launch {
                kernel,
                grid,
                arguments,
            } => self.launch(kernel, grid, arguments)?,
            &Step::Allocate { buffer, size } => {
                let size = self.number(size)?;
                let size = usize::try_from(size)
                    .ok()
                    .with_context(|| format!("cannot allocate {size} bytes"))?;
                *self.slot(buffer)? = None;
                *self.slot(buffer)? = Some(self.device.allocate(size)?);
            }
            Step::Compute {
                register,
                operation,
                bits,
                operands,
            } => {
                let operands = self.numbers(operands)?;
                let result = operation.apply(*bits, &operands);
                let result = result
                    .with_context(|| format!("{operation:?} of {operands:?} is undefined"))?;
                self.registers.insert(*register, result);
            }
            &Step::Load {
                register,
                buffer,
                position,
                bits,
            } => {
                let position = self.number(position)?;
                let bytes = self.download(buffer)?;
                let element = bytes
                    .chunks_exact(bits.div_ceil(8).clamp(1, 8).next_power_of_two() as usize)
                    .nth(position as usize);
                let element =
                    element.with_context(|| format!("element {position} is out of bounds"))?;
                let number = element
                    .iter()
                    .rfold(0, |number, &byte| number << 8 | i64::from(byte));
                self.registers.insert(
                    register,
                    Operation::ExtSI
                        .apply(bits, &[number])
                        .context("the plan loads an invalid width")?,
                );
            }
            Step::Assert { condition, message } => {
                ensure!(self.number(*condition)? != 0, "{message}")
            }
            Step::If {
                condition,
                then,
                otherwise,
            } => self.steps(if self.number(*condition)? != 0 {
                then
            } else {
                otherwise
            })?,
            Step::While {
                before,
                condition,
                body,
            } => loop {
                self.steps(before)?;
                if self.number(*condition)? == 0 {
                    break;
                }
                self.steps(body)?;
            },
        }
        Ok(())
    }

    fn launch(&mut self, kernel: &str, grid: &[Number; 3], arguments: &[Operand]) -> Result<()> {
        let program = self
            .programs
            .get(kernel)
            .with_context(|| format!("the plan launches '{kernel}', which the binary lacks"))?;
        let mut blocks = [0; 3];
        for (count, number) in blocks.iter_mut().zip(self.numbers(grid)?) {
            *count = u32::try_from(number)
                .with_context(|| format!("'{kernel}' cannot run {number} blocks"))?;
        }
        let mut values = arguments
            .iter()
            .map(|argument| self.value(argument))
            .collect::<Result<Vec<_>>>()?;
        let mut buffers = Vec::new();
        for value in &mut values {
            if let Value::Buffer(view) = value {
                buffers.push(allocated(self.buffers, view.memory)?);
                view.memory = buffers.len() - 1;
            }
        }
        (self.progress)(kernel);
        // SAFETY: the promise of the caller of `run_model`.
        let time = unsafe { self.device.dispatch(program, blocks, &values, &buffers) }?;
        self.time = self.time.zip(time).map(|(before, time)| before + time);
        Ok(())
    }
}

fn allocated(buffers: &[Option<Buffer>], buffer: usize) -> Result<&Buffer> {
    buffers
        .get(buffer)
        .and_then(Option::as_ref)
        .with_context(|| format!("the plan uses buffer {buffer} before it has memory"))
}
