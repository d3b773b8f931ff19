//! The command line.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use spv_runner::{DeviceChoice, DeviceOptions, Tolerance};

use crate::{Generate, parse_extent};

/// Runs a kernel, and shows or saves its memref arguments and its results.
#[derive(Parser)]
#[command(name = "spv-run", version)]
pub struct Options {
    /// The MLIR file, or a SPIR-V binary; - is standard input
    #[arg(required_unless_present_any = ["list_devices", "generate"])]
    pub input: Option<PathBuf>,

    /// Where to run: cpu, vulkan or opencl. A number, as in vulkan:1, picks one of --list-devices
    #[arg(long, default_value = "cpu")]
    pub device: DeviceChoice,

    /// List the devices
    #[arg(long, conflicts_with = "input")]
    pub list_devices: bool,

    /// The kernel or the host function to run, if there are several
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,

    /// The number of blocks. Without it, the file's @main runs
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_extent)]
    pub grid: Option<[u32; 3]>,

    /// The threads of a block, if the kernel does not state them
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_extent)]
    pub block: Option<[u32; 3]>,

    /// Compile for this target, such as vulkan1.0 [default: all that the device reports]
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,

    /// Capabilities and extensions to add to the target, or to take away: +Int8,-Int64
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub features: Vec<String>,

    /// Trade exact floats for speed, as if every op had fastmath<fast>
    #[arg(long)]
    pub fast_math: bool,

    /// The next argument. A scalar is a literal, and a vector a list such as 1,2,3. A memref is a .npy file, a
    /// list, or zeros, iota or random, with a shape such as zeros:4x8 if the type leaves it open
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    pub arguments: Vec<String>,

    /// Seeds `random`, which gives floats from 0 to 1 and integers from 0 to 99
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// Write memref argument N to DIR/argN.npy and result N to DIR/resultN.npy, in place of a summary
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,

    /// The reflection JSON of a binary [default: the input, with the extension .json]
    #[arg(long, value_name = "FILE")]
    pub reflect: Option<PathBuf>,

    /// Print the kernel's time
    #[arg(long)]
    pub time: bool,

    /// Fail unless the device's results match those of the CPU reference
    #[arg(long)]
    pub check: bool,

    /// Fail unless memref argument N ends up matching VALUE, which is written as for --arg. resultN=VALUE is for a result
    #[arg(long, value_name = "N=VALUE", value_parser = parse_expectation)]
    pub expect: Vec<(String, String)>,

    /// The relative error allowed in a float [default: 1e-9 for f64, 1e-3 for f32, 1e-2 for f16, 2e-2 for bf16]
    #[arg(long, value_name = "ERROR", value_parser = parse_error)]
    rtol: Option<f64>,

    /// The absolute error allowed on top of that [default: a small part of the median magnitude of the expected values]
    #[arg(long, value_name = "ERROR", value_parser = parse_error)]
    atol: Option<f64>,

    /// The bits of an index on the CPU: 32 or 64
    #[arg(long, value_name = "BITS", default_value_t = spv_exec::Options::default().index_width, value_parser = parse_width)]
    pub index_width: u32,

    /// The lanes of a subgroup, unless a kernel needs more [default: 32, or what the device has]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub subgroup_size: Option<u32>,

    /// Fail once a launch, or a run on the CPU, has taken this long [default: 600 on a device, no limit on the CPU]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,

    /// How many bytes a program on the CPU may have allocated at a time
    #[arg(long, value_name = "BYTES", default_value_t = spv_exec::Options::default().max_memory)]
    max_memory: u64,

    /// Fail once a program on the CPU has taken this many branches [default: no limit]
    #[arg(long, value_name = "N")]
    max_branches: Option<u64>,

    /// How many threads run blocks on the CPU [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,

    /// Write the man page, or completions for a shell
    #[arg(long, value_name = "WHAT", exclusive = true)]
    pub generate: Option<Generate>,
}

impl Options {
    pub fn tolerance(&self) -> Tolerance {
        Tolerance::new(self.rtol, self.atol)
    }

    /// The flags that say what runs, where and how.
    pub fn for_runner(&self) -> spv_runner::Options {
        let usual = spv_exec::Options::default();
        spv_runner::Options {
            kernel: self.kernel.clone(),
            grid: self.grid,
            block: self.block,
            on: DeviceOptions {
                device: self.device,
                target: self.target.clone(),
                features: self.features.clone(),
                fast_math: self.fast_math,
                subgroup_size: self.subgroup_size,
            },
            check: self.check.then(|| self.tolerance()),
            reference: spv_exec::Options {
                index_width: self.index_width,
                max_memory: self.max_memory,
                max_branches: self.max_branches.unwrap_or(usual.max_branches),
                threads: self.threads,
                ..usual
            },
        }
    }
}

fn parse_width(text: &str) -> Result<u32, &'static str> {
    match text.parse() {
        Ok(width @ (32 | 64)) => Ok(width),
        _ => Err("expected 32 or 64"),
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 => {
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => Err("expected a positive number of seconds, or inf"),
    }
}

fn parse_error(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(error) if error >= 0.0 => Ok(error),
        _ => Err("expected a number that is not negative"),
    }
}

/// Gives the name of an output, such as `arg1`, and the text of its value.
fn parse_expectation(text: &str) -> Result<(String, String), &'static str> {
    let malformed = "expected an argument's number or resultN, '=' and a value";
    let (output, value) = text.split_once('=').ok_or(malformed)?;
    let (kind, number) = match output.strip_prefix("result") {
        Some(number) => ("result", number),
        None => ("arg", output.trim_start_matches("arg")),
    };
    let number: usize = number.parse().map_err(|_| malformed)?;
    Ok((format!("{kind}{number}"), value.into()))
}
