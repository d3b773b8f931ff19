//! Seeded random kernels must compile to valid binaries that give the CPU reference's values, and so must folds.
//!
//! `docs/testing.md` says how to run more seeds.

mod case;
mod folds;
mod generator;
mod operations;
mod spirv_folds;
mod types;
mod webgpu;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use case::Case;
use libtest_mimic::Trial;
use operations::Operation;
use spv_device::{Device, Kernel};
use spv_driver::pass::Runner;
use spv_driver::{Module, Target, words_to_bytes};
use spv_reflect::{Api, Reflection};

/// How many kernels' binaries go to spirv-val at once.
const BATCH: u64 = 50;

/// Keeps the kernel of a failure in a file.
fn report(name: &str, kernel: &str, error: &anyhow::Error) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.mlir"));
    std::fs::write(&path, kernel).unwrap();
    eprintln!("{}: {error:#}", path.display());
}

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("SPV_SEEDS") else {
        return default;
    };
    let range = text
        .split_once("..")
        .and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.expect("SPV_SEEDS is a range, such as 0..10000")
}

/// The device's own target. For Vulkan also the least one that has `f64`, and WebGPU, which never has.
fn targets(device: &Device, case: &Case) -> Vec<Target> {
    let own = spv_runner::device_target(device.support(), [case.threads, 1, 1]);
    let least = Target {
        name: "vulkan1.0".into(),
        features: vec!["Float64".into()],
        ..Target::default()
    };
    match device.support().api {
        Api::Vulkan if case.text().contains("f64") => vec![own, least],
        Api::Vulkan => vec![own, least, webgpu::target()],
        Api::OpenCl => vec![own],
    }
}

/// Runs `case` for `target`: as it is, tidied first, and with `-O` on its binary. Leaves the binaries in `folder`.
fn check(
    device: &mut Device,
    case: &Case,
    target: &Target,
    name: &str,
    folder: &Path,
) -> Result<()> {
    let mut previous = Vec::new();
    for (passes, level) in [("", ""), ("canonicalize,cse", ""), ("", "-O")] {
        let context = || format!("for {}{level} after [{passes}]", target.name);
        let mut module = case.parse()?;
        module.run_passes(passes).with_context(context)?;
        match module.compile(target) {
            Err(refusal) if webgpu::lacks_order(&refusal) => continue,
            outcome => outcome.with_context(context)?,
        };
        let mut words = module.to_words().with_context(context)?;
        if !level.is_empty() && target.takes_optimized_binaries() {
            words = optimized(&words).with_context(context)?;
        }
        if words == previous {
            continue;
        }
        std::fs::create_dir_all(folder)?;
        std::fs::write(
            folder.join(format!("{name}-{passes}{level}.spv")),
            words_to_bytes(&words),
        )?;
        let loaded = match target.name.as_str() {
            "webgpu" => &webgpu::through_naga(&words).with_context(context)?,
            _ => &words,
        };
        run(device, case, loaded, &module.reflection()?).with_context(context)?;
        previous = words;
    }
    Ok(())
}

fn optimized(words: &[u32]) -> Result<Vec<u32>> {
    let mut module = Module::parse("kernel.spv", words_to_bytes(words))?;
    module.run(&spv_driver::optimizer(), &mut Runner::default())?;
    Ok(module.to_words()?)
}

/// Compares the results of a binary with those of the reference, which is given the same subgroup size.
fn run(device: &mut Device, case: &Case, words: &[u32], reflection: &Reflection) -> Result<()> {
    let entry = reflection.entry_point(None)?;
    let usual = spv_exec::Options::default();
    let options = spv_exec::Options {
        index_width: reflection.index_width,
        // A kernel without one cannot tell, unless a fold has taken out the op that needed a large one.
        subgroup_size: entry
            .subgroup_size
            .unwrap_or(case.threads.next_power_of_two()),
        ..usual
    };
    let want = case.reference(&case.parse()?, options)?;
    let mut got = case.arguments.clone();
    // SAFETY: the binary is the compiler's, and the reference has found the kernel to stay in bounds.
    unsafe {
        let program = device.load(Kernel {
            words,
            reflection,
            entry,
        })?;
        device.launch(&program, [case.blocks, 1, 1], &mut got)?;
    }
    case.compare(&got, &want, |float, got, want, is_near| {
        is_near && case::are_near(float, got, want)
    })
}

fn validate(folder: PathBuf) -> Result<()> {
    let target = folder
        .file_name()
        .context("a target's folder")?
        .to_string_lossy();
    // The validator's OpenCL has no extensions, such as the one for `f16`.
    let name = match &*target {
        name if name.starts_with("opencl") => "spv1.4",
        "webgpu" => "vulkan1.1",
        name => name,
    };
    let output = Command::new("spirv-val")
        .args(["--target-env", name])
        .arg(&folder)
        .output()?;
    ensure!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// Whether there is a spirv-val that takes a folder.
fn can_validate() -> bool {
    let empty = tempfile::tempdir().unwrap();
    let output = Command::new("spirv-val").arg(empty.path()).output();
    output.is_ok_and(|output| output.status.success())
}

fn run_kernels(api: Api, seeds: Range<u64>) -> Result<()> {
    let mut device = Device::open(api, 0)?;
    let operations = operations::all();
    let mut failures = 0;
    for start in seeds.clone().step_by(BATCH as usize) {
        let binaries = tempfile::tempdir()?;
        let end = seeds.end.min(start + BATCH);
        for seed in start..end {
            let case = generator::generate(seed, &operations);
            let name = format!("{api}-{seed}");
            for target in targets(&device, &case) {
                let folder = binaries.path().join(&target.name);
                if let Err(error) = check(&mut device, &case, &target, &name, &folder) {
                    report(&name, &case.text(), &error);
                    failures += 1;
                }
            }
        }
        for folder in binaries.path().read_dir()? {
            if let Err(error) = validate(folder?.path()) {
                eprintln!("{error:#}");
                failures += 1;
            }
        }
        eprintln!("{api}: seeds {}..{end}, {failures} failures", seeds.start);
    }
    ensure!(failures == 0, "{failures} failures");
    Ok(())
}

/// Checks `fold` on scalars and on vectors, for each of `operations`.
fn check_folds(dialect: &str, operations: &[Operation], fold: folds::Fold) -> Result<()> {
    let mut failures = 0;
    for (number, operation) in operations.iter().enumerate() {
        for lanes in [0, 2]
            .into_iter()
            .filter(|&lanes| lanes == 0 || operation.takes_vectors())
        {
            if let Err((kernel, error)) = folds::check(operation, lanes, fold) {
                let context = format!(
                    "{} on {}",
                    operation.name,
                    operation.operands[0].lanes(lanes)
                );
                report(
                    &format!("{dialect}-fold-{number}-{lanes}"),
                    &kernel,
                    &error.context(context),
                );
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} failures");
    Ok(())
}

fn source_folds() -> Result<()> {
    // It has no fold, and three operands have thousands of corners.
    let mut operations = operations::all();
    operations.retain(|operation| operation.name != "math.fma");
    check_folds("source", &operations, folds::canonicalize)
}

fn spirv_folds() -> Result<()> {
    let operations = Vec::from_iter(operations::all().into_iter().filter(spirv_folds::has_twin));
    check_folds("spirv", &operations, spirv_folds::canonicalize)
}

fn trial(name: &str, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { spv_device::prepare_environment() };
    let mut trials = vec![
        trial("source_folds", source_folds),
        trial("spirv_folds", spirv_folds),
        trial("webgpu_examples", webgpu::check_examples),
    ];
    for (name, api, usual) in [
        ("vulkan", Api::Vulkan, 0..50),
        ("opencl", Api::OpenCl, 0..6),
    ] {
        let can_run = can_validate() && spv_device::list_devices(api).is_ok();
        trials
            .push(trial(name, move || run_kernels(api, seeds(usual))).with_ignored_flag(!can_run));
    }
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
