//! `--gpu-fold-launch-sizes`: makes constants of the sizes of launches that fold to some, and leaves the rest of the
//! host code, and so the kernels' arguments, as they are.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, CloneMap, Ir, Op, OpRef, Result, SymbolTables, Value, builtin};
use spv_pass::fold::{Outcome, try_fold};
use spv_pass::{PassContext, PassDef};
use spv_source::gpu::{self, LaunchOp};

pub static PASS: PassDef = PassDef::new(
    "gpu-fold-launch-sizes",
    "Fold the sizes of launches, and tell kernels how much dynamic shared memory they get",
    run,
)
.on(builtin::Module);

/// The attribute of a kernel that gives the most bytes of dynamic shared memory that it is launched with.
pub const SHARED_MEMORY: &str = "spv_opt.dynamic_shared_memory";

/// How far back the computation of a size is followed.
const MAX_DEPTH: usize = 64;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut symbols = SymbolTables::default();
    let mut folded = FxHashMap::default();
    let mut shared_bytes = FxHashMap::<Op, Option<i64>>::default();
    for launch in ir.op(root).find_all(|op| op.is(gpu::LaunchFunc)) {
        for index in 0..ir.op(launch).operand_range("kernelOperands").start {
            let size = fold(ir, ir.op(launch).operand(index), 0, &mut folded);
            if ir.constant(size).is_some() {
                ir.set_operand(launch, index, size);
            }
        }
        let launch = LaunchOp::new(ir.op(launch));
        if let Some(kernel) = launch
            .kernel()
            .and_then(|name| symbols.lookup(*launch, name))
        {
            let bytes = launch
                .shared_memory_size()
                .map_or(Some(0), |size| ir.constant_int(size));
            let most = shared_bytes.entry(kernel.id).or_insert(bytes);
            *most = most.zip(bytes).map(|(most, bytes)| most.max(bytes));
        }
    }
    for kernel in super::kernels(ir.op(root)) {
        if let Some(&Some(bytes @ 1..)) = shared_bytes.get(&kernel) {
            ir.set_attr(kernel, SHARED_MEMORY, Attr::i64(bytes));
        }
    }
    Ok(())
}

/// What `value` folds to, or itself. Copies of ops are folded, so nothing that exists changes.
fn fold(ir: &mut Ir, value: Value, depth: usize, folded: &mut FxHashMap<Value, Value>) -> Value {
    if let Some(&known) = folded.get(&value) {
        return known;
    }
    let can_fold =
        |op: &OpRef| op.kind().fold.is_some() && op.regions().is_empty() && op.is_removable();
    let Some(op) = ir.def(value).filter(can_fold).map(|op| op.id) else {
        return value;
    };
    if depth > MAX_DEPTH {
        return value;
    }
    let mut operands = CloneMap::default();
    for index in 0..ir.op(op).operands().len() {
        let operand = ir.op(op).operand(index);
        operands.set(operand, fold(ir, operand, depth + 1, folded));
    }
    ir.build_at(op);
    let copy = ir.clone_op(op, &mut operands);
    let mut outcome = try_fold(ir, copy);
    while matches!(outcome, Outcome::Updated) {
        outcome = try_fold(ir, copy);
    }
    ir.erase(copy);
    let result = match outcome {
        Outcome::Replacements(results) => results[ir.value_index(value)],
        _ => value,
    };
    folded.insert(value, result);
    result
}
