//! `--canonicalize`: the greedy driver with the patterns that ops declare.

use spv_ir::{Ir, Op, OpKind, Result};

use super::merge_blocks::merge_blocks;
use crate::greedy::Greedy;
use crate::{OptionDef, PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "canonicalize",
    "Fold constants, simplify ops and erase dead code",
    run,
)
.function_by_function()
.options(&[
    OptionDef::flag("top-down", true, "Visit ops from first to last"),
    OptionDef::choice(
        "region-simplify",
        &["normal", "disabled", "aggressive"],
        "Whether dead blocks and arguments go, and whether equal blocks merge too",
    ),
    OptionDef::int(
        "max-iterations",
        "10",
        "The most rounds over all ops; -1 is no limit",
    ),
    OptionDef::int(
        "max-num-rewrites",
        "-1",
        "The most patterns applied in one round; -1 is no limit",
    ),
    OptionDef::flag(
        "test-convergence",
        false,
        "Fail if the last round still changed something",
    ),
    OptionDef::list(
        "disable-patterns",
        "Ops or dialects whose patterns do not apply",
    ),
    OptionDef::list(
        "enable-patterns",
        "The only ops or dialects whose patterns apply",
    ),
]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let limit = |name| usize::try_from(cx.options.int(name)).unwrap_or(usize::MAX);
    let [disabled, enabled] =
        ["disable-patterns", "enable-patterns"].map(|name| Vec::from_iter(cx.options.list(name)));
    let greedy = Greedy {
        canonicalize: disabled.is_empty() && enabled.is_empty(),
        top_down: cx.options.flag("top-down"),
        simplify_regions: cx.options.text("region-simplify") != "disabled",
        max_rounds: limit("max-iterations"),
        max_rewrites: limit("max-num-rewrites"),
        ..Greedy::CANONICALIZE
    };
    let filtered = |ir: &mut Ir, op: Op| {
        let kind = ir.op(op).kind();
        let applies = !greedy.canonicalize
            && !names(&disabled, kind)
            && (enabled.is_empty() || names(&enabled, kind));
        applies.then(|| kind.patterns.iter().find_map(|pattern| pattern(ir, op)))?
    };
    let mut converged = greedy.run_with(cx.ir, root, filtered);
    if cx.options.text("region-simplify") == "aggressive" {
        converged &= (0..greedy.max_rounds).any(|_| {
            let merged = merge_blocks(cx.ir, root);
            if merged {
                greedy.run_with(cx.ir, root, filtered);
            }
            !merged
        });
    }
    if !converged && cx.options.flag("test-convergence") {
        let rounds = greedy.max_rounds;
        return Err(cx.ir.op(root).plain_error(format!(
            "canonicalization did not converge in {rounds} iterations"
        )));
    }
    Ok(())
}

fn names(labels: &[&str], kind: OpKind) -> bool {
    labels.contains(&kind.name()) || labels.contains(&kind.dialect().name)
}
