//! Checks of how the types of an op's operands and results agree, which many ops share.

use crate::{DYNAMIC, OpRef, Result, Type, TypeKind, ensure};

fn all_types(op: OpRef<'_>) -> impl Iterator<Item = Type> + Clone {
    op.operand_types().chain(op.result_types())
}

#[inline]
fn all_equal(op: OpRef) -> bool {
    let Some(first) = op
        .operand_types()
        .next()
        .or_else(|| op.result_types().next())
    else {
        return true;
    };
    op.operand_types().all(|ty| ty == first) && op.result_types().all(|ty| ty == first)
}

/// Whether both types are unshaped, or could have one shape at run time.
pub fn compatible_shapes(a: Type, b: Type) -> bool {
    let fits = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    match (a.shape(), b.shape()) {
        (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(fits),
        _ => a.element().is_some() == b.element().is_some(),
    }
}

fn all_compatible(types: impl Iterator<Item = Type> + Clone) -> bool {
    let agree = |a: Type, b: Type| compatible_shapes(a, b) && a.is_scalable() == b.is_scalable();
    types
        .clone()
        .enumerate()
        .all(|(index, a)| types.clone().skip(index + 1).all(|b| agree(a, b)))
}

/// All operands and results have one type, though tensors may know more or less of its shape.
pub fn same_types(op: OpRef) -> Result {
    if all_equal(op) {
        return Ok(());
    }
    let first = op.result_types().next().unwrap_or(Type::NONE);
    let encoding = |ty: Type| match *ty.kind() {
        TypeKind::Tensor { encoding, .. } => encoding,
        _ => None,
    };
    for ty in all_types(op) {
        // Tensors may know more or less of one shape.
        let same = ty == first
            || ty.is_tensor()
                && first.is_tensor()
                && ty.element() == first.element()
                && compatible_shapes(ty, first);
        ensure!(
            op,
            same,
            "requires the same type for all operands and results"
        );
        ensure!(
            op,
            encoding(ty) == encoding(first),
            "requires the same encoding for all operands and results"
        );
    }
    Ok(())
}

/// All operands have one type.
pub fn same_operand_types(op: OpRef) -> Result {
    ensure!(
        op,
        op.operand_types().all(|ty| ty == op.operand_type(0)),
        "requires all operands to have the same type"
    );
    Ok(())
}

/// All operands and results could have one shape.
pub fn same_shapes(op: OpRef) -> Result {
    ensure!(
        op,
        all_compatible(all_types(op)),
        "requires the same shape for all operands and results"
    );
    Ok(())
}

/// The vectors or tensors have one shape, and the results are such if any operand is.
pub fn elementwise(op: OpRef) -> Result {
    if all_equal(op) && !op.operands().is_empty() && op.results().len() > 0 {
        return Ok(());
    }
    let is_mapped = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let mapped = || all_types(op).filter(is_mapped);
    if mapped().next().is_none() {
        return Ok(());
    }
    let operands = op.operand_types().filter(is_mapped).count();
    let results = op.result_types().filter(is_mapped).count();
    ensure!(
        op,
        operands > 0,
        "if a result is non-scalar, then at least one operand must be non-scalar"
    );
    ensure!(
        op,
        results > 0,
        "if an operand is non-scalar, then there must be at least one non-scalar result"
    );
    ensure!(
        op,
        results == op.results().len(),
        "if an operand is non-scalar, then all results must be non-scalar"
    );
    let one_container = mapped().all(Type::is_vector) || mapped().all(Type::is_tensor);
    ensure!(
        op,
        one_container && all_compatible(mapped()),
        "all non-scalar operands/results must have the same shape and base type"
    );
    Ok(())
}
