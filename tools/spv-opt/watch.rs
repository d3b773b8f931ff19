//! Watching the passes run: dumps of the IR, and times.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use spv_driver::pass::{Observer, Pass, PassDef};
use spv_driver::{PASSES, PrintOptions};
use spv_ir::{OpRef, did_you_mean, verify};

pub const DEBUGGING: &str = "Debugging";

#[derive(Args)]
#[command(next_help_heading = DEBUGGING)]
pub struct WatchFlags {
    /// Show the IR before these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = pass_name)]
    mlir_print_ir_before: Vec<&'static str>,
    /// Show the IR after these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = pass_name)]
    mlir_print_ir_after: Vec<&'static str>,
    /// Show the IR before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Show the IR after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Show the IR after a pass only if it changed
    #[arg(long)]
    mlir_print_ir_after_change: bool,
    /// Show the IR after a pass only if it failed
    #[arg(long)]
    mlir_print_ir_after_failure: bool,
    /// Show the top-level op, not just the op that the pass runs on
    #[arg(long, hide_short_help = true)]
    mlir_print_ir_module_scope: bool,
    /// Show how long each step took
    #[arg(long)]
    mlir_timing: bool,
    /// List the times by duration, or in order
    #[arg(long, value_parser = ["list", "tree"], value_name = "ORDER", hide_short_help = true)]
    mlir_timing_display: Option<String>,
}

impl WatchFlags {
    /// Whether each run of a pass has to be seen. That keeps the runs from being batched.
    pub fn watch_passes(&self) -> bool {
        let lists = [&self.mlir_print_ir_before, &self.mlir_print_ir_after];
        lists.iter().any(|list| !list.is_empty())
            || self.mlir_print_ir_before_all
            || self.mlir_print_ir_after_all
            || self.mlir_print_ir_after_change
            || self.mlir_print_ir_after_failure
            || self.mlir_timing
    }
}

fn pass_name(name: &str) -> Result<&'static str, String> {
    PASSES.find(name).map(|def| def.name).ok_or_else(|| {
        match did_you_mean(name, PASSES.all().map(|def| def.name)) {
            Some(near) => format!("no such pass; did you mean '{near}'?"),
            None => "no such pass; see --list-passes".into(),
        }
    })
}

/// The name that mlir-opt gives a pass in dumps and times, which tests match.
fn title(def: &PassDef) -> String {
    const IRREGULAR: &[(&str, &str)] = &[
        ("canonicalize", "Canonicalizer"),
        ("convert-gpu-to-spirv", "ConvertGPUToSPIRV"),
        ("convert-scf-to-spirv", "SCFToSPIRV"),
        ("cse", "CSE"),
        ("inline", "Inliner"),
        ("remove-dead-values", "RemoveDeadValues"),
        ("strip-debuginfo", "StripDebugInfo"),
        ("symbol-dce", "SymbolDCE"),
    ];
    let word = |word: &str| match word {
        "abi" | "gl" | "llvm" | "spirv" | "ub" | "vce" => word.to_uppercase(),
        "attrs" => "Attributes".into(),
        "cf" => "ControlFlow".into(),
        "memref" => "MemRef".into(),
        _ => word
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect(),
    };
    match IRREGULAR.iter().find(|(name, _)| *name == def.name) {
        Some(&(_, title)) => title.into(),
        None => def.name.split('-').chain(["pass"]).map(word).collect(),
    }
}

pub struct Watcher<'a> {
    flags: &'a WatchFlags,
    print: &'a PrintOptions,
    verifies_each: bool,
    lap_start: Instant,
    times: Vec<(String, Duration)>,
    /// The text before the running pass, if a change is to be noticed.
    before: Vec<u8>,
}

impl<'a> Watcher<'a> {
    pub fn new(flags: &'a WatchFlags, print: &'a PrintOptions, verifies_each: bool) -> Self {
        Self {
            flags,
            print,
            verifies_each,
            lap_start: Instant::now(),
            times: Vec::new(),
            before: Vec::new(),
        }
    }

    pub fn observer<'s>(&'s mut self, log: &'s mut dyn Write) -> Logging<'s, 'a> {
        Logging(self, log)
    }

    /// Books the time since the last lap under `name`.
    pub fn lap(&mut self, name: &str) {
        let time = std::mem::replace(&mut self.lap_start, Instant::now()).elapsed();
        match self.times.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => entry.1 += time,
            None => self.times.push((name.into(), time)),
        }
    }

    pub fn write_times(mut self, log: &mut dyn Write) -> io::Result<()> {
        if !self.flags.mlir_timing {
            return Ok(());
        }
        self.times.sort_by_key(|entry| entry.0 == "Rest");
        if self.flags.mlir_timing_display.as_deref() == Some("list") {
            self.times.sort_by_key(|entry| std::cmp::Reverse(entry.1));
        }
        let total: Duration = self.times.iter().map(|entry| entry.1).sum();
        let rule = format!("==={}===", "-".repeat(73));
        writeln!(
            log,
            "{rule}\n{:25}... Execution time report ...\n{rule}",
            ""
        )?;
        writeln!(
            log,
            "  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----",
            total.as_secs_f64()
        )?;
        self.times.push(("Total".into(), total));
        self.times.iter().try_for_each(|(name, time)| {
            writeln!(
                log,
                "  {:8.4} ({:5.1}%)  {name}",
                time.as_secs_f64(),
                100.0 * time.div_duration_f64(total)
            )
        })
    }

    fn fingerprint(op: OpRef) -> Vec<u8> {
        let options = PrintOptions {
            generic: true,
            debug_info: true,
            ..PrintOptions::default()
        };
        let mut text = Vec::new();
        spv_driver::print(op, &options, &mut text).expect("a vector takes any text");
        text
    }

    fn dump(
        &self,
        heading: &str,
        pass: &Pass,
        op: OpRef,
        is_sound: bool,
        log: &mut dyn Write,
    ) -> io::Result<()> {
        write!(log, "// -----// IR Dump {heading} ({})", pass.def.name)?;
        let mut shown = op;
        if self.flags.mlir_print_ir_module_scope {
            let symbol = op
                .symbol_name()
                .and_then(|name| name.as_str())
                .map(|name| format!(": @{}", name.escape_debug()));
            write!(
                log,
                " ('{}' operation{})",
                op.kind(),
                symbol.unwrap_or_default()
            )?;
            shown = op.ancestors().last().unwrap_or(op);
        }
        log.write_all(b" //----- //\n")?;
        let generic = self.print.generic
            || !(is_sound && self.verifies_each) && verify::verify(shown).is_err();
        let local_scope = self.print.local_scope || shown.parent().is_some();
        spv_driver::print(
            shown,
            &PrintOptions {
                generic,
                local_scope,
                ..self.print.clone()
            },
            log,
        )?;
        log.write_all(if local_scope { b"\n" } else { b"\n\n" })
    }
}

/// A closed standard error must not stop the passes, so failures to write a dump are dropped.
pub struct Logging<'a, 'w>(&'a mut Watcher<'w>, &'a mut dyn Write);

impl Observer for Logging<'_, '_> {
    fn before(&mut self, pass: &Pass, op: OpRef) {
        let Self(watcher, log) = self;
        let flags = watcher.flags;
        if flags.mlir_print_ir_before_all || flags.mlir_print_ir_before.contains(&pass.def.name) {
            let _ = watcher.dump(&format!("Before {}", title(pass.def)), pass, op, true, log);
        }
        if flags.mlir_print_ir_after_change {
            watcher.before = Watcher::fingerprint(op);
        }
        if flags.mlir_timing {
            watcher.lap("Rest");
        }
    }

    fn after(&mut self, pass: &Pass, op: OpRef, succeeded: bool) {
        let Self(watcher, log) = self;
        let flags = watcher.flags;
        if flags.mlir_timing {
            watcher.lap(&title(pass.def));
        }
        let is_chosen = match flags.mlir_print_ir_after.as_slice() {
            _ if flags.mlir_print_ir_after_all => true,
            [] => flags.mlir_print_ir_after_failure || flags.mlir_print_ir_after_change,
            named => named.contains(&pass.def.name),
        };
        let is_unchanged =
            || flags.mlir_print_ir_after_change && watcher.before == Watcher::fingerprint(op);
        if is_chosen && !(succeeded && (flags.mlir_print_ir_after_failure || is_unchanged())) {
            let heading = format!(
                "After {}{}",
                title(pass.def),
                if succeeded { "" } else { " Failed" }
            );
            let _ = watcher.dump(&heading, pass, op, succeeded, log);
        }
    }
}
