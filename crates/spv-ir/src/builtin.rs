//! The ops of the builtin dialect. The parser supplies the module's custom form.

use crate::constraint::{ANY, SYM_NAME, SYM_VISIBILITY, variadic};
use crate::{Dialect, Fold, Folded, OP, OpRef, Result, Traits, Value, ensure, ops, view};

/// The builtin dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    ..Dialect::named("builtin")
};

/// The traits of an op whose one block holds symbols.
pub const MODULE_TRAITS: Traits = Traits::ISOLATED
    .with(Traits::NO_TERMINATOR)
    .with(Traits::SINGLE_BLOCK)
    .with(Traits::NO_REGION_ARGUMENTS)
    .with(Traits::SYMBOL)
    .with(Traits::SYMBOL_TABLE);

ops! { "builtin" in DIALECT;
    Module "module" = OP
        .props(&[SYM_NAME.optional(), SYM_VISIBILITY])
        .regions(&["bodyRegion"])
        .traits(MODULE_TRAITS.with(Traits::GRAPH_REGIONS).with(Traits::AFFINE_SCOPE))
        .default_dialect("builtin")
        .verify(verify_module);
    UnrealizedConversionCast "unrealized_conversion_cast" = OP
        .operands(&[variadic("inputs", ANY)])
        .results(&[variadic("outputs", ANY)])
        .pure()
        .format("{? {inputs} : {type inputs}} to {type outputs}{attrs}")
        .verify(verify_cast)
        .fold(fold_cast);
}

view! {
    /// A cast between types that a conversion has yet to reconcile.
    pub CastOp for UnrealizedConversionCast { inputs: [Value], outputs: crate::Results }
}

fn verify_module(op: OpRef) -> Result {
    let one_block = op.ir.only_block(op.region(0)).is_some();
    ensure!(
        op,
        one_block,
        "region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks"
    );
    for (name, _) in op.discardable_attrs() {
        ensure!(
            op,
            name.contains('.'),
            "can only contain attributes with dialect-prefixed names, found: '{name}'"
        );
    }
    Ok(())
}

fn verify_cast(op: OpRef) -> Result {
    ensure!(
        op,
        op.results().len() > 0,
        "expected at least one result for cast operation"
    );
    Ok(())
}

/// cast(x) = x if no type changes, and cast(cast(x)) = x if the types come back.
fn fold_cast(op: OpRef) -> Option<Fold> {
    let undone = |cast: CastOp| {
        let keeps_types = cast.operand_types().eq(op.result_types());
        keeps_types.then(|| Fold::results(cast.inputs().iter().copied().map(Folded::Value)))
    };
    let outer = CastOp::new(op);
    if let Some(fold) = undone(outer) {
        return Some(fold);
    }
    let inner = CastOp::of(op.ir.def(*outer.inputs().first()?)?)?;
    if !inner.outputs().eq(outer.inputs().iter().copied()) {
        return None;
    }
    undone(inner)
}
