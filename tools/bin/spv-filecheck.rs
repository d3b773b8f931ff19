//! The program `spv-filecheck`.

use std::process::ExitCode;

fn main() -> ExitCode {
    spv_tools::filecheck::main(std::env::args_os().collect()).into()
}
