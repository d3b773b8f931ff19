//! The checks of affine ops.

use spv_ir::{OpRef, Result, Type, ensure};

use super::scope::Scope;
use super::{AccessOp, Application, For, ForOp, If, Load, Parallel, Store};

fn check_operand_count(op: OpRef) -> Result<Application> {
    let applied = Application::of(op);
    ensure!(
        op,
        applied.operands.len() == applied.map.inputs(),
        "operand count and affine map dimension and symbol count must match"
    );
    Ok(applied)
}

pub(super) fn check_inputs(op: OpRef, applied: &Application) -> Result {
    let scope = Scope::of(op);
    ensure!(
        op,
        applied
            .dims()
            .iter()
            .all(|&dim| scope.is_dim(dim) != Some(false)),
        "operand cannot be used as a dimension id"
    );
    ensure!(
        op,
        applied
            .symbols()
            .iter()
            .all(|&symbol| scope.is_symbol(symbol) != Some(false)),
        "operand cannot be used as a symbol"
    );
    Ok(())
}

pub(super) fn apply(op: OpRef) -> Result {
    let applied = check_operand_count(op)?;
    let scope = Scope::of(op);
    ensure!(
        op,
        applied.map.results.len() == 1,
        "mapping must produce one value"
    );
    // Values that are neither dimensions nor symbols are allowed here.
    let is_only_a_dimension =
        |&value| scope.is_symbol(value) == Some(false) && scope.is_dim(value) == Some(true);
    spv_ir::ensure_plain!(
        op,
        !applied.symbols().iter().any(is_only_a_dimension),
        "dimensional operand cannot be used as a symbol"
    );
    Ok(())
}

pub(super) fn extremum(op: OpRef) -> Result {
    ensure!(
        op,
        !check_operand_count(op)?.map.results.is_empty(),
        "affine map expect at least one result"
    );
    Ok(())
}

pub(super) fn access(op: OpRef) -> Result {
    let memref = op.ir.ty(AccessOp::new(op).memref());
    let accessed = op
        .result_types()
        .next()
        .unwrap_or_else(|| op.operand_type(0));
    let is_element = memref.element() == Some(accessed);
    ensure!(
        op,
        is_element || !op.is(Load),
        "result type must match element type of memref"
    );
    ensure!(
        op,
        is_element || !op.is(Store),
        "value to store must have the same type as memref element type"
    );
    let applied = Application::of(op);
    ensure!(
        op,
        Some(applied.map.results.len()) == memref.rank(),
        "affine map num results must equal memref rank"
    );
    ensure!(
        op,
        applied.map.inputs() == applied.operands.len(),
        "expects as many subscripts as affine map inputs"
    );
    check_inputs(op, &applied)?;
    let is_scalar = op.is(Load) || op.is(Store);
    ensure!(
        op,
        is_scalar || memref.element() == accessed.element(),
        "requires memref and vector types of the same elemental type"
    );
    Ok(())
}

pub(super) fn for_loop(op: OpRef) -> Result {
    let body = op.entry(0).ok_or_else(|| {
        op.error("region #0 ('region') failed to verify constraint: region with 1 blocks")
    })?;
    let args = op.ir.args(body);
    let carried = args
        .split_first()
        .filter(|(counter, _)| op.ir.ty(**counter) == Type::INDEX)
        .map(|(_, carried)| carried);
    let carried = carried.ok_or_else(|| {
        op.error("expected body to have a single index argument for the induction variable")
    })?;
    let inits = ForOp::new(op).inits();
    ensure!(
        op,
        inits.len() == carried.len(),
        "different number of inits and region iter_args: {} != {}",
        inits.len(),
        carried.len()
    );
    let results = op.results().len();
    ensure!(
        op,
        results == carried.len(),
        "different number of loop results and region iter_args: {results} != {}",
        carried.len()
    );
    for (index, ((init, arg), result)) in op
        .ir
        .types(inits)
        .zip(op.ir.types(carried))
        .zip(op.result_types())
        .enumerate()
    {
        ensure!(
            op,
            init == arg,
            "{index}-th init and {index}-th region iter_arg have different type: '{init}' != '{arg}'"
        );
        ensure!(
            op,
            arg == result,
            "{index}-th region iter_arg and {index}-th loop result have different type: '{arg}' != '{result}'"
        );
    }
    for (bound, name) in Application::bounds(op).iter().zip(["lower", "upper"]) {
        ensure!(
            op,
            bound.operands.len() == bound.map.inputs(),
            "expected as many {name} bound operands as its map has inputs"
        );
        check_inputs(op, bound)?;
        ensure!(
            op,
            !bound.map.results.is_empty(),
            "expected {name} bound map to have at least one result"
        );
    }
    Ok(())
}

pub(super) fn condition(op: OpRef) -> Result {
    ensure!(
        op,
        op.entry(0).is_some(),
        "region #0 ('thenRegion') failed to verify constraint: region with 1 blocks"
    );
    let applied = Application::of(op);
    ensure!(
        op,
        applied.operands.len() == applied.map.inputs(),
        "operand count and condition integer set dimension and symbol count must match"
    );
    check_inputs(op, &applied)?;
    let results = op.results().len();
    if results > 0 && op.entry(1).is_none() {
        let message = format!(
            "along control flow edge from parent to parent: region branch point has 0 operands, but region successor needs {results} inputs"
        );
        return Err(op
            .error(message)
            .note(op.loc(), "region branch point")
            .help("results need an else region"));
    }
    Ok(())
}

pub(super) fn yielded(op: OpRef) -> Result {
    let parent = op
        .parent()
        .filter(|parent| parent.is(For) || parent.is(If) || parent.is(Parallel));
    let parent =
        parent.ok_or_else(|| op.error("only terminates affine.if/for/parallel regions"))?;
    ensure!(
        op,
        parent.results().len() == op.operands().len(),
        "parent of yield must have same number of results as the yield operands"
    );
    ensure!(
        op,
        parent.result_types().eq(op.operand_types()),
        "types mismatch between yield op and its parent"
    );
    Ok(())
}
