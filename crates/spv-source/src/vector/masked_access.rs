//! The loads and stores that take a mask as an operand: of neighbouring elements, of scattered ones, and of packed
//! ones.

use spv_ir::constraint::*;
use spv_ir::{
    Ir, OP, Op, OpDef, OpRef, Result, Type, Value, Values, ensure, ops, strides_and_offset,
};

use super::ops::{MASK, RANKED, TENSOR_RESULT, vector};
use super::{DIALECT, Load, Step, Store, lane_count, shape, uniform_mask};
use crate::memref::{ALIGNMENT, MEMREF, fold_casts};

const BASE: TypeConstraint = TypeConstraint::new("Tensor or MemRef of any type values", |ty| {
    ty.is_memref() || ty.is_tensor()
});
const OFFSETS: TypeConstraint = vector("vector of integer or index values", |ty| {
    (RANKED.accepts)(ty) && ty.element_or_self().is_int_or_index()
});

const ACCESS: OpDef = OP
    .props(&[ALIGNMENT])
    .verify_signature(verify)
    .canonicalize(&[use_uniform_mask]);
const LOAD: OpDef = ACCESS
    .operands(&[one("base", MEMREF), variadic("indices", INDEX), one("mask", MASK), one("pass_thru", RANKED)])
    .results(&[one("result", RANKED)])
    .reads("base")
    .format(" {base}[{indices}], {mask}, {pass_thru}{attrs} : {type base}, {type mask}, {type pass_thru} into {type result}");
const STORE: OpDef = ACCESS
    .operands(&[one("base", MEMREF), variadic("indices", INDEX), one("mask", MASK), one("valueToStore", RANKED)])
    .writes("base")
    .format(" {base}[{indices}], {mask}, {valueToStore}{attrs} : {type base}, {type mask}, {type valueToStore}");

ops! { "vector" in DIALECT;
    MaskedLoad "maskedload" = LOAD.fold(fold_casts);
    MaskedStore "maskedstore" = STORE.fold(fold_casts);
    /// The lanes that are on take consecutive elements.
    ExpandLoad "expandload" = LOAD;
    CompressStore "compressstore" = STORE;
    /// Each lane reads the element that lies its entry of `indices` after the one at `offsets`.
    Gather "gather" = LOAD
        .operands(&[
            one("base", BASE), variadic("offsets", INDEX), one("indices", OFFSETS), one("mask", MASK), one("pass_thru", RANKED),
        ])
        .format(
            " {base}[{offsets}] [{indices}], {mask}, {pass_thru}{attrs} : \
             {type base}, {type indices}, {type mask}, {type pass_thru} into {type result}",
        )
        .canonicalize(&[use_uniform_mask, access_neighbours]);
    Scatter "scatter" = STORE
        .operands(&[
            one("base", BASE), variadic("offsets", INDEX), one("indices", OFFSETS), one("mask", MASK), one("valueToStore", RANKED),
        ])
        .results(&[TENSOR_RESULT])
        .format(
            " {base}[{offsets}] [{indices}], {mask}, {valueToStore}{attrs} : \
             {type base}, {type indices}, {type mask}, {type valueToStore}{? -> {type result}}",
        )
        .canonicalize(&[use_uniform_mask, access_neighbours]);
}

/// The operands of any of these ops.
pub struct MaskedAccess<'a> {
    /// The memref or the tensor.
    pub base: Value,
    /// Where in it the access starts.
    pub start: &'a [Value],
    /// For a gather or a scatter, how far each lane's element lies from there.
    pub distances: Option<Value>,
    /// Which lanes take part.
    pub mask: Value,
    /// What is stored, or what the other lanes of a load get.
    pub value: Value,
    /// Whether it writes.
    pub stores: bool,
}

impl<'a> MaskedAccess<'a> {
    /// The operands of `op`, which must be one of these ops.
    pub fn of(op: OpRef<'a>) -> Self {
        let operands = op.operands();
        let mask = operands.len() - 2;
        let is_scattered = op.is(Gather) || op.is(Scatter);
        Self {
            base: operands[0],
            start: &operands[1..mask - usize::from(is_scattered)],
            distances: is_scattered.then(|| operands[mask - 1]),
            mask: operands[mask],
            value: operands[mask + 1],
            stores: [MaskedStore, CompressStore, Scatter].contains(&op.kind()),
        }
    }
}

fn verify(op: OpRef) -> Result {
    let access = MaskedAccess::of(op);
    let base = op.ir.ty(access.base);
    let value = op.ir.ty(access.value);
    let (vector, name) = if access.stores {
        (value, "valueToStore")
    } else {
        (op.result_type(0), "result")
    };
    let rank = base
        .rank()
        .ok_or_else(|| op.error("requires base to be a memref or ranked tensor type"))?;
    ensure!(
        op,
        base.element() == vector.element(),
        "base and {name} element type should match"
    );
    ensure!(op, access.start.len() == rank, "requires {rank} indices");
    let fits = |other: Value| shape(op.ir.ty(other)) == shape(vector);
    ensure!(
        op,
        access.distances.is_none_or(fits),
        "expected {name} dim to match indices dim"
    );
    let extent = if op.is(MaskedLoad) || op.is(MaskedStore) {
        "shape"
    } else {
        "dim"
    };
    ensure!(
        op,
        fits(access.mask),
        "expected {name} {extent} to match mask {extent}"
    );
    ensure!(
        op,
        value == vector,
        "expected pass_thru of same type as result type"
    );
    let returns_base = op.result_types().eq(Some(base).filter(|ty| ty.is_tensor()));
    ensure!(
        op,
        !access.stores || returns_base,
        "requires a result of the base's type just if that is a tensor"
    );
    Ok(())
}

/// Whether `vector.load` can read a `vector` from `memref`.
fn is_loadable(memref: Type, vector: Type) -> bool {
    let is_dense =
        strides_and_offset(memref).is_some_and(|(strides, _)| strides.last() == Some(&1));
    is_dense && memref.rank() >= vector.rank()
}

/// With no lane on nothing happens, and with all on neighbouring elements need no mask.
fn use_uniform_mask(ir: &mut Ir, op: Op) -> Option<()> {
    let MaskedAccess {
        base,
        start,
        distances,
        mask,
        value,
        stores,
    } = MaskedAccess::of(ir.op(op));
    if !uniform_mask(ir, mask)? {
        let unchanged = [if stores { base } else { value }];
        ir.replace_op(op, &unchanged[..ir.op(op).results().len()]);
        return Some(());
    }
    let is_packed = ir.op(op).is(ExpandLoad) || ir.op(op).is(CompressStore);
    let ty = ir.ty(value);
    if distances.is_some() || !is_loadable(ir.ty(base), ty) || is_packed && shape(ty).len() > 1 {
        return None;
    }
    let mut operands = Values::from_iter([base].into_iter().chain(start.iter().copied()));
    if stores {
        operands.insert(0, value);
        ir.create_op(Store, &operands, &[], &[]);
        ir.erase(op);
    } else {
        ir.replace_with_new(op, Load, &operands, &[]);
    }
    Some(())
}

/// A gather or a scatter at the distances 0, 1, 2 and so on is a masked load or store.
fn access_neighbours(ir: &mut Ir, op: Op) -> Option<()> {
    let MaskedAccess {
        base,
        start,
        distances,
        mask,
        value,
        stores,
    } = MaskedAccess::of(ir.op(op));
    let ty = ir.ty(value);
    let counts_up = |constant: spv_ir::Attr| constant.ints().eq(0..lane_count(ty) as i64);
    let is_contiguous = ir.def_of_kind(distances?, Step).is_some()
        || ir.constant(distances?).is_some_and(counts_up);
    if !is_contiguous || shape(ty).len() != 1 || !is_loadable(ir.ty(base), ty) {
        return None;
    }
    let operands = [&[base], start, &[mask, value]].concat();
    if stores {
        ir.create_op(MaskedStore, &operands, &[], &[]);
        ir.erase(op);
    } else {
        ir.replace_with_new(op, MaskedLoad, &operands, &[]);
    }
    Some(())
}
