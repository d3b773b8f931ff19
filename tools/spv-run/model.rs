//! Runs a tensor program on a device by its launch plan, from its source or from the files that `spv-opt` wrote.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use spv_device::{Device, Model};
use spv_driver::source::gpu;
use spv_reflect::Reflection;
use spv_reflect::plan::{Contents, Plan};

use crate::argument::{self, Argument};
use crate::binary::Binary;
use crate::device::DEFAULT_TIMEOUT;
use crate::options::{DeviceChoice, Options};
use crate::report::Outcome;
use crate::source::{self, Source};
use crate::{offload, watchdog};

/// The block size of the kernels of tensor programs.
const BLOCK: [u32; 3] = [128, 1, 1];

/// How long a run is silent.
const PATIENCE: Duration = Duration::from_secs(2);

/// Compiles and runs `source`. `None` unless that is asked of a device, for a tensor program that gets a plan.
pub fn run_source(source: &Source, options: &Options) -> Result<Option<Outcome>> {
    let DeviceChoice::Driver(api, index) = options.device else {
        return Ok(None);
    };
    if options.check || options.grid.is_some() || options.block.is_some() {
        return Ok(None);
    }
    let mut module = source.parse()?;
    let name = source::full_name(source::choose(
        module.op(),
        options.kernel.as_deref(),
        false,
    )?);
    module.run_passes("convert-tensors-to-gpu")?;
    let entry = source::choose(module.op(), Some(&name), false)?;
    if !spv_driver::is_tensor_program(entry)
        || module.op().find_all(|op| op.is(gpu::LaunchFunc)).is_empty()
    {
        return Ok(None);
    }
    let mut device = Device::open(api, index)?;
    let warnings = module.compile(&offload::target(&device, BLOCK, options))?;
    let reflection = module.reflection()?;
    if choose(&reflection, Some(&name))?.needs_source.is_some() {
        return Ok(None);
    }
    spv_tools::show(&warnings, None);
    let mut weights = Vec::new();
    module.write_weights(&mut weights)?;
    let words = module.to_words()?;
    drop(module);
    let plan = choose(&reflection, Some(&name))?;
    run(
        Model {
            words: &words,
            reflection: &reflection,
            plan,
            weights: &weights,
        },
        &mut device,
        options,
    )
    .map(Some)
}

/// Runs a plan of the binary at `path`, with the weights that lie beside it.
pub fn run_binary(
    path: &Path,
    binary: &Binary,
    device: &mut Device,
    options: &Options,
) -> Result<Outcome> {
    let Binary { words, reflection } = binary;
    let plan = choose(reflection, options.kernel.as_deref())?;
    let mut weights = Vec::new();
    if plan
        .buffers
        .iter()
        .any(|buffer| matches!(buffer.contents, Contents::Weights { .. }))
    {
        let path = spv_tools::weights_path(path);
        weights = std::fs::read(&path)
            .with_context(|| format!("cannot read the weights {}", path.display()))?;
    }
    run(
        Model {
            words,
            reflection,
            plan,
            weights: &weights,
        },
        device,
        options,
    )
}

/// The plan that is `wanted`. Without a name it is the only one, or that of `@main`.
fn choose<'a>(reflection: &'a Reflection, wanted: Option<&str>) -> Result<&'a Plan> {
    let names =
        || Vec::from_iter(reflection.plans.iter().map(|plan| plan.name.as_str())).join(", ");
    match (wanted, &reflection.plans[..]) {
        (None, [only]) => Ok(only),
        (_, plans) => match plans
            .iter()
            .find(|plan| plan.name == wanted.unwrap_or("main"))
        {
            Some(plan) => Ok(plan),
            None => bail!(
                "choose one of the functions {} with --kernel, or give --grid to run one kernel",
                names()
            ),
        },
    }
}

fn run(model: Model, device: &mut Device, options: &Options) -> Result<Outcome> {
    let Model {
        reflection, plan, ..
    } = model;
    let stage = Mutex::new(format!(
        "compiling {} kernels",
        reflection.entry_points.len()
    ));
    let limit = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
    let what = format!("'{}'", plan.name);
    showing_progress(&stage, || {
        // SAFETY: the binary is ours, or the one that the user asked to have run.
        let load = || unsafe { device.load_model(model) };
        let mut loaded = watchdog::within(
            Some(limit.max(DEFAULT_TIMEOUT)),
            &format!("compiling {what}"),
            load,
        )?;

        let [inputs, outputs] = [&plan.arguments, &plan.results]
            .map(|ports| Vec::from_iter(ports.iter().map(|port| port.ty.clone())));
        let mut arguments = argument::parse_all(&inputs, &options.arguments, options.seed)?;
        let mut launches = 0;
        let mut progress = |kernel: &str| {
            launches += 1;
            if let Ok(mut stage) = stage.lock() {
                *stage = format!("launch {launches}, of kernel '{kernel}'");
            }
        };
        let (results, time) = argument::pass(&mut arguments, reflection.index_width, |passed| {
            // SAFETY: running the user's program is this program's purpose.
            let run = || unsafe { device.run_model(&mut loaded, passed, &mut progress) };
            let returned = watchdog::within(Some(limit), &what, run)?;
            Ok((
                argument::results(
                    &outputs,
                    &returned.values,
                    &passed.memories,
                    reflection.index_width,
                ),
                returned.time,
            ))
        })?;
        hide_tensors(
            &mut arguments,
            plan.arguments.iter().map(|port| port.is_tensor),
        );
        Ok(Outcome {
            arguments,
            results,
            time,
        })
    })
}

/// A tensor that was passed is no output.
pub fn hide_tensors(arguments: &mut [Argument], are_tensors: impl Iterator<Item = bool>) {
    for (argument, is_tensor) in arguments.iter_mut().zip(are_tensors) {
        if is_tensor {
            *argument = Argument::Scalar(Vec::new());
        }
    }
}

/// Runs `work`. If that takes a while, a line on the terminal shows its `stage` until it ends.
pub fn showing_progress<T>(stage: &Mutex<String>, work: impl FnOnce() -> T) -> T {
    const CLEAR_LINE: &str = "\r\x1b[K";
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let start = Instant::now();
    let (running, done) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if done.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            while done.recv_timeout(PATIENCE / 10) == Err(RecvTimeoutError::Timeout)
                && let Ok(stage) = stage.lock()
            {
                spv_tools::tell(format_args!(
                    "{CLEAR_LINE}spv-run: {stage} ({} s)",
                    start.elapsed().as_secs()
                ));
            }
            spv_tools::tell(CLEAR_LINE);
        });
        let outcome = work();
        drop(running);
        outcome
    })
}
