//! `spv_opt._native`: the compiler and the runner, in terms of strings and bytes. The package in `python/` gives them
//! their Python shape, and `_native.pyi` there has the types.

mod errors;
mod module;
mod run;

use std::ffi::OsString;
use std::io::Write;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Runs one of the four tools on a command line, and returns its exit status.
#[pyfunction]
fn run_tool(py: Python, name: &str, line: Vec<OsString>) -> PyResult<u8> {
    let main = match name {
        "spv-filecheck" => spv_tools::filecheck::main,
        "spv-opt" => spv_tools::opt::main,
        "spv-run" => spv_tools::run::main,
        "spv-translate" => spv_tools::translate::main,
        _ => return Err(PyValueError::new_err(format!("there is no tool '{name}'"))),
    };
    let status = errors::isolated(py, || Ok(main(line)))?;
    // Only a Rust program does this as it ends. A reader may have left by now.
    let _ = std::io::stdout().flush();
    Ok(status)
}

/// Stands in for a bug of ours, which tests have no other way to meet.
#[cfg(debug_assertions)]
#[pyfunction]
fn panic(py: Python, message: &str) -> PyResult<()> {
    errors::isolated(py, || panic!("{message}"))
}

#[pymodule]
fn _native(native: &Bound<PyModule>) -> PyResult<()> {
    // SAFETY: as for `os.environ`, whose changes also rely on the interpreter's lock.
    unsafe { spv_device::prepare_environment() };
    native.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    native.add_class::<module::Module>()?;
    #[cfg(debug_assertions)]
    native.add_function(wrap_pyfunction!(panic, native)?)?;
    native.add_function(wrap_pyfunction!(run_tool, native)?)
}
