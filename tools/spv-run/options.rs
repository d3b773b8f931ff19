//! The command line.

use std::path::PathBuf;

use clap::Parser;
use spv_reflect::Api;

use crate::compare::Tolerance;

pub const APIS: [Api; 2] = [Api::Vulkan, Api::OpenCl];

/// Runs a kernel, and shows or saves the contents of its memref arguments.
#[derive(Parser)]
#[command(name = "spv-run", version)]
pub struct Options {
    /// The file with the kernel
    #[arg(required_unless_present = "list_devices")]
    pub input: Option<PathBuf>,

    /// Where to run: cpu, vulkan or opencl. A number, as in vulkan:1, picks one of --list-devices
    #[arg(long, default_value = "cpu", value_parser = parse_device)]
    pub device: DeviceChoice,

    /// List the devices
    #[arg(long, conflicts_with = "input")]
    pub list_devices: bool,

    /// The kernel to run, if there are several
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,

    /// The number of blocks
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_extent)]
    pub grid: Option<[u32; 3]>,

    /// The next argument. A scalar is a literal, and a vector a list such as 1,2,3. A memref is a .npy file, or
    /// zeros, iota or random, with a shape such as zeros:4x8 if the type leaves it open
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    pub arguments: Vec<String>,

    /// Seeds `random`, which gives floats from 0 to 1 and integers from 0 to 99
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// Write memref argument N to DIR/argN.npy, in place of a summary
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

    /// Fail unless memref argument N ends up matching VALUE, which is written as for --arg
    #[arg(long, value_name = "N=VALUE", value_parser = parse_expectation)]
    pub expect: Vec<(usize, String)>,

    #[command(flatten)]
    pub tolerance: Tolerance,
}

#[derive(Clone, Copy)]
pub enum DeviceChoice {
    Cpu,
    /// A device by its position in its API's list.
    Driver(Api, usize),
}

/// How `--device` spells an API.
pub fn api_name(api: Api) -> String {
    api.to_string().to_lowercase()
}

fn parse_device(text: &str) -> Result<DeviceChoice, &'static str> {
    if text == "cpu" {
        return Ok(DeviceChoice::Cpu);
    }
    let (name, index) = text.split_once(':').unwrap_or((text, "0"));
    let api = APIS.into_iter().find(|&api| api_name(api) == name).ok_or("expected cpu, vulkan or opencl")?;
    Ok(DeviceChoice::Driver(api, index.parse().map_err(|_| "expected a device's number after ':'")?))
}

fn parse_extent(text: &str) -> Result<[u32; 3], &'static str> {
    let mut extent = [1; 3];
    for (axis, part) in text.split(',').enumerate() {
        let size = part.trim().parse().ok().filter(|&size| size > 0).ok_or("expected positive 32-bit integers")?;
        *extent.get_mut(axis).ok_or("expected at most three sizes")? = size;
    }
    Ok(extent)
}

fn parse_expectation(text: &str) -> Result<(usize, String), &'static str> {
    let parts = text.split_once('=').and_then(|(index, value)| Some((index.parse().ok()?, value.into())));
    parts.ok_or("expected an argument's number, '=' and a value")
}
