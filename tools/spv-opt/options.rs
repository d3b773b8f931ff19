//! The flags of spv-opt, and the pipeline that they ask for.

use anyhow::{Error, Result, ensure};
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Parser};
use spv_driver::PASSES;
use spv_driver::pass::{Pass, Pipeline};
use spv_ir::builtin;
use spv_tools::{Flags, Unknown};

use crate::emit::Emit;
use crate::watch::{DEBUGGING, WatchFlags};

const PASS_FLAGS: &str = "Passes";

/// Reads MLIR or a SPIR-V binary, runs passes on it, and writes the result
#[derive(Parser)]
#[command(name = "spv-opt", version, override_usage = "spv-opt [OPTIONS] [--PASS[=\"OPTION=VALUE ...\"]]... [INPUT]")]
#[command(after_help = "Each pass is a flag, and they run in the order given. A flag takes one dash or two.\n\
    @FILE stands for the flags in FILE.")]
pub struct Options {
    /// Run nested passes, as in 'builtin.module(func.func(cse))', in place of pass flags
    #[arg(short, long, value_name = "PIPELINE", help_heading = PASS_FLAGS)]
    pass_pipeline: Option<String>,
    /// List the passes and their options
    #[arg(long, help_heading = PASS_FLAGS)]
    pub list_passes: bool,
    /// List the dialects
    #[arg(long, help_heading = PASS_FLAGS)]
    pub show_dialects: bool,

    /// What to write [default: by the extension of -o, or mlir]
    #[arg(long, value_name = "FORM", help_heading = "Input and output")]
    pub emit: Option<Emit>,
    #[command(flatten)]
    pub common: Flags,
    #[command(flatten)]
    pub watch: WatchFlags,

    /// Show the pipeline before it runs
    #[arg(long, help_heading = DEBUGGING)]
    pub dump_pass_pipeline: bool,
    /// Verify the IR after each pass
    #[arg(long, value_name = "BOOL", default_value = "true", help_heading = DEBUGGING, hide_possible_values = true)]
    #[arg(action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new())]
    pub verify_each: bool,
    /// Check that the input's custom and generic forms both read back
    #[arg(long, help_heading = DEBUGGING)]
    pub verify_roundtrip: bool,
}

impl Options {
    pub fn pipeline(&self, pass_flags: &[Unknown]) -> Result<Pipeline> {
        let mut pipeline = Pipeline::default();
        if !self.common.read_options().parse.no_implicit_module {
            pipeline = pipeline.anchored_on(builtin::Module.name());
        }
        for flag in pass_flags {
            let def = PASSES.find(&flag.name).ok_or_else(|| flag.error::<Self>(PASSES.all().map(|def| def.name)))?;
            pipeline.push(Pass::new(def, &flag.value).map_err(Error::msg)?);
        }
        let Some(text) = self.pass_pipeline.as_ref().filter(|text| !text.is_empty()) else { return Ok(pipeline) };
        ensure!(pipeline.is_empty(), "'-pass-pipeline' option can't be used with individual pass options");
        Pipeline::parse(text, PASSES).map_err(Error::msg)
    }
}
