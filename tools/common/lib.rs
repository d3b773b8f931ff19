//! The four tools, as functions that the programs in `bin/` and the Python package call, and what they share: LLVM's
//! way of writing flags, their common flags, and reading and writing files.

#![warn(missing_docs)]

#[cfg(target_os = "linux")]
mod allocator;
mod arguments;
mod flags;
mod generate;
mod output;
mod sections;

#[path = "../spv-filecheck/mod.rs"]
pub mod filecheck;
#[path = "../spv-opt/mod.rs"]
pub mod opt;
#[cfg(feature = "run")]
#[path = "../spv-run/mod.rs"]
pub mod run;
#[path = "../spv-translate/mod.rs"]
pub mod translate;

use std::io::{self, Write};

#[cfg(not(target_os = "linux"))]
pub use std::alloc::System as Allocator;

#[cfg(target_os = "linux")]
pub use allocator::Allocator;
pub use arguments::{Unknown, parse_arguments, parse_extent};
pub use flags::Flags;
pub use generate::Generate;
pub use output::{Output, weights_path};
pub use sections::{Section, Tool, process, show};

/// Runs a tool's `main`, which says whether it succeeded, and reports the error that stops it.
fn exit_status(tool: &str, main: impl FnOnce() -> anyhow::Result<bool>) -> u8 {
    let error = match main() {
        Ok(succeeded) => return u8::from(!succeeded),
        Err(error) => error,
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        // Help and the version come this way too, and a reader may leave before their end.
        let _ = usage.print();
        return u8::from(usage.use_stderr());
    }
    if is_closed_pipe(&error) {
        return 0;
    }
    tell(format_args!("{tool}: error: {error:#}\n"));
    1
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
