//! `Module.run`: its options, its arguments and what it gives back.

use std::io;
use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use spv_device::Device;
use spv_driver::Diagnostics;
use spv_driver::ir::Severity;
use spv_reflect::{Api, ArgumentType};
use spv_runner::{
    Argument, Array, DeviceOptions, Host, NumpyArray, Runner, SharedDevice, Tolerance,
};

use crate::errors::Diagnostic;

/// The keyword arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    kernel: Option<String>,
    grid: Option<String>,
    block: Option<String>,
    device: String,
    target: Option<String>,
    features: Vec<String>,
    fast_math: bool,
    subgroup_size: Option<NonZero<u32>>,
    check: bool,
    rtol: Option<f64>,
    atol: Option<f64>,
    index_width: u32,
    max_memory: Option<u64>,
    max_branches: Option<u64>,
    threads: Option<NonZero<usize>>,
}

/// Reads the `X,Y,Z` of the option `name`.
pub fn extent(name: &str, text: Option<&str>) -> Result<Option<[u32; 3]>> {
    let parse = |text| {
        spv_tools::parse_extent(text).map_err(|why| anyhow!("{name} cannot be {text}: {why}"))
    };
    text.map(parse).transpose()
}

impl TryFrom<Options> for spv_runner::Options {
    type Error = anyhow::Error;

    fn try_from(given: Options) -> Result<Self> {
        ensure!(
            matches!(given.index_width, 32 | 64),
            "index_width must be 32 or 64"
        );
        let device = given.device.parse();
        let usual = spv_exec::Options::default();
        Ok(Self {
            kernel: given.kernel,
            grid: extent("grid", given.grid.as_deref())?,
            block: extent("block", given.block.as_deref())?,
            on: DeviceOptions {
                device: device
                    .map_err(|why| anyhow!("device cannot be '{}': {why}", given.device))?,
                target: given.target,
                features: given.features,
                fast_math: given.fast_math,
                subgroup_size: given.subgroup_size.map(NonZero::get),
            },
            check: given.check.then(|| Tolerance::new(given.rtol, given.atol)),
            reference: spv_exec::Options {
                index_width: given.index_width,
                max_memory: given.max_memory.unwrap_or(usual.max_memory),
                max_branches: given.max_branches.unwrap_or(usual.max_branches),
                threads: given.threads,
                ..usual
            },
        })
    }
}

/// The type of an argument or a result.
#[derive(IntoPyObject)]
struct Port {
    /// As in MLIR.
    name: String,
    /// `scalar`, `memref` or `tensor`. A result that has a shape is a `memref`.
    kind: &'static str,
    /// The type of its numbers, such as `f32`.
    scalar: String,
    is_complex: bool,
}

impl Port {
    fn new(ty: &ArgumentType, is_tensor: bool) -> Self {
        Port {
            name: ty.to_string(),
            kind: match ty {
                ArgumentType::Scalar(_) => "scalar",
                ArgumentType::Buffer(_) if is_tensor => "tensor",
                ArgumentType::Buffer(_) => "memref",
            },
            scalar: ty.element().scalar.to_string(),
            is_complex: ty.element().complex,
        }
    }
}

#[derive(IntoPyObject)]
pub struct Signature {
    parameters: Vec<Port>,
    results: Vec<Port>,
}

pub fn signature(runner: &mut Runner, options: Options) -> Result<Signature> {
    let signature = runner.signature(&options.try_into()?, &Recorder::default())?;
    let parameters = signature.parameters.iter();
    Ok(Signature {
        parameters: parameters
            .map(|it| Port::new(&it.ty, it.is_tensor))
            .collect(),
        results: Vec::from_iter(signature.results.iter().map(|ty| Port::new(ty, false))),
    })
}

/// One argument.
#[derive(FromPyObject)]
pub enum Given {
    /// A literal for each lane.
    Literals(String),
    /// The position of the earlier argument whose memory it is.
    Alias(usize),
    /// A dtype, a shape, and the elements in row-major order.
    Array(String, Vec<u64>, PyBackedBytes),
}

impl Given {
    fn argument(&self, ty: &ArgumentType) -> Result<Argument> {
        match (self, ty) {
            (Self::Literals(text), ArgumentType::Scalar(element)) => {
                Argument::parse_scalar(*element, text)
            }
            (Self::Alias(earlier), _) => Ok(Argument::Alias(*earlier)),
            (Self::Array(dtype, shape, bytes), ArgumentType::Buffer(ty)) => {
                let given = NumpyArray {
                    dtype: dtype.clone(),
                    shape: shape.clone(),
                    is_column_major: false,
                    bytes: bytes[..].into(),
                };
                Array::from_numpy(ty, given).map(Argument::Array)
            }
            _ => bail!("it is of another kind"),
        }
    }
}

/// As [`Given::Array`].
#[derive(IntoPyObject)]
struct Packed(String, Vec<u64>, Vec<u8>);

impl From<Array> for Packed {
    fn from(array: Array) -> Self {
        let array = array.to_numpy();
        Packed(array.dtype, array.shape, array.bytes.into_owned())
    }
}

#[derive(IntoPyObject)]
pub struct Outcome {
    memrefs: Vec<Option<Packed>>,
    results: Vec<Packed>,
}

pub fn run(
    runner: &mut Runner,
    given: &[Given],
    options: Options,
    host: &Recorder,
) -> Result<Outcome> {
    let options = options.try_into()?;
    let signature = runner.signature(&options, host)?;
    let mut arguments = Vec::new();
    for (index, (given, parameter)) in given.iter().zip(&signature.parameters).enumerate() {
        let ty = &parameter.ty;
        let argument = given.argument(ty);
        arguments.push(argument.with_context(|| format!("argument {index}, of type {ty}"))?);
    }
    let outcome = runner.run(arguments, &options, host)?;
    if let Some(warning) = outcome.warning {
        lock(&host.warnings).push(Diagnostic::plain(Severity::Warning, &warning));
    }
    Ok(Outcome {
        memrefs: Vec::from_iter(outcome.memrefs.into_iter().map(|it| it.map(Packed::from))),
        results: outcome.results.into_iter().map(Packed::from).collect(),
    })
}

/// Keeps what a run has to say until the interpreter's lock is back.
#[derive(Default)]
pub struct Recorder {
    printed: Mutex<Vec<u8>>,
    warnings: Mutex<Vec<Diagnostic>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recorder {
    pub fn into_parts(self) -> (String, Vec<Diagnostic>) {
        let printed = String::from_utf8_lossy(&lock(&self.printed)).into_owned();
        (printed, std::mem::take(&mut lock(&self.warnings)))
    }
}

impl Host for Recorder {
    fn spell(&self, name: &str, value: &str) -> String {
        match value {
            "" => format!("{name}="),
            _ => format!("{name}=\"{value}\""),
        }
    }

    fn warn(&self, warnings: &Diagnostics) {
        lock(&self.warnings).extend(Diagnostic::all(warnings));
    }

    fn print(&self, text: &[u8]) -> io::Result<()> {
        lock(&self.printed).extend(text);
        Ok(())
    }

    /// Opening a device takes long, and drivers allow only so many, so all modules share each.
    fn open(&self, api: Api, index: usize) -> Result<SharedDevice> {
        static OPEN: Mutex<Vec<((Api, usize), SharedDevice)>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some((_, device)) = open.iter().find(|(key, _)| *key == (api, index)) {
            return Ok(device.clone());
        }
        let device = Arc::new(Mutex::new(Device::open(api, index)?));
        open.push(((api, index), device.clone()));
        Ok(device)
    }
}
