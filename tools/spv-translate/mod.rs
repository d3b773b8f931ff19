//! `spv-translate`: turns a `spirv.module` into a binary, and back.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Flags, Section, Tool};
use anyhow::{Result, ensure};
use clap::builder::BoolishValueParser;
use clap::{ArgAction, CommandFactory, Parser};
use spv_driver::{
    Diagnostics, Era, Input, Module, ReadOptions, WriteError, words_to_bytes, write_words,
};

const TRANSLATIONS: &str = "Translations";

/// Turns a spirv.module into a SPIR-V binary, and back
#[derive(Parser)]
#[command(name = "spv-translate", version)]
struct Options {
    /// Write the input's spirv.module as a binary
    #[arg(long, help_heading = TRANSLATIONS)]
    serialize_spirv: bool,
    /// Write a binary as a spirv.module
    #[arg(long, help_heading = TRANSLATIONS)]
    deserialize_spirv: bool,
    /// Serialize, then deserialize
    #[arg(long, help_heading = TRANSLATIONS)]
    test_spirv_roundtrip: bool,
    /// Serialize with debug lines, then deserialize
    #[arg(long, help_heading = TRANSLATIONS)]
    test_spirv_roundtrip_debug: bool,
    /// Read selections and loops as regions, not as plain branches
    #[arg(long, value_name = "BOOL", default_value = "true", help_heading = TRANSLATIONS, hide_possible_values = true)]
    #[arg(action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new())]
    spirv_structurize_control_flow: bool,
    /// Also save each section's binary in a new file whose path starts with PREFIX
    #[arg(long, value_name = "PREFIX", help_heading = TRANSLATIONS, hide_short_help = true)]
    spirv_save_validation_files_with_prefix: Option<String>,

    #[command(flatten)]
    common: Flags,
    /// Show no warnings or remarks
    #[arg(long, hide_short_help = true)]
    error_diagnostics_only: bool,
}

/// Runs the tool on a command line, and returns its exit status.
pub fn main(line: Vec<OsString>) -> u8 {
    crate::exit_status("spv-translate", || run(line))
}

fn run(line: Vec<OsString>) -> Result<bool> {
    let (mut options, unknown) = crate::parse_arguments::<Options>(line)?;
    if let Some(flag) = unknown.first() {
        return Err(flag.error::<Options>([].into_iter()));
    }
    if let Some(generate) = options.common.generate {
        generate.write(Options::command())?;
        return Ok(true);
    }
    if options.error_diagnostics_only {
        options.common.show_only_errors();
    }
    if options.test_spirv_roundtrip || options.test_spirv_roundtrip_debug {
        options.serialize_spirv = true;
        options.deserialize_spirv = true;
    }
    ensure!(
        options.serialize_spirv || options.deserialize_spirv,
        "give --serialize-spirv or --deserialize-spirv; see --help"
    );
    if !options.deserialize_spirv {
        options.common.refuse_binary_on_terminal()?;
    }
    let decode = if options.serialize_spirv {
        Input::new
    } else {
        |name: &str, bytes| Ok(Input::binary(name, bytes))
    };
    crate::process(
        Tool {
            flags: &options.common,
            decode,
            separator: "",
        },
        &|section| translate(&options, section),
    )
}

/// With both directions asked for, the output has the form that the input had.
fn translate(options: &Options, section: &mut Section) -> Result<Module, WriteError> {
    let mut binary_options = options.common.binary_options();
    binary_options.debug_info |= options.test_spirv_roundtrip_debug;
    // A binary that is only read back never reaches a driver.
    binary_options.allow_invalid |= options.deserialize_spirv && !section.input.is_binary();
    let mut bare = options.common.read_options();
    bare.parse.no_implicit_module = true;
    bare.binary.structurize = options.spirv_structurize_control_flow;
    let read: &ReadOptions = if section.input.is_binary() {
        &bare
    } else {
        &options.common.read_options()
    };

    let mut module = section.read(read)?;
    if options.serialize_spirv {
        let words = module.serialize(&binary_options)?;
        if let Some(prefix) = options
            .spirv_save_validation_files_with_prefix
            .as_ref()
            .filter(|prefix| !prefix.is_empty())
        {
            save(prefix, section.index, &words_to_bytes(&words)).map_err(|problem| {
                Diagnostics::new(
                    section.input.source(),
                    module.op().plain_error(problem).into_diagnostics(),
                )
            })?;
        }
        if !options.deserialize_spirv || section.input.is_binary() {
            write_words(&words, section.out)?;
            return Ok(module);
        }
        let binary = Input::binary(&section.input.source().name, words_to_bytes(&words));
        // Naming LLVM 22 would ask for a translation to it, which a plain round trip is not.
        let own = (module.era() != Era::V22).then_some(module.era());
        let era = bare.era.or(own);
        module = Module::read(&binary, binary.whole(), &ReadOptions { era, ..bare })?;
    }
    module.write_text(&options.common.print_options(), section.out)?;
    Ok(module)
}

/// The file's name has a random part too, so that runs with one prefix keep each other's files.
fn save(prefix: &str, section: usize, bytes: &[u8]) -> Result<(), String> {
    let path = PathBuf::from(format!("{prefix}{section}-"));
    let folder = path
        .parent()
        .filter(|folder| *folder != "")
        .unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err("validation prefix directory does not exist".into());
    }
    let write = || {
        let mut file = tempfile::Builder::new()
            .prefix(path.file_name().unwrap_or_default())
            .suffix(".spv")
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        io::Result::Ok(file.keep()?)
    };
    write()
        .map(drop)
        .map_err(|error| format!("cannot write a validation file: {error}"))
}
