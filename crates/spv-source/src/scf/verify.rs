//! The checks of structured ops. Those that run before the regions are verified trust nothing within them.

use rustc_hash::FxHashSet;
use spv_ir::{OpKind, OpRef, Result, Type, Value, ensure};

use super::{
    Condition, ForOp, If, IndexSwitch, IndexSwitchOp, ParallelOp, Reduce, ReduceReturn, Yield,
    body, terminator,
};

/// Checks that each region has one block, but for the `else` of an `scf.if`.
pub fn single_blocks(op: OpRef) -> Result {
    for (index, &region) in
        op.regions()
            .iter()
            .enumerate()
            .take(if op.is(If) { 1 } else { usize::MAX })
    {
        let name = || {
            op.kind()
                .regions
                .get(index)
                .unwrap_or(if op.is(IndexSwitch) {
                    &"caseRegions"
                } else {
                    &"reductions"
                })
        };
        let is_single = op.ir.only_block(region).is_some();
        ensure!(
            op,
            is_single,
            "region #{index} ('{}') failed to verify constraint: region with 1 blocks",
            name()
        );
    }
    Ok(())
}

fn ends_with<'a>(op: OpRef<'a>, region: usize, kind: OpKind, what: &str) -> Result<OpRef<'a>> {
    let last = terminator(op, region);
    if last.is(kind) {
        return Ok(last);
    }
    Err(op
        .error(format_args!("expects {what} to terminate with '{kind}'"))
        .note(last.loc(), "terminator here"))
}

/// Checks that `from`, which is `op` or one of its terminators, passes values that fit `target`.
fn edge(
    op: OpRef,
    from: OpRef,
    passed: &[Value],
    target: &str,
    inputs: impl ExactSizeIterator<Item = Type>,
) -> Result {
    let given = passed.len();
    let needed = inputs.len();
    let fault = match op
        .ir
        .types(passed)
        .zip(inputs)
        .enumerate()
        .find(|(_, (given, needed))| given != needed)
    {
        _ if given != needed => {
            format!(
                "region branch point has {given} operands, but region successor needs {needed} inputs"
            )
        }
        Some((index, (given, needed))) => {
            format!(
                "successor operand type #{index} '{given}' should match successor input type #{index} '{needed}'"
            )
        }
        None => return Ok(()),
    };
    let source = if from.id == op.id {
        "parent".into()
    } else {
        format!("Operation {}", from.kind())
    };
    Err(op
        .error(format_args!(
            "along control flow edge from {source} to {target}: {fault}"
        ))
        .note(from.loc(), "region branch point"))
}

pub fn yields_to_parent(op: OpRef) -> Result {
    let blocks = op.regions().iter().flat_map(|&region| op.ir.blocks(region));
    let mut yields = blocks
        .filter_map(|block| op.ir.last_op(block))
        .filter(|last| last.is(Yield) || last.is(crate::memref::AllocaScopeReturn));
    yields.try_for_each(|last| edge(op, last, last.operands(), "parent", op.result_types()))
}

pub(super) fn execute_region(op: OpRef) -> Result {
    ensure!(
        op,
        op.entry(0).is_some(),
        "region needs to have at least one block"
    );
    ensure!(
        op,
        op.ir.args(body(op, 0)).is_empty(),
        "region cannot have any arguments"
    );
    Ok(())
}

pub(super) fn for_op(op: OpRef) -> Result {
    single_blocks(op)?;
    ensure!(
        op,
        op.operands().len() - 3 == op.results().len(),
        "mismatch in number of loop-carried values and defined values"
    );
    Ok(())
}

pub(super) fn for_body(op: OpRef) -> Result {
    let Some((&counter, carried)) = op.ir.args(body(op, 0)).split_first() else {
        return Err(op.error("expected body to have an argument for the induction variable"));
    };
    let inits = ForOp::new(op).inits();
    let yielded = terminator(op, 0).operands();
    let count = carried.len();
    ensure!(
        op,
        inits.len() == count,
        "different number of inits and region iter_args: {} != {count}",
        inits.len()
    );
    if yielded.is_empty() {
        edge(
            op,
            terminator(op, 0),
            yielded,
            "Region #0",
            op.ir.types(carried),
        )?;
    }
    ensure!(
        op,
        count == yielded.len(),
        "different number of region iter_args and yielded values: {count} != {}",
        yielded.len()
    );
    let same = |index: usize, (a, first): (Type, &str), (b, second): (Type, &str)| {
        ensure!(
            op,
            a == b,
            "{index}-th {first} and {index}-th {second} have different type: '{a}' != '{b}'"
        );
        Ok(())
    };
    let carried = || {
        op.ir
            .types(carried)
            .map(|ty| (ty, "region iter_arg"))
            .enumerate()
    };
    for (index, arg) in carried() {
        same(index, (op.ir.ty(inits[index]), "init"), arg)?;
        same(index, arg, (op.ir.ty(yielded[index]), "yielded value"))?;
    }
    carried()
        .try_for_each(|(index, arg)| same(index, arg, (op.result_type(index), "loop result")))?;
    ensure!(
        op,
        op.ir.ty(counter) == op.operand_type(0),
        "expected induction variable to be same type as bounds and step"
    );
    Ok(())
}

pub(super) fn if_op(op: OpRef) -> Result {
    single_blocks(op)?;
    ensure!(
        op,
        op.results().len() == 0 || op.entry(1).is_some(),
        "must have an else block if defining values"
    );
    Ok(())
}

pub(super) fn index_switch(op: OpRef) -> Result {
    single_blocks(op)?;
    let mut cases = IndexSwitchOp::new(op).cases().into_iter();
    let regions = op.regions().len() - 1;
    ensure!(
        op,
        cases.len() == regions,
        "has {regions} case regions but {} case values",
        cases.len()
    );
    let mut seen = FxHashSet::default();
    if let Some(case) = cases.find(|&case| !seen.insert(case)) {
        return Err(op.error(format_args!("has duplicate case value: {case}")));
    }
    (0..=regions).try_for_each(|region| switch_region(op, region))
}

fn switch_region(op: OpRef, region: usize) -> Result {
    let name = || {
        region
            .checked_sub(1)
            .map_or("default region".into(), |case| {
                format!("case region #{case}")
            })
    };
    let last = terminator(op, region);
    ensure!(
        op,
        last.is(Yield),
        "expected region to end with scf.yield, but got {}",
        last.kind()
    );
    let wanted = op.results().len();
    let given = last.operands().len();
    if wanted != given {
        let error = op.error(format_args!(
            "expected each region to return {wanted} values, but {} returns {given}",
            name()
        ));
        return Err(error.note(last.loc(), "see yield operation here"));
    }
    if let Some(index) = op
        .result_types()
        .zip(last.operand_types())
        .position(|(wanted, given)| wanted != given)
    {
        let error = op.error(format_args!(
            "expected result #{index} of each region to be '{}'",
            op.result_type(index)
        ));
        return Err(error.note(
            last.loc(),
            format!("{} returns '{}' here", name(), last.operand_type(index)),
        ));
    }
    ensure!(
        op,
        op.ir.args(body(op, region)).is_empty(),
        "region #{region} should have no arguments"
    );
    Ok(())
}

pub(super) fn parallel(op: OpRef) -> Result {
    single_blocks(op)?;
    let steps = ParallelOp::new(op).steps();
    let counters = op.ir.args(body(op, 0));
    ensure!(
        op,
        !steps.is_empty(),
        "needs at least one tuple element for lowerBound, upperBound and step"
    );
    let are_positive = steps
        .iter()
        .all(|&step| op.ir.constant_int(step).is_none_or(|step| step > 0));
    ensure!(op, are_positive, "constant step operand must be positive");
    for bounds in [
        steps,
        ParallelOp::new(op).lower_bounds(),
        ParallelOp::new(op).upper_bounds(),
    ] {
        let count = counters.len();
        let bounds = bounds.len();
        ensure!(
            op,
            count == bounds,
            "expects the same number of induction variables: {count} as bound and step values: {bounds}"
        );
    }
    let are_indices = op.ir.types(counters).all(|ty| ty == Type::INDEX);
    ensure!(
        op,
        are_indices,
        "expects arguments for the induction variable to be of index type"
    );
    let reduce = ends_with(op, 0, Reduce, "body")?;
    let results = op.results().len();
    for (count, what) in [
        (reduce.regions().len(), "reductions"),
        (ParallelOp::new(op).inits().len(), "initial values"),
    ] {
        ensure!(
            op,
            results == count,
            "expects number of results: {results} to be the same as number of {what}: {count}"
        );
    }
    for (index, (given, wanted)) in reduce.operand_types().zip(op.result_types()).enumerate() {
        ensure!(
            reduce,
            given == wanted,
            "expects type of {index}-th reduction operand: '{given}' to be the same as the {index}-th result type: '{wanted}'"
        );
    }
    ensure!(
        op,
        op.ir
            .types(ParallelOp::new(op).inits())
            .eq(op.result_types()),
        "expects initial values to have the result types"
    );
    Ok(())
}

pub(super) fn reduce(op: OpRef) -> Result {
    single_blocks(op)?;
    let regions = op.regions().len();
    let operands = op.operands().len();
    ensure!(
        op,
        regions == operands,
        "expects number of reduction regions: {regions} to be the same as number of reduction operands: {operands}"
    );
    Ok(())
}

pub(super) fn reduce_regions(op: OpRef) -> Result {
    for (index, ty) in op.operand_types().enumerate() {
        let takes_pair = op.ir.types(op.ir.args(body(op, index))).eq([ty, ty]);
        ensure!(
            op,
            takes_pair,
            "expected two block arguments with type '{ty}' in the {index}-th reduction region"
        );
        let returns = terminator(op, index).is(ReduceReturn);
        ensure!(
            op,
            returns,
            "reduction bodies must be terminated with an 'scf.reduce.return' op"
        );
    }
    Ok(())
}

pub(super) fn reduce_return(op: OpRef) -> Result {
    let Some(ty) = op
        .block()
        .and_then(|block| op.ir.types(op.ir.args(block)).next())
    else {
        return Ok(());
    };
    ensure!(
        op,
        op.operand_type(0) == ty,
        "must have type '{ty}' (the type of the reduction inputs)"
    );
    Ok(())
}

pub(super) fn while_op(op: OpRef) -> Result {
    single_blocks(op)?;
    ends_with(op, 0, Condition, "the 'before' region")?;
    ends_with(op, 1, Yield, "the 'after' region").map(drop)
}

pub(super) fn while_edges(op: OpRef) -> Result {
    let inputs = |region| op.ir.types(op.ir.args(body(op, region)));
    let condition = terminator(op, 0);
    let next = terminator(op, 1);
    edge(op, op, op.operands(), "Region #0", inputs(0))?;
    edge(
        op,
        condition,
        &condition.operands()[1..],
        "parent",
        op.result_types(),
    )?;
    edge(
        op,
        condition,
        &condition.operands()[1..],
        "Region #1",
        inputs(1),
    )?;
    edge(op, next, next.operands(), "Region #0", inputs(0))
}
