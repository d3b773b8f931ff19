//! The flags of spv-opt, and the pipeline that they ask for.

use crate::{Flags, Unknown, parse_extent};
use anyhow::{Error, Result, ensure};
use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Command, CommandFactory, Parser};
use spv_driver::pass::{Pass, PassDef, Pipeline};
use spv_driver::{Era, PASSES, Target, with_defaults_of};
use spv_ir::builtin;

use super::emit::Emit;
use super::watch::{DEBUGGING, WatchFlags};

const TARGET_FLAGS: &str = "Compiling kernels";
const PASS_FLAGS: &str = "Passes";

/// Reads MLIR text, MLIR bytecode or a SPIR-V binary, runs passes on it, and writes the result
#[derive(Parser)]
#[command(
    name = "spv-opt",
    version,
    override_usage = "spv-opt [OPTIONS] [--PASS[=\"OPTION=VALUE ...\"]]... [INPUT]"
)]
#[command(
    after_help = "Each pass is a flag, and they run in the order given. A flag takes one dash or two.\n\
    @FILE stands for the flags in FILE."
)]
pub struct Options {
    /// Compile the kernels, after any passes, for vulkan1.0 to vulkan1.4, opencl1.2 to opencl3.0, or webgpu
    #[arg(long, help_heading = TARGET_FLAGS)]
    target: Option<String>,
    /// Capabilities and extensions to add to the target, or to take from it
    #[arg(long, value_name = "+A,-B", value_delimiter = ',', requires = "target", help_heading = TARGET_FLAGS)]
    features: Vec<String>,
    /// The block size of kernels that state none
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_extent, requires = "target", help_heading = TARGET_FLAGS)]
    block: Option<[u32; 3]>,
    /// The lanes of a subgroup, unless a kernel needs more [default: 32]
    #[arg(long, value_name = "N", requires = "target", help_heading = TARGET_FLAGS)]
    subgroup_size: Option<u32>,
    /// Trade exact floats for speed, as if every op had fastmath<fast>
    #[arg(long, requires = "target", help_heading = TARGET_FLAGS)]
    fast_math: bool,
    /// Compile only this kernel
    #[arg(long, value_name = "[MODULE::]NAME", requires = "target", help_heading = TARGET_FLAGS)]
    kernel: Option<String>,

    /// Optimize each spirv.module, after any passes and the target's
    #[arg(short = 'O', long, help_heading = PASS_FLAGS)]
    optimize: bool,
    /// Give a specialization constant its value for good, before -O
    #[arg(long, value_name = "ID=VALUE", value_delimiter = ',', help_heading = PASS_FLAGS)]
    spec_constant: Vec<String>,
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
    emit: Option<Emit>,
    /// Write MLIR bytecode, as --emit=mlirbc does
    #[arg(long, conflicts_with = "emit", help_heading = "Input and output")]
    emit_bytecode: bool,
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
    /// The form of output that the flags ask for.
    pub fn emit(&self) -> Option<Emit> {
        if self.emit_bytecode {
            Some(Emit::Mlirbc)
        } else {
            self.emit
        }
    }

    /// The command with a flag for each pass. Only `--generate` needs them, so start-up does not build them.
    pub fn command_with_passes() -> Command {
        let flag = |def: &PassDef| {
            let named = Arg::new(def.name)
                .long(def.name)
                .help(def.summary)
                .help_heading(PASS_FLAGS);
            match def.options {
                [] => named.action(ArgAction::SetTrue),
                _ => named
                    .value_name("OPTIONS")
                    .num_args(0..=1)
                    .require_equals(true),
            }
        };
        Self::command().args(PASSES.all().map(flag))
    }

    /// The passes that were named, with the defaults of `era`, and then those of the target.
    /// For an input that `is_old`, they may have their old names.
    pub fn pipeline(&self, pass_flags: &[Unknown], is_old: bool, era: Era) -> Result<Pipeline> {
        // A --spirv-validate at the end judges what is written.
        let (pass_flags, validation) = match pass_flags {
            [earlier @ .., last] if last.name == "spirv-validate" => (earlier, Some(last)),
            _ => (pass_flags, None),
        };
        let mut pipeline = with_defaults_of(era, self.named_passes(pass_flags, is_old)?);
        let mut optimize = self.optimize;
        if let Some(name) = self.target.clone() {
            let target = Target {
                name,
                features: self.features.clone(),
                block: self.block,
                kernel: self.kernel.clone(),
                fast_math: self.fast_math,
                subgroup_size: self.subgroup_size,
                ..Target::default()
            };
            pipeline.append(target.pipeline(PASSES).map_err(Error::msg)?);
            optimize &= target.takes_optimized_binaries();
        }
        if !self.spec_constant.is_empty() {
            pipeline.append(spv_driver::freezing(&self.spec_constant).map_err(Error::msg)?);
        }
        if optimize {
            pipeline.append(spv_driver::optimizer());
        }
        if let Some(flag) = validation {
            let step = format!("{}{{{}}}", flag.name, flag.value);
            pipeline.append(Pipeline::parse_steps(&step, PASSES).map_err(Error::msg)?);
        }
        Ok(pipeline)
    }

    fn named_passes(&self, pass_flags: &[Unknown], is_old: bool) -> Result<Pipeline> {
        let mut pipeline = Pipeline::default();
        if !self.common.read_options().parse.no_implicit_module {
            pipeline = pipeline.anchored_on(builtin::Module.name());
        }
        for flag in pass_flags {
            let name = if is_old {
                spv_releases::modern_pass(&flag.name).map_err(Error::msg)?
            } else {
                &flag.name
            };
            let options = if is_old {
                spv_releases::modern_options(&flag.value)
            } else {
                flag.value.clone()
            };
            let def = PASSES
                .find(name)
                .ok_or_else(|| flag.error::<Self>(PASSES.all().map(|def| def.name)))?;
            pipeline.push(Pass::new(def, &options).map_err(Error::msg)?);
        }
        let Some(text) = self.pass_pipeline.as_ref().filter(|text| !text.is_empty()) else {
            return Ok(pipeline);
        };
        ensure!(
            pipeline.is_empty(),
            "'-pass-pipeline' option can't be used with individual pass options"
        );
        let text = if is_old {
            spv_releases::modern_pipeline(text).map_err(Error::msg)?
        } else {
            text.clone()
        };
        Pipeline::parse(&text, PASSES).map_err(Error::msg)
    }
}
