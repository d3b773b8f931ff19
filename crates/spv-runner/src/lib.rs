//! Runs kernels, host programs and tensor programs on arrays: the library behind spv-run and Python's `Module.run`.
//!
//! A [`Runner`] holds a module or a binary, and keeps all that it has compiled for a device. It touches no file, and
//! leaves printing to its [`Host`]. An error that has a location is a [`spv_driver::Diagnostics`].

#![warn(missing_docs)]

mod argument;
mod array;
mod binary;
mod compare;
mod device;
mod dtype;
mod host;
mod messages;
mod model;
pub mod number;
mod offload;
mod options;
mod source;

use std::time::Duration;

use anyhow::Result;
use spv_driver::Module;
use spv_reflect::ArgumentType;

pub use argument::Argument;
pub use array::{Array, count};
pub use binary::Binary;
pub use compare::Tolerance;
pub use device::{APIS, DeviceChoice, SharedDevice, device_target};
pub use dtype::NumpyArray;
pub use host::{Host, Work};
pub use options::{DeviceOptions, Options};

use device::Sessions;
use host::Job;
use source::Source;

/// A program, and what devices have compiled of it.
pub struct Runner {
    program: Program,
    sessions: Sessions,
}

enum Program {
    Source(Box<Source>),
    Binary(Box<Binary>),
}

/// What a kernel or a function takes and returns.
pub struct Signature {
    /// One for each argument.
    pub parameters: Vec<Parameter>,
    /// The type of each result.
    pub results: Vec<ArgumentType>,
}

/// One thing that a kernel or a function takes.
pub struct Parameter {
    /// Its type. A tensor is a buffer with the default layout.
    pub ty: ArgumentType,
    /// Whether it is a tensor rather than a memref, and so is never changed.
    pub is_tensor: bool,
}

/// What a run leaves behind.
pub struct Outcome {
    /// For each argument, what it holds now if it is a memref of its own.
    pub memrefs: Vec<Option<Array>>,
    /// What a function returned.
    pub results: Vec<Array>,
    /// The kernels' time on a device, or the whole run's on the CPU. Absent if a device cannot measure it.
    pub time: Option<Duration>,
    /// Present if a device was chosen, and yet the CPU reference computed everything.
    pub warning: Option<String>,
}

impl Runner {
    /// Runs the kernels and the functions of `module`, which has not been compiled.
    pub fn of_source(module: Module) -> Self {
        Self::new(Program::Source(Box::new(Source::new(module))))
    }

    /// Runs the kernels and the launch plans of `binary`.
    pub fn of_binary(binary: Binary) -> Self {
        Self::new(Program::Binary(Box::new(binary)))
    }

    fn new(program: Program) -> Self {
        Runner {
            program,
            sessions: Sessions::default(),
        }
    }

    /// The signature of what `options` choose to run. No device is opened for it.
    pub fn signature(&mut self, options: &Options, host: &dyn Host) -> Result<Signature> {
        let job = Job { options, host };
        match &mut self.program {
            Program::Source(source) => source.signature(job),
            Program::Binary(binary) => binary.signature(job),
        }
    }

    /// Runs what `options` choose, on one argument for each parameter of its [`Self::signature`].
    ///
    /// A driver that computes on the CPU does so in this process, and need not keep a kernel within its buffers.
    /// [`Options::check`] shows first that the kernel stays there.
    pub fn run(
        &mut self,
        arguments: Vec<Argument>,
        options: &Options,
        host: &dyn Host,
    ) -> Result<Outcome> {
        let job = Job { options, host };
        let signature = self.signature(options, host)?;
        let call = argument::Call::new(&signature, arguments)?;
        match &mut self.program {
            Program::Source(source) => source.run(call, &mut self.sessions, job),
            Program::Binary(binary) => binary.run(call, &mut self.sessions, job),
        }
    }
}
