//! Writing a module as text or as bytecode, for the release of its era.

use std::fmt;
use std::io::{self, Write};

use spv_ir::OpRef;
use spv_releases::Form;
use spv_syntax::{PrintOptions, bytecode, print_to_string};

use crate::{Diagnostics, Era, Input, Module, ReadOptions, Result};

/// Why a module was not written.
#[derive(Debug)]
pub enum WriteError {
    /// The module is at fault, as when the release has no form for one of its ops.
    Module(Diagnostics),
    /// The output is at fault.
    Io(io::Error),
}

impl From<Diagnostics> for WriteError {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Module(diagnostics)
    }
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Module(diagnostics) => diagnostics.fmt(f),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for WriteError {}

impl Module {
    /// The text in custom form. It is in the syntax of LLVM 22 if the module's era has no form for it.
    pub fn to_text(&self) -> String {
        let options = PrintOptions::default();
        self.text(&options)
            .unwrap_or_else(|_| print_to_string(self.op(), &options) + "\n")
    }

    /// Streams the text to `out`. IR that passes have left invalid is written in generic form.
    pub fn write_text(
        &self,
        options: &PrintOptions,
        out: &mut dyn Write,
    ) -> Result<(), WriteError> {
        let is_valid = self.ensure_verified().is_ok();
        let options = PrintOptions {
            generic: options.generic || !is_valid,
            release: (self.is_foreign || self.options.era.is_some() || self.era != Era::V22)
                .then(|| self.era.syntax()),
            ..options.clone()
        };
        let mut print = |top: OpRef| spv_syntax::print(top, &options, out);
        if self.era.is_old() || !is_valid {
            return Ok(print(self.op())?);
        }
        let form = if options.generic {
            Form::Generic
        } else {
            Form::Custom
        };
        self.write_translated(self.era, form, print)
    }

    /// Streams MLIR bytecode to `out`. A module that was read in the `spv.` syntax is written for LLVM 22.
    pub fn write_bytecode(&self, out: &mut dyn Write) -> Result<(), WriteError> {
        self.ensure_verified()?;
        let era = match self.era {
            era if era >= Era::V17 => era,
            _ if self.options.era.is_none() => Era::V22,
            era => {
                return Err(self.refusal(format!(
                    "bytecode is written for LLVM 17 and later, and not for {era}"
                )));
            }
        };
        if self.op().results().len() > 0 {
            return Err(self.refusal("bytecode has no form for a top-level op with results".into()));
        }
        let options = bytecode::WriteOptions {
            producer: format!(
                "MLIR{} (spv-opt {})",
                era.number(),
                env!("CARGO_PKG_VERSION")
            ),
            release: era.syntax(),
            has_ranges: era >= Era::V20,
        };
        self.write_translated(era, Form::Generic, |top| {
            bytecode::write(top, &options, out)
        })
    }

    fn refusal(&self, message: String) -> WriteError {
        self.failure(self.op().plain_error(message)).into()
    }

    /// Hands `write` the IR as `era` has it.
    fn write_translated(
        &self,
        era: Era,
        form: Form,
        write: impl FnOnce(OpRef) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        if era == Era::V22 && !self.is_foreign {
            return Ok(write(self.op())?);
        }
        let translated = era.translate(self.op(), form, self.options.era.is_some());
        let (ir, top) = translated.map_err(|error| self.failure(error))?;
        Ok(write(ir.op(top))?)
    }

    fn text(&self, options: &PrintOptions) -> Result<String> {
        let mut bytes = Vec::new();
        if let Err(WriteError::Module(diagnostics)) = self.write_text(options, &mut bytes) {
            return Err(diagnostics);
        }
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// Checks that the custom form and the generic form both read back as this IR, locations apart.
    pub fn verify_roundtrip(&self) -> Result {
        let plain = PrintOptions {
            generic: true,
            ..PrintOptions::default()
        };
        let original = print_to_string(self.op(), &plain);
        let options = ReadOptions {
            era: self.era.is_old().then_some(self.era),
            ..self.options.clone()
        };
        for (name, generic) in [("custom", false), ("generic", true)] {
            let text = self.text(&PrintOptions {
                generic,
                debug_info: true,
                ..PrintOptions::default()
            })?;
            let fail =
                |problem| self.failure(self.op().plain_error(format!("the {name} form {problem}")));
            let input = Input::new("<roundtrip>", text)?;
            let copy = Self::read(&input, input.whole(), &options);
            let copy = copy.map_err(|why| fail(format!("does not parse back:\n{why}")))?;
            let copy = print_to_string(copy.op(), &plain);
            let mut lines = original.lines().zip(copy.lines());
            if let Some((before, after)) = lines.find(|(before, after)| before != after) {
                return Err(fail(format!(
                    "reads back as other IR:\n{before}\nbecame\n{after}"
                )));
            }
        }
        Ok(())
    }
}
