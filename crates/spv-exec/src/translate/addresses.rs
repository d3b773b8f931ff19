//! Finds the arithmetic that makes addresses. Where that wraps in a narrow index, a kernel touches another element than
//! it would on a host, and no check of bounds notices.

use rustc_hash::FxHashSet;
use spv_ir::{Op, OpRef, Type, Value};
use spv_source::{arith, index, memref};

/// The sums, products and casts within `function` that lead straight to an index or an offset of a memref.
/// A mask or a remainder ends such a chain: it is how a hash, which is meant to wrap, becomes an address.
pub(super) fn arithmetic(function: OpRef, index_width: u32) -> FxHashSet<Op> {
    let mut found = FxHashSet::default();
    if index_width == 64 {
        return found;
    }
    let ir = function.ir;
    let mut pending = Vec::new();
    function.for_each(|op| pending.extend_from_slice(address_operands(op)));
    while let Some(value) = pending.pop() {
        if ir.ty(value) == Type::INDEX
            && let Some(op) = ir.def(value)
            && is_linear(op)
            && found.insert(op.id)
        {
            pending.extend_from_slice(op.operands());
        }
    }
    found
}

fn address_operands(op: OpRef<'_>) -> &[Value] {
    if op.is(memref::SubView) || op.is(memref::ReinterpretCast) {
        op.operands()
    } else if op.operand_types().any(Type::is_memref) && op.kind().find_group("indices").is_some() {
        op.group("indices")
    } else {
        &[]
    }
}

fn is_linear(op: OpRef) -> bool {
    let of_arith = [
        arith::AddI,
        arith::SubI,
        arith::MulI,
        arith::ShLI,
        arith::IndexCast,
    ];
    let of_index = [index::Add, index::Sub, index::Mul, index::Shl, index::CastS];
    of_arith.contains(&op.kind()) || of_index.contains(&op.kind())
}
