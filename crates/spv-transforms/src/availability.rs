//! Reports what each SPIR-V op requires.

use std::fmt::Write;

use spv_grammar::{Enumerant, Requirement, Version};
use spv_ir::{Attr, Op, OpRef, Result, Traits, Walk};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, Instruction};

pub static PRINT_AVAILABILITY: PassDef = PassDef::new(
    "spirv-print-availability",
    "Print the versions, extensions and capabilities that each op needs",
    run,
)
.aliases(&["test-spirv-op-availability"]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    cx.ir.op(root).walk(&mut |function| {
        if !function.has(Traits::FUNCTION) {
            return Walk::Descend;
        }
        cx.report.extend([
            function
                .symbol_name()
                .and_then(Attr::as_str)
                .unwrap_or_default(),
            "\n",
        ]);
        function.for_each_post_order(&mut |op| report(op, cx.report));
        Walk::Skip
    });
    Ok(())
}

fn report(op: OpRef, out: &mut String) {
    let Some(instruction) = Instruction::of(op.kind()) else {
        return;
    };
    let mut all = Vec::new();
    spirv::op_requirements(op, &mut |requirement| all.push(requirement));
    let oldest = all
        .iter()
        .map(|requirement| requirement.version)
        .max()
        .unwrap_or(Version::V1_0);
    for (what, text) in [
        ("min version", oldest.spelled().to_string()),
        ("max version", instruction.max_version.spelled().to_string()),
        (
            "extensions",
            alternatives(&all, |requirement| requirement.extensions),
        ),
        (
            "capabilities",
            alternatives(&all, |requirement| requirement.capabilities),
        ),
    ] {
        _ = writeln!(out, "{} {what}: {text}", op.kind());
    }
}

/// `[ [a, b] [c] ]`: one of each inner list is needed.
fn alternatives<E: Enumerant>(
    all: &[Requirement],
    part: fn(&Requirement) -> &'static [E],
) -> String {
    let names = |list: &[E]| {
        format!(
            " [{}]",
            Vec::from_iter(list.iter().filter_map(|value| value.name())).join(", ")
        )
    };
    let mut lists = Vec::from_iter(all.iter().map(part).filter(|list| !list.is_empty()));
    lists.dedup();
    format!("[{} ]", String::from_iter(lists.into_iter().map(names)))
}
