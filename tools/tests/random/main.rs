//! Seeded random kernels must compile to valid binaries that give the CPU reference's values, and so must folds.
//!
//! `docs/testing.md` says how to run more seeds.

mod case;
mod folds;
mod generator;
mod operations;
mod spirv_folds;
mod types;
mod writer;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use case::Case;
use operations::Operation;
use spv_device::{Device, Kernel};
use spv_driver::{Target, words_to_bytes};
use spv_reflect::Api;

/// How many kernels' binaries go to spirv-val at once.
const BATCH: u64 = 50;

/// Prints past the test harness, which would hide it.
fn say(message: std::fmt::Arguments) {
    std::io::stderr()
        .write_all(format!("{message}\n").as_bytes())
        .unwrap();
}

/// Keeps the kernel of a failure in a file.
fn report(name: &str, kernel: &str, error: &anyhow::Error) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.mlir"));
    std::fs::write(&path, kernel).unwrap();
    say(format_args!("{}: {error:#}", path.display()));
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

/// The device's own target, and for Vulkan the least one that has `f64`.
fn targets(device: &Device) -> Vec<Target> {
    let support = device.support();
    let features = support
        .capabilities
        .iter()
        .chain(&support.extensions)
        .map(|name| name.to_string());
    let features = features.filter(|name| Target::is_feature(name)).collect();
    let target = |name: &str, features| Target {
        name: name.into(),
        features,
        ..Target::default()
    };
    match support.api {
        Api::Vulkan => vec![
            target("vulkan1.1", features),
            target("vulkan1.0", vec!["Float64".into()]),
        ],
        Api::OpenCl => vec![target("opencl1.2", features)],
    }
}

/// Runs `case` for each target, with and without tidying it first. Leaves the binaries in a folder for each target.
fn check(device: &mut Device, case: &Case, name: &str, folder: &Path) -> Result<()> {
    let want = case.reference(&case.parse()?, device.support().api.index_width())?;
    for target in targets(device) {
        let mut previous = Vec::new();
        for passes in ["", "canonicalize,cse"] {
            let mut run = || {
                let mut module = case.parse()?;
                module.run_passes(passes)?;
                module.compile(&target)?;
                let words = module.to_words()?;
                let reflection = module.reflection()?;
                if words == previous {
                    return Ok(());
                }
                std::fs::create_dir_all(folder.join(&target.name))?;
                std::fs::write(
                    folder
                        .join(&target.name)
                        .join(format!("{name}-{passes}.spv")),
                    words_to_bytes(&words),
                )?;
                let kernel = Kernel {
                    words: &words,
                    reflection: &reflection,
                    entry: reflection.entry_point(None)?,
                };
                let mut got = case.arguments.clone();
                // SAFETY: the binary is the compiler's, and the reference has found the kernel to stay in bounds.
                unsafe {
                    let program = device.load(kernel)?;
                    device.launch(&program, [case.blocks, 1, 1], &mut got)?;
                }
                previous = words;
                case.compare(&got, &want, case::are_zeros)
            };
            run().with_context(|| format!("for {} after [{passes}]", target.name))?;
        }
    }
    Ok(())
}

fn validate(folder: PathBuf) -> Result<()> {
    // The validator's OpenCL 1.2 has no extensions, such as the one for `f16`.
    let name = folder
        .file_name()
        .context("a target's folder")?
        .to_string_lossy()
        .replace("opencl1.2", "spv1.0");
    let output = Command::new("spirv-val")
        .args(["--target-env", &name])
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

fn run_kernels(api: Api, seeds: Range<u64>) {
    let mut device = match Device::open(api, 0) {
        Ok(device) => device,
        Err(error) => {
            return say(format_args!(
                "skipped the random kernels on {api}: {error:#}"
            ));
        }
    };
    let empty = tempfile::tempdir().unwrap();
    let can_validate = Command::new("spirv-val")
        .arg(empty.path())
        .output()
        .is_ok_and(|output| output.status.success());
    if !can_validate {
        say(format_args!(
            "skipped validating the random kernels: there is no spirv-val that takes a folder"
        ));
    }
    let operations = operations::all();
    let mut failures = 0;
    for start in seeds.clone().step_by(BATCH as usize) {
        let folder = tempfile::tempdir().unwrap();
        let end = seeds.end.min(start + BATCH);
        for seed in start..end {
            let case = generator::generate(seed, &operations);
            let name = format!("{api}-{seed}");
            if let Err(error) = check(&mut device, &case, &name, folder.path()) {
                report(&name, &case.text(), &error);
                failures += 1;
            }
        }
        let folders = folder.path().read_dir().unwrap().filter(|_| can_validate);
        for error in folders.filter_map(|entry| validate(entry.unwrap().path()).err()) {
            say(format_args!("{error:#}"));
            failures += 1;
        }
        say(format_args!(
            "{api}: seeds {}..{end}, {failures} failures",
            seeds.start
        ));
    }
    assert_eq!(failures, 0);
}

#[test]
fn vulkan() {
    run_kernels(Api::Vulkan, seeds(0..50));
}

#[test]
fn opencl() {
    run_kernels(Api::OpenCl, seeds(0..6));
}

/// Checks `fold` on scalars and on vectors, for each of `operations`.
fn check_folds(dialect: &str, operations: &[Operation], fold: folds::Fold) {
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
    assert_eq!(failures, 0);
}

#[test]
fn source_folds() {
    check_folds("source", &operations::all(), folds::canonicalize);
}

#[test]
fn spirv_folds() {
    let operations = Vec::from_iter(operations::all().into_iter().filter(spirv_folds::has_twin));
    check_folds("spirv", &operations, spirv_folds::canonicalize);
}
