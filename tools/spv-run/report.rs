//! What follows a run: saving or summarising its outputs, the time, and `--expect`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use spv_runner::{Array, Outcome};

use super::options::Options;
use super::{argument, npy};
use crate::Output;

/// A summary shows this many values from each end of an array.
const SHOWN: usize = 8;

/// A memref argument or a result.
struct Named<'a> {
    /// Such as `arg1` or `result0`.
    name: String,
    position: usize,
    array: &'a Array,
}

fn outputs(outcome: &Outcome) -> Vec<Named<'_>> {
    let named = |kind, position, array| Named {
        name: format!("{kind}{position}"),
        position,
        array,
    };
    let mut outputs = Vec::new();
    for (position, memref) in outcome.memrefs.iter().enumerate() {
        outputs.extend(memref.as_ref().map(|array| named("arg", position, array)));
    }
    for (position, array) in outcome.results.iter().enumerate() {
        outputs.push(named("result", position, array));
    }
    outputs
}

pub fn finish(outcome: &Outcome, options: &Options) -> Result<()> {
    if let Some(warning) = &outcome.warning {
        crate::tell(format_args!("spv-run: warning: {warning}\n"));
    }
    let outputs = outputs(outcome);
    let mut out = io::stdout().lock();
    if let Some(folder) = &options.out_dir {
        save(&outputs, folder)?;
    } else {
        for Named { name, array, .. } in &outputs {
            writeln!(out, "{name}: {}", summary(array))?;
        }
    }
    if options.time {
        let time = outcome.time.context("the device cannot time a kernel")?;
        writeln!(out, "kernel time: {:.3} ms", time.as_secs_f64() * 1e3)?;
    }
    for (name, text) in &options.expect {
        let flag = || format!("--expect={}={text}", name.trim_start_matches("arg"));
        let output = outputs.iter().find(|output| output.name == *name);
        let output = output
            .context("no such memref argument or result")
            .with_context(flag)?;
        let want = argument::parse_array(&output.array.ty, text, options.seed, output.position);
        options
            .tolerance()
            .compare(name, output.array, &want.with_context(flag)?)?;
    }
    Ok(())
}

/// No file is replaced until all have been written.
fn save(outputs: &[Named], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let paths = Vec::from_iter(
        outputs
            .iter()
            .map(|output| folder.join(format!("{}.npy", output.name))),
    );
    let mut files = Vec::new();
    for (output, path) in outputs.iter().zip(&paths) {
        let mut file = Output::new(path);
        npy::write(&mut file, output.array).with_context(|| failure(path))?;
        files.push(file);
    }
    for (file, path) in files.into_iter().zip(&paths) {
        file.finish(true).with_context(|| failure(path))?;
    }
    Ok(())
}

fn summary(array: &Array) -> String {
    let list = |range: std::ops::Range<usize>| {
        Vec::from_iter(range.map(|at| array.show(array.get(at)))).join(", ")
    };
    let values = match array.scalar_count() {
        len if len <= 2 * SHOWN => list(0..len),
        len => format!("{}, ..., {}", list(0..SHOWN), list(len - SHOWN..len)),
    };
    let shape: String = array.shape.iter().map(|size| format!("{size}x")).collect();
    format!("{shape}{} = [{values}]", array.ty.element.scalar)
}
