//! The forms of output.

use std::io::Write;

use crate::Flags;
use anyhow::{Result, ensure};
use clap::ValueEnum;
use spv_driver::WriteError;
use spv_driver::{Module, write_words};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    Mlir,
    Mlirbc,
    Spv,
    Spvasm,
    #[value(alias = "json")]
    Reflect,
    #[value(alias = "h")]
    Header,
}

impl Emit {
    /// The form that was `given`, or else the one that the output file's extension names.
    pub fn choose(given: Option<Self>, flags: &Flags) -> Result<Self> {
        let by_extension = || Self::from_str(flags.output.extension()?.to_str()?, true).ok();
        let emit = given.or_else(by_extension).unwrap_or(Self::Mlir);
        ensure!(
            flags.split_input_file.is_none()
                || !matches!(emit, Self::Spv | Self::Mlirbc | Self::Header),
            "a binary holds one module, so it cannot come from --split-input-file"
        );
        if matches!(emit, Self::Spv | Self::Mlirbc) {
            flags.refuse_binary_on_terminal()?;
        }
        Ok(emit)
    }

    pub fn write(
        self,
        module: &Module,
        flags: &Flags,
        out: &mut dyn Write,
    ) -> Result<(), WriteError> {
        match self {
            Self::Mlir => {
                let options = flags.print_options();
                module.write_text(&options, out)?;
                out.write_all(if options.local_scope { b"" } else { b"\n" })?;
            }
            Self::Mlirbc => module.write_bytecode(out)?,
            Self::Spv => write_words(&module.serialize(&flags.binary_options())?, out)?,
            Self::Reflect => out.write_all(module.reflection()?.to_json().as_bytes())?,
            Self::Header => {
                let words = module.serialize(&flags.binary_options())?;
                let reflection = module
                    .is_compiled()
                    .then(|| module.reflection())
                    .transpose()?;
                let name = flags
                    .output
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy();
                spv_reflect::write_c_header(&name, &words, reflection.as_ref(), out)?;
            }
            Self::Spvasm => {
                out.write_all(module.to_assembly(&flags.binary_options())?.as_bytes())?
            }
        }
        Ok(())
    }
}
