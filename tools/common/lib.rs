//! What the tools share: LLVM's way of writing flags, their common flags, and reading and writing files.

#![warn(missing_docs)]

#[cfg(target_os = "linux")]
mod allocator;
mod arguments;
#[cfg(feature = "run")]
mod device;
mod flags;
mod generate;
mod output;
mod sections;

use std::io::{self, Write};
use std::process::ExitCode;

#[cfg(not(target_os = "linux"))]
pub use std::alloc::System as Allocator;

#[cfg(target_os = "linux")]
pub use allocator::Allocator;
pub use arguments::{Unknown, parse_arguments, parse_extent};
#[cfg(feature = "run")]
pub use device::device_target;
pub use flags::Flags;
pub use generate::Generate;
pub use output::{Output, weights_path};
pub use sections::{Section, Tool, process, show};

/// Runs a tool's `main`, which says whether it succeeded, and reports the error that stops it.
pub fn run(tool: &str, main: fn() -> anyhow::Result<bool>) -> ExitCode {
    let error = match main() {
        Ok(succeeded) => return ExitCode::from(u8::from(!succeeded)),
        Err(error) => error,
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        // Help and the version come this way too, and a reader may leave before their end.
        let _ = usage.print();
        return ExitCode::from(u8::from(usage.use_stderr()));
    }
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    tell(format_args!("{tool}: error: {error:#}\n"));
    ExitCode::FAILURE
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes to standard error in one piece. If that is closed, there is no one left to tell.
pub fn tell(text: impl std::fmt::Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}
