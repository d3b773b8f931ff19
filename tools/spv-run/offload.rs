//! Sends launches of source kernels to a device: compiles each for it, runs it, and checks it if asked.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use spv_device::{Device, Program};
use spv_driver::Target;
use spv_exec::Launch;
use spv_ir::{Op, OpRef};
use spv_reflect::vulkan::FloatControl;
use spv_reflect::{ArgumentType, Arguments, Value};

use crate::array::Array;
use crate::options::Options;
use crate::source::{self, Source};
use crate::{device, watchdog};

pub struct Offload<'a> {
    source: &'a Source,
    options: &'a Options,
    device: Device,
    /// By kernel, block size and whether the grid is large.
    programs: HashMap<(Op, [u32; 3], bool), Compiled>,
    /// The time of all launches, if the device measures it.
    pub time: Option<Duration>,
}

struct Compiled {
    program: Program,
    keeps_subnormals: bool,
}

/// All that the device offers, changed by the flags.
pub fn target(device: &Device, block: [u32; 3], options: &Options) -> Target {
    let mut target = spv_tools::device_target(device.support(), block);
    if let Some(name) = &options.target {
        target.name = name.clone();
        target.features.retain(|feature| feature == "+Physical32");
    }
    target.features.extend_from_slice(&options.features);
    target.fast_math = options.fast_math;
    target.subgroup_size = options.subgroup_size;
    if let Some(size) = options.subgroup_size
        && let Some(offered) = &mut target.device_subgroup_sizes
    {
        *offered = size.max(*offered.start())..=size.min(*offered.end());
    }
    target
}

impl<'a> Offload<'a> {
    pub fn new(source: &'a Source, options: &'a Options, device: Device) -> Self {
        Offload {
            source,
            options,
            device,
            programs: HashMap::new(),
            time: Some(Duration::ZERO),
        }
    }

    pub fn index_width(&self) -> u32 {
        self.device.support().index_width
    }

    /// Tells the user if the device has had no part in the results.
    pub fn warn_if_idle(&self) {
        if self.programs.is_empty() {
            spv_tools::tell(format_args!(
                "spv-run: warning: no kernel ran on {}; the CPU reference computed everything\n",
                self.device.support().name
            ));
        }
    }

    /// Whether `grid` takes several dispatches.
    fn is_large(&self, grid: [u32; 3]) -> bool {
        let most = self.device.support().limits.grid;
        grid.into_iter()
            .zip(most)
            .any(|(blocks, most)| blocks > most)
    }

    fn compile(&mut self, launch: Launch) -> Result<Compiled> {
        let mut target = target(&self.device, launch.block, self.options);
        target.kernel = Some(source::full_name(launch.kernel));
        if self.is_large(launch.grid) {
            target.features.insert(0, "+LargeGrids".into());
        }
        let binary = self.source.compile(&target)?;
        let keeping = FloatControl::DenormPreserve.feature(32);
        Ok(Compiled {
            program: device::load(&mut self.device, &binary, None, self.options)?,
            keeps_subnormals: binary.reflection.features.contains(&keeping),
        })
    }

    pub fn launch(&mut self, launch: Launch, arguments: &mut Arguments) -> Result<()> {
        let key = (launch.kernel.id, launch.block, self.is_large(launch.grid));
        if !self.programs.contains_key(&key) {
            let compiled = self.compile(launch)?;
            self.programs.insert(key, compiled);
        }
        let compiled = &self.programs[&key];
        // The reference goes first: a kernel that it rejects may well crash a driver.
        let mut expected = None;
        if self.options.check {
            expected = Some(self.reference(launch, &compiled.program, arguments.clone())?);
        }
        let time = device::launch(
            &mut self.device,
            &compiled.program,
            launch.grid,
            arguments,
            self.options,
        )?;
        self.time = self.time.zip(time).map(|(before, time)| before + time);
        match expected {
            Some(expected) => self.compare(launch.kernel, compiled, arguments, &expected),
            None => Ok(()),
        }
    }

    /// What the CPU makes of `arguments`, with the index width and the subgroups that `program` has.
    fn reference(
        &self,
        launch: Launch,
        program: &Program,
        mut arguments: Arguments,
    ) -> Result<Arguments> {
        let mut options = self.options.reference(launch.kernel);
        options.index_width = self.index_width();
        if let Some(size) = program.entry().subgroup_size {
            options.subgroup_size = size;
        }
        let run = || spv_exec::run_kernel(launch, &mut arguments, options, &mut std::io::sink());
        let ran = watchdog::within(self.options.timeout, "the CPU reference", run);
        ran.map_err(|error| source::located(launch.kernel, error))?;
        Ok(arguments)
    }

    fn compare(
        &self,
        kernel: OpRef,
        compiled: &Compiled,
        got: &Arguments,
        want: &Arguments,
    ) -> Result<()> {
        let tolerance = self.options.tolerance.flushing(!compiled.keeps_subnormals);
        let heading = || {
            let device = &self.device.support().name;
            format!(
                "{device} differs from the CPU reference in '{}'",
                source::full_name(kernel)
            )
        };
        for (index, pair) in source::signature(kernel)?
            .iter()
            .zip(&got.values)
            .enumerate()
        {
            let (ArgumentType::Buffer(ty), Value::Buffer(view)) = pair else {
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
