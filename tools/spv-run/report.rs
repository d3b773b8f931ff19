//! What follows a run: saving or summarising the results, the time, and `--expect`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::argument::{self, Argument, arrays};
use crate::array::Array;
use crate::npy;
use crate::options::Options;

/// A summary shows this many values from each end of an array.
const SHOWN: usize = 8;

pub fn finish(results: &[Argument], time: Option<Duration>, options: &Options) -> Result<()> {
    let mut out = io::stdout().lock();
    match &options.out_dir {
        Some(folder) => save(results, folder)?,
        None => arrays(results)
            .try_for_each(|(index, array)| writeln!(out, "arg{index}: {}", summary(array)))?,
    }
    if options.time {
        let time = time.context("the device cannot time a kernel")?;
        writeln!(out, "kernel time: {:.3} ms", time.as_secs_f64() * 1e3)?;
    }
    for (index, text) in &options.expect {
        let flag = || format!("--expect={index}={text}");
        let (_, got) = arrays(results)
            .find(|(at, _)| at == index)
            .context("no such memref argument")
            .with_context(flag)?;
        let want = argument::parse_array(&got.ty, text, options.seed, *index).with_context(flag)?;
        options.tolerance.compare(*index, got, &want)?;
    }
    Ok(())
}

fn save(results: &[Argument], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    arrays(results).try_for_each(|(index, array)| {
        let path = folder.join(format!("arg{index}.npy"));
        npy::write(&path, array).with_context(|| format!("cannot write {}", path.display()))
    })
}

fn summary(array: &Array) -> String {
    let list = |scalars: &[u64]| {
        scalars
            .iter()
            .map(|&bits| array.show(bits))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let values = match &array.scalars[..] {
        all if all.len() <= 2 * SHOWN => list(all),
        all => format!(
            "{}, ..., {}",
            list(&all[..SHOWN]),
            list(&all[all.len() - SHOWN..])
        ),
    };
    let shape: String = array.shape.iter().map(|size| format!("{size}x")).collect();
    format!("{shape}{} = [{values}]", array.ty.element.scalar)
}
