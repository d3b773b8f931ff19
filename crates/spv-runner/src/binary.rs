//! Runs a kernel or a launch plan of a binary, by its reflection.

use std::collections::hash_map::Entry;

use anyhow::{Context, Result, bail, ensure};
use spv_device::{Kernel, Model};
use spv_driver::Module;
use spv_reflect::plan::Plan;
use spv_reflect::{EntryPoint, Reflection};

use crate::argument::{Call, only_time};
use crate::device::{KernelKey, Sessions, api_name};
use crate::host::Job;
use crate::{DeviceChoice, Outcome, Parameter, Signature};

/// What `spv-opt --target` writes.
pub struct Binary {
    /// Valid SPIR-V. Drivers do not check that, and may crash otherwise.
    pub words: Vec<u32>,
    /// What describes it.
    pub reflection: Reflection,
    /// The file of weights that its plans read.
    pub weights: Vec<u8>,
}

enum Chosen<'a> {
    Kernel(&'a EntryPoint, [u32; 3]),
    Plan(&'a Plan),
}

impl Binary {
    /// That of a `module` that has been compiled for a target.
    pub fn of(module: &Module) -> Result<Self> {
        let reflection = module.reflection()?;
        let mut weights = Vec::new();
        module.write_weights(&mut weights)?;
        Ok(Binary {
            words: module.to_words()?,
            reflection,
            weights,
        })
    }

    pub(crate) fn kernel<'a>(&'a self, entry: &'a EntryPoint) -> Kernel<'a> {
        Kernel {
            words: &self.words,
            reflection: &self.reflection,
            entry,
        }
    }

    pub(crate) fn model<'a>(&'a self, plan: &'a Plan) -> Model<'a> {
        Model {
            words: &self.words,
            reflection: &self.reflection,
            plan,
            weights: &self.weights,
        }
    }

    fn choose(&self, job: Job) -> Result<Chosen<'_>> {
        let options = job.options;
        ensure!(
            options.check.is_none(),
            "{} runs the kernel's source on the CPU, and a binary has none",
            job.option("check")
        );
        ensure!(
            !options.on.names_target()
                && options.block.is_none()
                && options.on.subgroup_size.is_none(),
            "a binary's target, features, block size and subgroup size are fixed"
        );
        ensure!(
            options.on.device != DeviceChoice::Cpu,
            "the cpu device runs only source; pass {} for this binary",
            job.host.spell("device", &api_name(self.reflection.api))
        );
        if !self.reflection.plans.is_empty() && options.grid.is_none() {
            return self.choose_plan(job).map(Chosen::Plan);
        }
        let entry = self.reflection.entry_point(options.kernel.as_deref());
        let entry = entry
            .with_context(|| format!("cannot choose a kernel (see {})", job.option("kernel")))?;
        let grid = options.grid;
        let grid = grid.with_context(|| format!("a binary needs {}", job.option("grid")))?;
        Ok(Chosen::Kernel(entry, grid))
    }

    /// Without a name it is the only plan, or that of `@main`.
    fn choose_plan(&self, job: Job) -> Result<&Plan> {
        let plans = &self.reflection.plans;
        let wanted = job.options.kernel.as_deref();
        if let (None, [only]) = (wanted, &plans[..]) {
            return Ok(only);
        }
        let wanted = wanted.unwrap_or("main");
        plans
            .iter()
            .find(|plan| plan.name == wanted)
            .with_context(|| {
                format!(
                    "choose one of the functions {} with {}, or give {} to run one kernel",
                    Vec::from_iter(plans.iter().map(|plan| plan.name.as_str())).join(", "),
                    job.option("kernel"),
                    job.option("grid")
                )
            })
    }

    pub(crate) fn signature(&self, job: Job) -> Result<Signature> {
        Ok(match self.choose(job)? {
            Chosen::Kernel(entry, _) => {
                let own = entry.arguments.iter().filter(|it| it.role.is_none());
                let parameters = own.map(|argument| Parameter {
                    ty: argument.ty.clone(),
                    is_tensor: false,
                });
                Signature {
                    parameters: parameters.collect(),
                    results: Vec::new(),
                }
            }
            Chosen::Plan(plan) => {
                if let Some(reason) = &plan.needs_source {
                    bail!("'{}' can only run from its source: {reason}", plan.name);
                }
                let parameters = plan.arguments.iter().map(|port| Parameter {
                    ty: port.ty.clone(),
                    is_tensor: port.is_tensor,
                });
                Signature {
                    parameters: parameters.collect(),
                    results: plan.results.iter().map(|port| port.ty.clone()).collect(),
                }
            }
        })
    }

    pub(crate) fn run(&self, call: Call, sessions: &mut Sessions, job: Job) -> Result<Outcome> {
        let chosen = self.choose(job)?;
        let (mut session, loaded) = sessions.resume(job)?.expect("choosing refuses the CPU");
        let index_width = self.reflection.index_width;
        match chosen {
            Chosen::Kernel(entry, grid) => {
                let key = KernelKey {
                    name: entry.name.clone(),
                    block: entry.block_size,
                    is_large: entry.allows_large_grids(),
                };
                let kernel = match loaded.kernels.entry(key) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(session.load(self.kernel(entry))?),
                };
                call.pass(index_width, |arguments| {
                    session
                        .launch(&kernel.program, grid, arguments)
                        .map(only_time)
                })
            }
            Chosen::Plan(plan) => {
                let model = match loaded.models.entry(plan.name.clone()).or_default() {
                    Some(known) => known,
                    new => new.insert(session.load_model(self.model(plan))?),
                };
                call.pass(index_width, |arguments| {
                    session.run_model(&plan.name, model, arguments)
                })
            }
        }
    }
}
