//! Checks that every op with [`Traits::FUNCTION`](crate::Traits::FUNCTION) shares.

use crate::{Dialect, NamedAttr, OpRef, Result, Type, ensure};

type AttrCheck = fn(OpRef, usize, NamedAttr) -> Result;

pub(super) fn check(op: OpRef) -> Result {
    // A function whose type is its dialect's own checks its signature itself.
    let Some((inputs, results)) = op.function_type().and_then(Type::signature) else {
        return Ok(());
    };
    check_attrs(op, "arg_attrs", "argument", inputs.len(), |dialect| {
        dialect.verify_arg_attr
    })?;
    check_attrs(op, "res_attrs", "result", results.len(), |dialect| {
        dialect.verify_result_attr
    })
}

fn check_attrs(
    op: OpRef,
    list: &str,
    what: &str,
    count: usize,
    hook: fn(&Dialect) -> AttrCheck,
) -> Result {
    let Some(all) = op.attr(list).and_then(|all| all.as_array()) else {
        return Ok(());
    };
    ensure!(
        op,
        all.len() == count,
        "expects {what} attribute array to have the same number of elements as the number of function {what}s, \
         got {}, but expected {count}",
        all.len()
    );
    for (index, attrs) in all.iter().enumerate() {
        for &attr in attrs.as_dictionary().unwrap_or_default() {
            ensure!(
                op,
                attr.0.contains('.'),
                "{what}s may only have dialect attributes"
            );
            if let Some(dialect) = op.ir.dialect_of(attr.0) {
                hook(dialect)(op, index, attr)?;
            }
        }
    }
    Ok(())
}

/// Checks that a function's body, if it has one, takes the arguments of its signature.
pub fn function_body(op: OpRef) -> Result {
    // MLIR reports a misplaced function before a wrong body.
    super::symbols::check_symbol(op)?;
    let Some(entry) = op.entry(0) else {
        return Ok(());
    };
    let Some((inputs, _)) = op.function_type().and_then(Type::signature) else {
        return Ok(());
    };
    let args = op.ir.args(entry);
    ensure!(
        op,
        args.len() == inputs.len(),
        "entry block must have {} arguments to match function signature",
        inputs.len()
    );
    for (index, (found, &wanted)) in op.ir.types(args).zip(inputs).enumerate() {
        ensure!(
            op,
            found == wanted,
            "type of entry block argument #{index}('{found}') must match the type of the corresponding argument in \
             function signature('{wanted}')"
        );
    }
    Ok(())
}
