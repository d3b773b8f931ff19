//! The check of an op whose result types follow from the rest of it.

use spv_ir::{OpRef, Result, Type};

pub fn quoted(types: impl Iterator<Item = Type>) -> String {
    Vec::from_iter(types.map(|ty| format!("'{ty}'"))).join(", ")
}

pub(crate) fn verify_results(op: OpRef, inferred: &[Type]) -> Result {
    if op.result_types().eq(inferred.iter().copied()) {
        return Ok(());
    }
    let inferred = quoted(inferred.iter().copied());
    let found = quoted(op.result_types());
    let message = format!(
        "inferred type(s) {inferred} are incompatible with return type(s) of operation {found}"
    );
    Err(op
        .error(message)
        .and(op.error("failed to infer returned types")))
}
