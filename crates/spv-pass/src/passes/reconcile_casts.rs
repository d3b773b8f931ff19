//! `--reconcile-unrealized-casts`: removes chains of casts that end at the types that they started from.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_ir::builtin::UnrealizedConversionCast as Cast;
use spv_ir::{Ir, Op, OpRef, Result, Type, Values};

use crate::{PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "reconcile-unrealized-casts",
    "Remove conversion casts that cancel out",
    run,
)
.function_by_function();

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut casts = ir.op(root).find_all(|op| op.is(Cast));
    // Once the parts of a value have come back, a cast that joins them may be part of a chain too.
    while shorten_chains(ir, &casts) {}

    // What is left of a cycle uses itself, so casts are kept by what reaches them from other ops.
    let has_other_user = |&cast: &Op| {
        ir.op(cast)
            .results()
            .any(|result| ir.users(result).any(|user| !user.is(Cast)))
    };
    let mut pending = Vec::from_iter(casts.iter().copied().filter(has_other_user));
    let mut seen = FxHashSet::default();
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

type Types = SmallVec<[Type; 2]>;

/// A step of the walk over a tree of casts.
enum Visit {
    /// `cast` continues the first `depth` links of the chain.
    Enter { cast: Op, depth: usize },
    /// Puts back what a cast has displaced in the chain and among the depths.
    Leave {
        depth: usize,
        link: Op,
        types: Types,
        types_depth: Option<usize>,
    },
}

/// Bypasses each cast that comes back to the types of an earlier link, and says whether that changed a use.
fn shorten_chains(ir: &mut Ir, casts: &[Op]) -> bool {
    let mut followers = FxHashMap::<Op, Vec<Op>>::default();
    let mut starts = Vec::new();
    for &cast in casts {
        match input_cast(ir.op(cast)) {
            Some(input) => followers.entry(input.id).or_default().push(cast),
            None => starts.push(cast),
        }
    }

    // The casts that lead to the current one, without what was bypassed, and the depth of the one that takes some types.
    let mut chain = casts.to_vec();
    let mut depths = FxHashMap::<Types, usize>::default();
    let mut seen = FxHashSet::default();
    let mut changed = false;
    // In a graph region casts may form a cycle, which has no start. Any of them serves as one.
    let roots = starts.iter().chain(casts).rev();
    let mut visits = Vec::from_iter(roots.map(|&cast| Visit::Enter { cast, depth: 0 }));
    while let Some(visit) = visits.pop() {
        match visit {
            Visit::Enter { cast, depth } if seen.insert(cast) => {
                let types = Types::from_iter(ir.op(cast).operand_types());
                visits.push(Visit::Leave {
                    depth,
                    link: std::mem::replace(&mut chain[depth], cast),
                    types_depth: depths.insert(types.clone(), depth),
                    types,
                });
                let results = Types::from_iter(ir.op(cast).result_types());
                let takes_results = |&at: &usize| {
                    at <= depth && ir.op(chain[at]).operand_types().eq(results.iter().copied())
                };
                let start = depths.get(&results).copied().filter(takes_results);
                if let Some(start) = start {
                    changed |= bypass(ir, chain[start], cast);
                }
                let depth = start.unwrap_or(depth + 1);
                let next = followers.remove(&cast).unwrap_or_default();
                visits.extend(next.into_iter().map(|cast| Visit::Enter { cast, depth }));
            }
            Visit::Enter { .. } => {}
            Visit::Leave {
                depth,
                link,
                types,
                types_depth,
            } => {
                chain[depth] = link;
                match types_depth {
                    Some(earlier) => depths.insert(types, earlier),
                    None => depths.remove(&types),
                };
            }
        }
    }
    changed
}

/// Has the users of `last` use the inputs of `first`, and says whether there were any.
fn bypass(ir: &mut Ir, first: Op, last: Op) -> bool {
    let originals = Values::from(ir.op(first).operands());
    // A cycle may lead back to these very results.
    let is_cycle = originals
        .iter()
        .any(|&value| ir.def(value).is_some_and(|def| def.id == last));
    if is_cycle || ir.op(last).is_unused() {
        return false;
    }
    for (result, original) in ir.op(last).results().zip(originals) {
        ir.replace_uses(result, original);
    }
    true
}

/// The cast whose results, all and in order, are the inputs of `cast`.
fn input_cast(cast: OpRef) -> Option<OpRef> {
    let inner = cast.ir.def_of_kind(*cast.operands().first()?, Cast)?;
    inner
        .results()
        .eq(cast.operands().iter().copied())
        .then_some(inner)
}
