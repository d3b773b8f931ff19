//! The program `spv-run`.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: spv_tools::Allocator = spv_tools::Allocator;

fn main() -> ExitCode {
    // SAFETY: there is no other thread yet.
    unsafe { spv_device::prepare_environment() };
    spv_tools::run::main(std::env::args_os().collect()).into()
}
