//! Sends launches of source kernels to a device: compiles each for it, runs it, and checks it if asked.

use std::collections::hash_map::Entry;
use std::time::Duration;

use anyhow::{Context, Result};
use spv_device::Program;
use spv_driver::{Diagnostics, Module};
use spv_exec::Launch;
use spv_ir::OpRef;
use spv_reflect::{ArgumentType, Arguments, Value};

use crate::device::{KernelKey, Loaded, LoadedKernel, Session};
use crate::source::{self, full_name, located};
use crate::{Array, Binary, Tolerance, Work};

/// The launches of one run.
pub struct Offload<'a> {
    module: &'a Module,
    pub session: Session<'a>,
    loaded: &'a mut Loaded,
    /// The time of all launches, if the device measures it.
    pub time: Option<Duration>,
    /// Whether there has been no launch.
    pub is_idle: bool,
}

impl<'a> Offload<'a> {
    pub fn new(module: &'a Module, session: Session<'a>, loaded: &'a mut Loaded) -> Self {
        Offload {
            module,
            session,
            loaded,
            time: Some(Duration::ZERO),
            is_idle: true,
        }
    }

    /// Runs `function` on the CPU, and its launches on the device.
    pub fn run_host(&mut self, function: OpRef, arguments: &mut Arguments) -> Result<Vec<Value>> {
        let mut job = self.session.job;
        let index_width = self.session.index_width();
        let mut compiler_error = None;
        let mut launch = |op: OpRef, launch: Launch, arguments: &mut Arguments| {
            self.launch(launch, arguments).map_err(|error| {
                let failure = op.plain_error(format!("{error:#}"));
                if error.is::<Diagnostics>() {
                    compiler_error = Some(error);
                }
                failure
            })
        };
        let device = spv_exec::Device {
            index_width,
            launch: &mut launch,
        };
        let options = job.options.reference_for(function);
        let ran = spv_exec::run_function(function, arguments, options, &mut job, Some(device));
        ran.map_err(|error| compiler_error.unwrap_or_else(|| located(function, error)))
    }

    pub fn launch(&mut self, launch: Launch, arguments: &mut Arguments) -> Result<()> {
        let session = &mut self.session;
        let most = session.device.support().limits.grid;
        let key = KernelKey {
            name: full_name(launch.kernel),
            block: launch.block,
            is_large: (0..3).any(|axis| launch.grid[axis] > most[axis]),
        };
        let kernel = match self.loaded.kernels.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let kernel = session.compile_kernel(self.module, new.key())?;
                new.insert(kernel)
            }
        };
        // The reference goes first: a kernel that it rejects may well crash a driver.
        let mut check = None;
        if let Some(tolerance) = session.job.options.check {
            let expected = session.reference(launch, &kernel.program, arguments.clone())?;
            check = Some((expected, tolerance.flushing(!kernel.keeps_subnormals)));
        }
        let time = session.launch(&kernel.program, launch.grid, arguments)?;
        self.time = self.time.zip(time).map(|(before, time)| before + time);
        self.is_idle = false;
        match check {
            Some((expected, tolerance)) => {
                session.compare(launch.kernel, tolerance, arguments, &expected)
            }
            None => Ok(()),
        }
    }
}

impl Session<'_> {
    fn compile_kernel(&mut self, module: &Module, key: &KernelKey) -> Result<LoadedKernel> {
        let mut target = self.target(key.block);
        target.kernel = Some(key.name.clone());
        if key.is_large {
            target.features.insert(0, "+LargeGrids".into());
        }
        let mut module = module.clone();
        self.job.host.warn(&module.compile(&target)?);
        let binary = Binary::of(&module)?;
        self.load(binary.kernel(binary.reflection.entry_point(None)?))
    }

    /// What the CPU makes of `arguments`, with the index width and the subgroups that `program` has.
    fn reference(
        &self,
        launch: Launch,
        program: &Program,
        mut arguments: Arguments,
    ) -> Result<Arguments> {
        let mut options = self.job.options.reference_for(launch.kernel);
        options.index_width = self.index_width();
        if let Some(size) = program.entry().subgroup_size {
            options.subgroup_size = size;
        }
        let _watch = self.job.host.watch(Work::OnCpu, "the CPU reference");
        spv_exec::run_kernel(launch, &mut arguments, options, &mut std::io::sink())
            .map_err(|error| located(launch.kernel, error))?;
        Ok(arguments)
    }

    fn compare(
        &self,
        kernel: OpRef,
        tolerance: Tolerance,
        got: &Arguments,
        want: &Arguments,
    ) -> Result<()> {
        let heading = || {
            let device = &self.device.support().name;
            let kernel = full_name(kernel);
            format!("{device} differs from the CPU reference in '{kernel}'")
        };
        let parameters = source::signature(kernel)?.parameters;
        for (index, (parameter, value)) in parameters.iter().zip(&got.values).enumerate() {
            let (ArgumentType::Buffer(ty), Value::Buffer(view)) = (&parameter.ty, value) else {
                continue;
            };
            let [got, want] = [got, want].map(|side| &side.memories[view.memory]);
            if got != want {
                let [got, want] = [got, want]
                    .map(|bytes| Array::from_memory(ty, view, bytes, self.index_width()));
                tolerance
                    .compare(&format!("arg{index}"), &got, &want)
                    .with_context(heading)?;
            }
        }
        Ok(())
    }
}
