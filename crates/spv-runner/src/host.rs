//! What a run needs of the program that asks for it.

use std::any::Any;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use spv_device::Device;
use spv_driver::Diagnostics;
use spv_reflect::Api;

use crate::{Options, SharedDevice};

/// Work that may never end, and that nothing can cancel.
#[derive(Clone, Copy)]
pub enum Work {
    /// A driver compiles kernels.
    Compiling,
    /// A device runs them.
    OnDevice,
    /// The CPU reference runs.
    OnCpu,
}

/// The program that asks for a run.
pub trait Host {
    /// How its users spell the option `name` with `value`, which may be empty: `--grid`, or `--device=vulkan`.
    fn spell(&self, name: &str, value: &str) -> String;

    /// Shows the compiler's warnings.
    fn warn(&self, warnings: &Diagnostics);

    /// Shows what the running program prints.
    fn print(&self, text: &[u8]) -> io::Result<()>;

    /// Gives the device at `index` in the list of `api`. Runners may share it.
    fn open(&self, api: Api, index: usize) -> Result<SharedDevice> {
        Ok(Arc::new(Mutex::new(Device::open(api, index)?)))
    }

    /// Learns that `work` begins, which `what` names. What it returns is dropped when the work ends.
    fn watch(&self, _work: Work, _what: &str) -> Box<dyn Any> {
        Box::new(())
    }

    /// Learns what a tensor program, which prints nothing, is busy with.
    fn progress(&self, _stage: String) {}
}

/// One run's options and host. It writes what the program prints.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub options: &'a Options,
    pub host: &'a dyn Host,
}

impl Job<'_> {
    /// How users spell the option `name`.
    pub fn option(self, name: &str) -> String {
        self.host.spell(name, "")
    }
}

impl Write for Job<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.host.print(text).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
