//! Runs a tensor program on a device by its launch plan.

use anyhow::Result;
use spv_device::{LoadedModel, Model, Returned};
use spv_driver::source::gpu;
use spv_driver::{Module, Target};
use spv_reflect::Arguments;

use crate::device::Session;
use crate::{Binary, Work, source};

/// The block of those kernels of a tensor program that need a subgroup size.
const BLOCK: [u32; 3] = [128, 1, 1];

impl Session<'_> {
    /// Compiles and loads the function `name` of `module`. `None` unless it is a tensor program that gets a plan.
    pub fn compile_model(&mut self, module: &Module, name: &str) -> Result<Option<LoadedModel>> {
        let mut module = module.clone();
        let mut target = Target {
            block: None,
            ..self.target(BLOCK)
        };
        let limits = self.schedule_limits(&module, &mut target);
        module.run_passes(&format!("convert-tensors-to-gpu{{{limits}}}"))?;
        let entry = source::choose(module.op(), Some(name), false, self.job)?;
        if !spv_driver::is_tensor_program(entry)
            || module.op().find_all(|op| op.is(gpu::LaunchFunc)).is_empty()
        {
            return Ok(None);
        }
        let warnings = module.compile(&target)?;
        let binary = Binary::of(&module)?;
        drop(module);
        let mut plans = binary.reflection.plans.iter();
        let Some(plan) = plans.find(|plan| plan.name == name && plan.needs_source.is_none()) else {
            return Ok(None);
        };
        self.job.host.warn(&warnings);
        self.load_model(binary.model(plan)).map(Some)
    }

    /// The options that tell the schedules what the device has. If that includes matrices, `target` gets them too.
    fn schedule_limits(&self, module: &Module, target: &mut Target) -> String {
        if self.job.options.on.names_target() {
            return target.schedule_options();
        }
        let support = self.device.support();
        let threads = support
            .limits
            .block_threads
            .min(support.limits.block_size[0]);
        let memory = support.limits.workgroup_memory;
        let has_own_kernels = !module
            .op()
            .find_all(|op| op.is(gpu::Func) || op.is(gpu::Launch))
            .is_empty();
        let can_multiply = |size: &u32| !has_own_kernels && support.square_products.contains(size);
        let matrix_size = [16, 8].into_iter().find(can_multiply);
        target
            .features
            .extend(matrix_size.map(|_| "+CooperativeMatrixKHR".into()));
        format!(
            "max-threads={threads} workgroup-memory={memory} matrix-size={}",
            matrix_size.unwrap_or(0)
        )
    }

    pub fn load_model(&mut self, model: Model) -> Result<LoadedModel> {
        let host = self.job.host;
        let kernels = model.reflection.entry_points.len();
        host.progress(format!("compiling {kernels} kernels"));
        let _watch = host.watch(Work::Compiling, &format!("compiling '{}'", model.plan.name));
        // SAFETY: the binary is ours, or the one that the user asked to have run.
        unsafe { self.device.load_model(model) }
    }

    pub fn run_model(
        &mut self,
        name: &str,
        model: &mut LoadedModel,
        arguments: &mut Arguments,
    ) -> Result<Returned> {
        let host = self.job.host;
        let mut launches = 0;
        let mut progress = |kernel: &str| {
            launches += 1;
            host.progress(format!("launch {launches}, of kernel '{kernel}'"));
        };
        let _watch = host.watch(Work::OnDevice, &format!("'{name}'"));
        // SAFETY: the user asked to have this program run.
        unsafe { self.device.run_model(model, arguments, &mut progress) }
    }
}
