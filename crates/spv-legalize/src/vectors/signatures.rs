//! `--spirv-unroll-signatures`: functions take and return pieces, while their bodies keep whole vectors.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Block, Ir, Op, OpRef, SymbolTables, Values};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::func;

use super::pieces::Pieces::Narrow;
use super::pieces::{fill, zeros};
use crate::{Code, Types};

pub static PASS: PassDef = PassDef::new(
    "spirv-unroll-signatures",
    "Split the vectors that functions take and return into SPIR-V's sizes",
    |pass, root| {
        Greedy::with(&[]).run(pass.ir, root);
        spv_pass::merge_blocks(pass.ir, root);
        unroll_signatures(pass.ir, root);
        Ok(())
    },
)
.aliases(&["test-spirv-func-signature-conversion"]);

/// Has each `func.func` within `root` that has a body take and return pieces, and updates its calls.
pub fn unroll_signatures(ir: &mut Ir, root: Op) {
    let functions = ir.op(root).find_all(has_wide_signature);
    if functions.is_empty() {
        return;
    }
    let changed = FxHashSet::from_iter(functions.iter().copied());
    let mut symbols = SymbolTables::default();
    let users = ir.op(root).find_all(|op| {
        let function = match op.kind() {
            kind if kind == func::Call => symbols.lookup(op, op.required("callee")),
            kind if kind == func::Return => op.parent(),
            _ => None,
        };
        function.is_some_and(|function| changed.contains(&function.id))
    });
    for function in functions {
        func::expand_signature(ir, function, |ty| Narrow.types(ty));
        ir.set_current_loc(ir.op(function).loc());
        if let Some(entry) = ir.op(function).entry(0) {
            split_args(ir, entry);
        }
    }
    for user in users {
        ir.build_at(user);
        split_call_or_return(&Code::new(ir), user);
    }
}

fn has_wide_signature(op: OpRef) -> bool {
    if !op.is(func::Func) || op.entry(0).is_none() {
        return false;
    }
    let (inputs, results) = func::signature(op);
    inputs.iter().chain(results).any(|&ty| Narrow.splits(ty))
}

/// Has `block` take pieces. They are joined at its start, onto one constant for each type, as upstream prints it.
fn split_args(ir: &mut Ir, block: Block) {
    let start = ir.start_of(block);
    let locs = Vec::from_iter(ir.args(block).iter().map(|&arg| ir.value_loc(arg)));
    let mut empties = FxHashMap::default();
    for (old, loc) in ir.take_args(block).into_iter().zip(locs) {
        let ty = ir.ty(old);
        let types = Narrow.types(ty).into_iter();
        let pieces = Values::from_iter(types.map(|piece| ir.add_arg(block, piece, loc)));
        let mut new = pieces[0];
        if Narrow.splits(ty) {
            let empty = *empties
                .entry(ty)
                .or_insert_with(|| ir.at(ir.start_of(block), |ir| zeros(ir, ty)));
            new = ir.at(start, |ir| fill(ir, empty, &pieces));
        }
        ir.replace_uses(old, new);
    }
}

fn split_call_or_return(c: &Code, op: Op) {
    let operands = Values::from_slice(c.ir().op(op).operands());
    let operands = Values::from_iter(operands.iter().flat_map(|&whole| Narrow.split(c, whole)));
    let types = Types::from_iter(c.ir().op(op).result_types());
    let piece_types = Types::from_iter(types.iter().flat_map(|&ty| Narrow.types(ty)));
    let new = c.like(op, &operands, &piece_types);
    // These no longer line up with the operands and the results.
    for name in ["arg_attrs", "res_attrs"] {
        c.edit().remove_attr(new, name);
    }
    let mut pieces = c.results(new).into_iter();
    let join = |&ty| {
        let own = Values::from_iter(pieces.by_ref().take(Narrow.types(ty).len()));
        Narrow.join(c, &own, ty)
    };
    let results = Values::from_iter(types.iter().map(join));
    c.edit().replace_op(op, &results);
}
