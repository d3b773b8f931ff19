//! The class `Module`.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use pyo3::prelude::*;
use spv_driver::{Diagnostics, Target, words_to_bytes};
use spv_runner::{Binary, Runner};

use crate::errors::{Diagnostic, isolated};
use crate::run::{self, Given, Options, Outcome, Recorder, Signature};

/// A module that threads take turns on.
#[pyclass(frozen, module = "spv_opt._native")]
pub struct Module(Mutex<State>);

struct State {
    module: spv_driver::Module,
    /// Holds what has been compiled of the module as it is now.
    runner: Option<Runner>,
}

/// The arguments of `Module.compile`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct TargetOptions {
    name: String,
    features: Vec<String>,
    block: Option<String>,
    kernel: Option<String>,
    fast_math: bool,
    subgroup_size: Option<u32>,
}

impl Module {
    fn new(module: spv_driver::Module) -> Self {
        Module(Mutex::new(State {
            module,
            runner: None,
        }))
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> PyResult<T> {
        // Passes work on a copy, so a panic leaves the module whole.
        isolated(py, || {
            work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
        })
    }

    /// Changes the module, unless `passes` fail.
    fn transform(
        &self,
        py: Python,
        passes: impl FnOnce(&mut spv_driver::Module) -> Result<Diagnostics> + Send,
    ) -> PyResult<Vec<Diagnostic>> {
        self.with(py, |state| {
            let mut module = state.module.clone();
            let warnings = passes(&mut module)?;
            state.module = module;
            state.runner = None;
            Ok(Diagnostic::all(&warnings))
        })
    }
}

impl State {
    fn runner(&mut self) -> Result<&mut Runner> {
        Ok(match &mut self.runner {
            Some(known) => known,
            new if self.module.is_compiled() => {
                new.insert(Runner::of_binary(Binary::of(&self.module)?))
            }
            new => new.insert(Runner::of_source(self.module.clone())),
        })
    }
}

#[pymethods]
impl Module {
    #[new]
    fn parse(py: Python, name: &str, contents: &[u8]) -> PyResult<Self> {
        isolated(py, || {
            Ok(Self::new(spv_driver::Module::parse(name, contents)?))
        })
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        self.with(py, |state| Ok(Self::new(state.module.clone())))
    }

    fn run_passes(&self, py: Python, passes: &str) -> PyResult<Vec<Diagnostic>> {
        self.transform(py, |module| Ok(module.run_passes(passes)?))
    }

    fn compile(&self, py: Python, options: TargetOptions) -> PyResult<Vec<Diagnostic>> {
        self.transform(py, |module| {
            Ok(module.compile(&Target {
                name: options.name,
                features: options.features,
                block: run::extent("block", options.block.as_deref())?,
                kernel: options.kernel,
                fast_math: options.fast_math,
                subgroup_size: options.subgroup_size,
                ..Target::default()
            })?)
        })
    }

    fn to_text(&self, py: Python) -> PyResult<String> {
        self.with(py, |state| Ok(state.module.to_text()))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |state| Ok(words_to_bytes(&state.module.to_words()?)))
    }

    fn to_bytecode(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |state| {
            let mut bytes = Vec::new();
            match state.module.write_bytecode(&mut bytes) {
                Ok(()) => Ok(bytes),
                Err(spv_driver::WriteError::Module(diagnostics)) => Err(diagnostics.into()),
                Err(other) => Err(other.into()),
            }
        })
    }

    fn reflection(&self, py: Python) -> PyResult<String> {
        self.with(py, |state| Ok(state.module.reflection()?.to_json()))
    }

    fn weights(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |state| {
            let mut bytes = Vec::new();
            state.module.write_weights(&mut bytes)?;
            Ok(bytes)
        })
    }

    fn signature(&self, py: Python, options: Options) -> PyResult<Signature> {
        self.with(py, |state| run::signature(state.runner()?, options))
    }

    /// Hands `show` what the program printed and the warnings, even if it then failed.
    fn run(
        &self,
        arguments: Vec<Given>,
        options: Options,
        show: &Bound<PyAny>,
    ) -> PyResult<Outcome> {
        let recorder = Recorder::default();

        let outcome = self.with(show.py(), |state| {
            run::run(state.runner()?, &arguments, options, &recorder)
        });
        show.call1(recorder.into_parts())?;
        outcome
    }
}
