//! The flags that spv-opt and spv-translate both take.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use spv_driver::{BinaryOptions, Era, ParseOptions, PrintOptions, ReadOptions, SPLIT_MARKER};
use spv_ir::ElementLimits;

use crate::Generate;

/// More threads only wait for each other, at a cost that grows with the square of their number.
const MAX_THREADS_PER_CORE: usize = 4;

const PRINTING: &str = "Printing";
const DIAGNOSTICS: &str = "Diagnostics";
const TESTING: &str = "Testing";

#[derive(Args)]
#[command(next_help_heading = "Input and output")]
#[expect(
    missing_docs,
    reason = "clap would show the comment in place of the tool's own"
)]
pub struct Flags {
    /// The file to read, or - for standard input
    #[arg(default_value = "-", hide_default_value = true)]
    pub input: PathBuf,
    /// The file to write, which is replaced only on success
    #[arg(
        short,
        long,
        value_name = "FILE",
        default_value = "-",
        hide_default_value = true
    )]
    pub output: PathBuf,
    /// Accept ops, types and attributes of unknown dialects, in generic form
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Take the one top-level op as it is, without a module around it
    #[arg(long)]
    no_implicit_module: bool,
    /// The release whose syntax and defaults to answer in: 11 to 22, main, or auto to go by the input
    #[arg(long, value_name = "RELEASE", default_value = "auto", value_parser = release)]
    mlir_syntax: Release,
    /// Which spirv.module becomes the binary, if there are several
    #[arg(long, value_name = "NAME|NUMBER")]
    spirv_module: Option<String>,
    /// Put source lines in the binary
    #[arg(long)]
    spirv_debug_info: bool,
    /// Write a binary even if it is known to be invalid
    #[arg(long, hide_short_help = true)]
    spirv_allow_invalid: bool,
    /// Use at most N threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Split the work on an input of N ops or more; for tests
    #[arg(long, value_name = "N", hide = true)]
    pub(crate) min_parallel_ops: Option<usize>,
    /// Use one thread
    #[arg(long)]
    mlir_disable_threading: bool,
    /// Write the man page, or completions for a shell
    #[arg(long, value_name = "WHAT", hide_short_help = true)]
    pub generate: Option<Generate>,

    /// Print ops in generic form
    #[arg(long, help_heading = PRINTING)]
    mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long, help_heading = PRINTING)]
    mlir_print_debuginfo: bool,
    /// Print locations for people to read; they do not read back
    #[arg(long, help_heading = PRINTING, hide_short_help = true)]
    mlir_pretty_debuginfo: bool,
    /// Print {...} for each region
    #[arg(long, help_heading = PRINTING, hide_short_help = true)]
    mlir_print_skip_regions: bool,
    /// Never use a value's number again in another region
    #[arg(long, help_heading = PRINTING, hide_short_help = true)]
    mlir_print_unique_ssa_ids: bool,
    /// Print no aliases
    #[arg(long, help_heading = PRINTING)]
    mlir_print_local_scope: bool,
    /// Print more than N elements in hexadecimal; -1 is never [default: 100]
    #[arg(long, value_name = "N", help_heading = PRINTING, hide_short_help = true)]
    mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
    /// Leave out the data of more than N elements
    #[arg(long, value_name = "N", help_heading = PRINTING, hide_short_help = true)]
    mlir_elide_elementsattrs_if_larger: Option<u64>,
    /// Leave out resources whose text is longer than N bytes
    #[arg(long, value_name = "N", help_heading = PRINTING, hide_short_help = true)]
    mlir_elide_resource_strings_if_larger: Option<usize>,

    /// Show diagnostics down to this severity
    #[arg(long, value_name = "LEVEL", default_value = "remarks", help_heading = DIAGNOSTICS, hide_short_help = true)]
    pub(crate) mlir_diagnostic_verbosity_level: Verbosity,
    /// Show no notes
    #[arg(long, help_heading = DIAGNOSTICS, hide_short_help = true)]
    pub(crate) mlir_disable_diagnostic_notes: bool,
    /// Show the op that an error is about, in generic form
    #[arg(long, help_heading = DIAGNOSTICS, hide_short_help = true)]
    mlir_print_op_on_diagnostic: bool,
    /// Colour diagnostics [default: on a terminal, unless NO_COLOR is set]
    #[arg(long, value_name = "BOOL", help_heading = DIAGNOSTICS, hide_short_help = true, hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub(crate) color: Option<bool>,

    /// Work on each section between `// -----` lines, or between MARKERs, on its own
    #[arg(long, value_name = "MARKER", help_heading = TESTING)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER)]
    pub split_input_file: Option<String>,
    /// The line to write between the outputs of sections
    #[arg(long, value_name = "MARKER", help_heading = TESTING, hide_short_help = true)]
    pub output_split_marker: Option<String>,
    /// Succeed if the diagnostics are those that `expected-*` comments name
    #[arg(long, value_name = "WHICH", help_heading = TESTING)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub(crate) verify_diagnostics: Option<Expected>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
pub(crate) enum Verbosity {
    Errors,
    Warnings,
    Remarks,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Expected {
    All,
    OnlyExpected,
}

#[derive(Clone, Copy)]
struct Release(Option<Era>);

fn release(text: &str) -> Result<Release, &'static str> {
    (text != "auto")
        .then(|| text.parse())
        .transpose()
        .map(Release)
}

impl Flags {
    /// How the flags have the input read.
    pub fn read_options(&self) -> ReadOptions {
        let parse = ParseOptions {
            allow_unregistered: self.allow_unregistered_dialect,
            no_implicit_module: self.no_implicit_module,
            release: None,
        };
        ReadOptions {
            parse,
            era: self.mlir_syntax.0,
            show_op_on_error: self.mlir_print_op_on_diagnostic,
            ..ReadOptions::default()
        }
    }

    /// How they have text printed.
    pub fn print_options(&self) -> PrintOptions {
        let default = ElementLimits::default();
        // As a `u64`, -1 is more than any number of elements.
        let hex_above = self
            .mlir_print_elementsattrs_with_hex_if_larger
            .map_or(default.hex_above, i64::cast_unsigned);
        let elide_above = self
            .mlir_elide_elementsattrs_if_larger
            .unwrap_or(default.elide_above);
        let resource_bytes = self
            .mlir_elide_resource_strings_if_larger
            .unwrap_or(default.resource_bytes);
        PrintOptions {
            element_limits: ElementLimits {
                hex_above,
                elide_above,
                resource_bytes,
            },
            pretty_locations: self.mlir_pretty_debuginfo,
            skip_regions: self.mlir_print_skip_regions,
            unique_numbers: self.mlir_print_unique_ssa_ids,
            generic: self.mlir_print_op_generic,
            debug_info: self.mlir_print_debuginfo,
            local_scope: self.mlir_print_local_scope,
            release: None,
        }
    }

    /// How they have a binary written.
    pub fn binary_options(&self) -> BinaryOptions {
        BinaryOptions {
            module: self.spirv_module.clone(),
            debug_info: self.spirv_debug_info,
            allow_invalid: self.spirv_allow_invalid,
        }
    }

    /// Fails if the output is a terminal.
    pub fn refuse_binary_on_terminal(&self) -> Result<()> {
        let is_shown = self.output == *"-" && io::stdout().is_terminal();
        ensure!(
            !is_shown,
            "will not write a binary to a terminal; give -o FILE, or use spv-opt --emit=spvasm"
        );
        Ok(())
    }

    /// Hides warnings and remarks.
    pub fn show_only_errors(&mut self) {
        self.mlir_diagnostic_verbosity_level = Verbosity::Errors;
    }

    /// How many threads to use; 0 is one for each core.
    pub(crate) fn thread_limit(&self) -> usize {
        if self.mlir_disable_threading {
            return 1;
        }
        let Some(asked) = self.threads else { return 0 };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        asked.min(cores * MAX_THREADS_PER_CORE)
    }
}
