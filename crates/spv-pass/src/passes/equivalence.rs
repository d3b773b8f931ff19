//! Whether two ops do the same.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use spv_ir::{OpRef, Region, Value};

/// Hashes what [`same_signature`] compares.
#[inline]
pub fn hash_signature(op: OpRef, hasher: &mut FxHasher) {
    (op.kind(), op.dictionary()).hash(hasher);
    for prop in op.props() {
        prop.hash(hasher);
    }
    for ty in op.result_types() {
        ty.hash(hasher);
    }
    hasher.write_usize(op.operands().len());
}

/// Whether two ops are equal but for their locations, the values that they use, and what their regions hold.
#[inline]
pub fn same_signature(a: OpRef, b: OpRef) -> bool {
    (a.kind(), a.props(), a.dictionary(), a.successors())
        == (b.kind(), b.props(), b.dictionary(), b.successors())
        && a.result_types().eq(b.result_types())
        && a.operand_types().eq(b.operand_types())
        && a.regions().len() == b.regions().len()
}

/// Whether the regions of two ops are equal, each being empty or one block.
pub fn same_regions(a: OpRef, b: OpRef) -> bool {
    Counterparts::default().regions(a, b)
}

/// For each value defined within the one op, the value in its place in the other.
#[derive(Default)]
struct Counterparts(FxHashMap<Value, Value>);

impl Counterparts {
    fn regions(&mut self, a: OpRef, b: OpRef) -> bool {
        a.regions()
            .iter()
            .zip(b.regions())
            .all(|(&left, &right)| self.region(a.ir, left, right))
    }

    fn region(&mut self, ir: &spv_ir::Ir, left: Region, right: Region) -> bool {
        let (Some(left), Some(right)) = (ir.only_block(left), ir.only_block(right)) else {
            return ir.first_block(left).is_none() && ir.first_block(right).is_none();
        };
        self.0.extend(
            ir.args(left)
                .iter()
                .copied()
                .zip(ir.args(right).iter().copied()),
        );
        let mut others = ir.ops(right);
        ir.types(ir.args(left)).eq(ir.types(ir.args(right)))
            && ir
                .ops(left)
                .all(|op| others.next().is_some_and(|other| self.op(op, other)))
            && others.next().is_none()
    }

    fn op(&mut self, a: OpRef, b: OpRef) -> bool {
        self.0.extend(a.results().zip(b.results()));
        let operands = a
            .operands()
            .iter()
            .map(|operand| self.0.get(operand).unwrap_or(operand));
        same_signature(a, b) && operands.eq(b.operands()) && self.regions(a, b)
    }
}
