//! Finds what to run in a module that has not been compiled, and runs it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use spv_device::Returned;
use spv_driver::pass::{Pipeline, Runner};
use spv_driver::source::{func, gpu};
use spv_driver::{Diagnostics, Module, PASSES};
use spv_exec::Launch;
use spv_ir::{Attr, Error, Op, OpRef, Type};

use crate::argument::{Call, only_time};
use crate::device::Sessions;
use crate::host::Job;
use crate::offload::Offload;
use crate::{Outcome, Parameter, Signature, Work};

/// A module, and what has been worked out about it for every device.
pub struct Source {
    module: Module,
    /// The module with each `gpu.launch` turned into the kernel that compiling it makes.
    outlined: Option<Module>,
    block_sizes: BlockSizes,
}

/// By kernel, and by the size that the options give.
#[derive(Default)]
struct BlockSizes(HashMap<(Op, Option<[u32; 3]>), [u32; 3]>);

fn name(symbol: OpRef) -> &'static str {
    symbol
        .symbol_name()
        .and_then(Attr::as_str)
        .unwrap_or_default()
}

/// `module::name` for a kernel, and the plain name for a host function.
pub fn full_name(function: OpRef) -> String {
    match function.parent().filter(|parent| parent.is(gpu::Module)) {
        Some(module) => format!("{}::{}", name(module), name(function)),
        None => name(function).into(),
    }
}

fn is_kernel(op: OpRef) -> bool {
    op.is(gpu::Func) && gpu::is_kernel(op)
}

fn is_on_tensors(function: OpRef) -> bool {
    let (inputs, results) = func::signature(function);
    function.is_public() && inputs.iter().chain(results).any(|ty| ty.is_tensor())
}

/// The error for a fault in the IR that `op` is part of.
pub fn located(op: OpRef, error: Error) -> anyhow::Error {
    Diagnostics::new(op.ir.source(), error.into_diagnostics()).into()
}

/// The kernel or the host function that is `wanted`. Without a name it is `@main` unless there is a grid, and else
/// the only kernel. A function with a `gpu.launch` counts as one, and so does a public one on tensors.
pub fn choose<'a>(
    top: OpRef<'a>,
    wanted: Option<&str>,
    has_grid: bool,
    job: Job,
) -> Result<OpRef<'a>> {
    let all = Vec::from_iter(
        top.find_all(|op| is_kernel(op) || op.is(func::Func))
            .into_iter()
            .map(|op| top.ir.op(op)),
    );
    let select = |accepts: &dyn Fn(OpRef) -> bool| {
        Vec::from_iter(all.iter().copied().filter(|&op| accepts(op)))
    };
    let names = |ops: &[OpRef]| Vec::from_iter(ops.iter().map(|&op| full_name(op))).join(", ");
    let kernels = select(&|op| {
        is_kernel(op) || is_on_tensors(op) || !op.find_all(|op| op.is(gpu::Launch)).is_empty()
    });
    let main = select(&|op| full_name(op) == "main" && !has_grid);
    let exact = select(&|op| Some(&*full_name(op)) == wanted);
    let found = match wanted {
        Some(_) if !exact.is_empty() => exact,
        Some(wanted) => select(&|op| name(op) == wanted),
        None if main.is_empty() => kernels.clone(),
        None => main,
    };
    match (&found[..], wanted) {
        ([only], _) => Ok(*only),
        ([], Some(wanted)) if !kernels.is_empty() => {
            bail!(
                "there is no kernel '{wanted}'; the kernels are {}",
                names(&kernels)
            )
        }
        ([], Some(wanted)) => bail!("there is no kernel or function '{wanted}'"),
        ([], None) => bail!(
            "there is nothing to run: no kernel{}",
            if has_grid { "" } else { " and no @main" }
        ),
        (several, _) => bail!(
            "there are several kernels; choose one of {} with {}",
            names(several),
            job.option("kernel")
        ),
    }
}

pub fn signature(function: OpRef) -> Result<Signature> {
    let host_type = |verb: &str, ty: Type| {
        let passed = match ty.shape() {
            Some(shape) if ty.is_tensor() => Type::memref(shape, ty.element_or_self(), None, None),
            _ => ty,
        };
        spv_driver::argument_type(passed).ok_or_else(|| {
            let error = function.error(format_args!("{verb} a {ty}, which spv-run cannot pass"));
            located(function, error)
        })
    };
    let parameter = |&ty: &Type| {
        Ok(Parameter {
            ty: host_type("takes", ty)?,
            is_tensor: ty.is_tensor(),
        })
    };
    let (inputs, results) = func::signature(function);
    let results = results.iter().map(|&ty| host_type("returns", ty));
    Ok(Signature {
        parameters: inputs.iter().map(parameter).collect::<Result<_>>()?,
        results: results.collect::<Result<_>>()?,
    })
}

/// A host function sizes its own launches, so the options' grid and block can only agree with it.
fn check_launches(function: OpRef, job: Job) -> Result<()> {
    let options = [("grid", job.options.grid), ("block", job.options.block)];
    for launch in function.find_all(|op| op.is(gpu::Launch) || op.is(gpu::LaunchFunc)) {
        let launch = function.ir.op(launch);
        for ((option, given), sizes) in options.into_iter().zip(gpu::launch_sizes(launch)) {
            let differs = |(&size, given): (_, u32)| {
                let size = launch.ir.constant_int(size);
                size.is_some_and(|size| size != i64::from(given))
            };
            if let Some(given) = given
                && sizes.iter().zip(given).any(differs)
            {
                let error = launch.error(format_args!(
                    "has sizes of its own, which are not the {given:?} of {}",
                    job.option(option)
                ));
                return Err(located(launch, error));
            }
        }
    }
    Ok(())
}

/// The block size that the compiler gives `kernel`, from the module or from the options.
fn block_size(module: &Module, kernel: OpRef, job: Job) -> Result<[u32; 3]> {
    let given = job.options.block;
    let block = given.map(|[x, y, z]| format!("{x},{y},{z}"));
    let step = format!(
        "gpu-select-kernels{{block={{{}}}}}",
        block.unwrap_or_default()
    );
    let mut select = Pipeline::parse_steps(&step, PASSES).map_err(anyhow::Error::msg)?;
    select.for_each_pass(&mut |pass| pass.options.set_default("kernel", &full_name(kernel)));
    let mut module = module.clone();
    module.run(&select, &mut Runner::default())?;
    let sizes = choose(module.op(), None, true, job)?.attr("known_block_size");
    let sizes = sizes.map(|sizes| Vec::from_iter(sizes.ints().map(|size| size as u32)));
    let sizes = sizes.and_then(|sizes| sizes.try_into().ok());
    sizes.context("the kernel has no block size")
}

impl BlockSizes {
    /// The one launch that runs `entry`, if that is a kernel.
    fn launch<'a>(
        &mut self,
        module: &Module,
        entry: OpRef<'a>,
        job: Job,
    ) -> Result<Option<Launch<'a>>> {
        if !entry.is(gpu::Func) {
            return Ok(None);
        }
        let missing = || format!("kernel '{}' needs {}", full_name(entry), job.option("grid"));
        let grid = job.options.grid.with_context(missing)?;
        let block = match self.0.entry((entry.id, job.options.block)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(block_size(module, entry, job)?),
        };
        let shared_bytes = entry.attr(spv_driver::SHARED_MEMORY).and_then(Attr::as_i64);
        Ok(Some(Launch {
            kernel: entry,
            grid,
            block,
            shared_bytes: shared_bytes.and_then(|it| it.try_into().ok()).unwrap_or(0),
        }))
    }
}

/// What the options choose to run in `module`, if they fit it.
fn entry<'a>(module: &'a Module, job: Job) -> Result<OpRef<'a>> {
    let options = job.options;
    let has_grid = options.grid.is_some();
    let entry = choose(module.op(), options.kernel.as_deref(), has_grid, job)?;
    if !entry.is(gpu::Func) {
        check_launches(entry, job)?;
    }
    Ok(entry)
}

impl Source {
    pub fn new(module: Module) -> Self {
        Source {
            module,
            outlined: None,
            block_sizes: BlockSizes::default(),
        }
    }

    pub fn signature(&mut self, job: Job) -> Result<Signature> {
        let entry = entry(&self.module, job)?;
        // What no argument can mend is reported before any is read.
        self.block_sizes.launch(&self.module, entry, job)?;
        signature(entry)
    }

    pub fn run(&mut self, call: Call, sessions: &mut Sessions, job: Job) -> Result<Outcome> {
        let options = job.options;
        let module = &self.module;
        let entry = entry(module, job)?;
        let name = full_name(entry);
        let launch = self.block_sizes.launch(module, entry, job)?;
        let Some((mut session, loaded)) = sessions.resume(job)? else {
            return run_on_cpu(entry, launch, call, job);
        };
        let index_width = session.index_width();
        if let Some(launch) = launch {
            let mut offload = Offload::new(module, session, loaded);
            return call.pass(index_width, |arguments| {
                offload.launch(launch, arguments)?;
                Ok(only_time(offload.time))
            });
        }

        // A tensor program keeps its data on the device, unless each launch is to be checked.
        if options.check.is_none() && options.grid.is_none() && options.block.is_none() {
            let model = match loaded.models.entry(name.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(session.compile_model(module, &name)?),
            };
            if let Some(model) = model {
                return call.pass(index_width, |arguments| {
                    session.run_model(&name, model, arguments)
                });
            }
        }

        // Any other function runs on the CPU, and sends its launches to the device.
        let outlined = match &mut self.outlined {
            Some(known) => known,
            new => new.insert(outline(module)?),
        };
        let function = choose(outlined.op(), Some(&name), false, job)?;
        let mut offload = Offload::new(module, session, loaded);
        let mut outcome = call.pass(options.reference.index_width, |arguments| {
            Ok(Returned {
                values: offload.run_host(function, arguments)?,
                time: offload.time,
            })
        })?;
        if offload.is_idle {
            let device = &offload.session.device.support().name;
            outcome.warning = Some(format!(
                "no kernel ran on {device}; the CPU reference computed everything"
            ));
        }
        Ok(outcome)
    }
}

fn outline(module: &Module) -> Result<Module> {
    let mut module = module.clone();
    module.run_passes(
        "convert-tensors-to-gpu, gpu-launch-sink-index-computations, gpu-kernel-outlining",
    )?;
    Ok(module)
}

fn run_on_cpu(entry: OpRef, launch: Option<Launch>, call: Call, mut job: Job) -> Result<Outcome> {
    let Job { options, host } = job;
    let devices = ["vulkan", "opencl"]
        .map(|api| host.spell("device", api))
        .join(" or ");
    ensure!(
        options.check.is_none(),
        "{} compares a device with the CPU; pass {devices}",
        job.option("check")
    );
    ensure!(
        !options.on.names_target(),
        "{} and {} need {devices}",
        job.option("target"),
        job.option("features")
    );
    let reference = options.reference_for(entry);
    let what = format!("'{}'", full_name(entry));
    if func::signature(entry).1.iter().any(|ty| ty.is_tensor()) {
        host.progress(format!("running {what} on the CPU reference"));
    }
    call.pass(reference.index_width, |arguments| {
        let _watch = host.watch(Work::OnCpu, &what);
        let start = Instant::now();
        let values = match launch {
            Some(launch) => {
                spv_exec::run_kernel(launch, arguments, reference, &mut job).map(|()| Vec::new())
            }
            None => spv_exec::run_function(entry, arguments, reference, &mut job, None),
        };
        Ok(Returned {
            values: values.map_err(|error| located(entry, error))?,
            time: Some(start.elapsed()),
        })
    })
}
