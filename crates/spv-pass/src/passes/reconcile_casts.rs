//! `--reconcile-unrealized-casts`: removes chains of casts that end at the types that they started from.

use rustc_hash::FxHashSet;
use spv_ir::builtin::UnrealizedConversionCast as Cast;
use spv_ir::{Op, OpRef, Result, Values};

use crate::{PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "reconcile-unrealized-casts",
    "Remove conversion casts that cancel out",
    run,
)
.function_by_function();

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut seen = FxHashSet::default();
    let mut casts = ir.op(root).find_all(|op| op.is(Cast));
    for &cast in &casts {
        let op = ir.op(cast);
        seen.clear();
        // In a graph region, casts may form a cycle.
        let mut chain = std::iter::successors(Some(op), |&link| input_cast(link))
            .take_while(|link| seen.insert(link.id));
        if let Some(start) = chain.find(|link| link.operand_types().eq(op.result_types())) {
            let originals = Values::from(start.operands());
            for (result, original) in op.results().zip(originals) {
                ir.replace_uses(result, original);
            }
        }
    }

    // What is left of a cycle uses itself, so casts are kept by what reaches them from other ops.
    let has_other_user = |&cast: &Op| {
        ir.op(cast)
            .results()
            .any(|result| ir.users(result).any(|user| !user.is(Cast)))
    };
    let mut pending = Vec::from_iter(casts.iter().copied().filter(has_other_user));
    seen.clear();
    while let Some(cast) = pending.pop() {
        if seen.insert(cast) {
            pending.extend(
                ir.op(cast)
                    .operands()
                    .iter()
                    .filter_map(|&input| ir.def_of_kind(input, Cast))
                    .map(|op| op.id),
            );
        }
    }
    casts.retain(|cast| !seen.contains(cast));
    for cast in casts {
        ir.erase(cast);
    }
    Ok(())
}

/// The cast whose results, all and in order, are the inputs of `cast`.
fn input_cast(cast: OpRef) -> Option<OpRef> {
    let inner = cast.ir.def_of_kind(*cast.operands().first()?, Cast)?;
    inner
        .results()
        .eq(cast.operands().iter().copied())
        .then_some(inner)
}
