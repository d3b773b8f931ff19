//! The program `spv-opt`.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: spv_tools::Allocator = spv_tools::Allocator;

fn main() -> ExitCode {
    spv_tools::opt::main(std::env::args_os().collect()).into()
}
