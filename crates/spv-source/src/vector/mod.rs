//! The `vector` dialect: building, rearranging, reducing, loading and storing vectors.

mod accessors;
mod canonicalize;
mod contract;
mod fold;
mod forwarding;
mod lanes;
mod mask;
mod masked_access;
mod ops;
mod reshaping;
mod syntax;
mod transfer;
mod verify;

use smallvec::SmallVec;
use spv_ir::{Attr, Dialect, Ir, OpKind, OpRef, Type, Value};

pub use accessors::*;
pub use contract::*;
pub use lanes::{Lane, LaneMap, delinearize, lane_count, run_of};
pub use mask::*;
pub use masked_access::*;
pub use ops::*;
pub use transfer::transfer_dimensions;

use crate::arith;
use crate::mixed::{Mixed, MixedList};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[ops::OPS, contract::OPS, mask::OPS, masked_access::OPS],
    enums: &[&COMBINING_KIND, &PUNCTUATION, &ITERATOR_TYPE],
    materialize: arith::materialize,
    ..Dialect::named("vector")
};

/// The position, or the entry of a shuffle's mask, that selects poison.
pub const POISON_INDEX: i64 = -1;

/// One number for each dimension.
pub type Numbers = SmallVec<[i64; 4]>;

/// The position of a `vector.extract` or a `vector.insert`.
#[inline]
pub fn position(op: OpRef) -> MixedList {
    Mixed::list(
        PositionOp::new(op).static_position(),
        PositionOp::new(op).dynamic_position(),
    )
}

/// The attribute `name` of a strided slice.
pub fn numbers(op: OpRef, name: &str) -> Numbers {
    op.required(name)
        .as_array()
        .unwrap_or_default()
        .iter()
        .filter_map(|number| number.as_i64())
        .collect()
}

/// The dimensions of a vector; none for a scalar.
#[inline]
pub fn shape(ty: Type) -> &'static [i64] {
    if ty.is_vector() {
        ty.shape().unwrap_or_default()
    } else {
        &[]
    }
}

fn position_attr(position: &[i64]) -> (&'static str, Attr) {
    (
        "static_position",
        Attr::dense_array(Type::I64, position.iter().copied()),
    )
}

/// Builds `vector.extract`.
pub fn extract(ir: &mut Ir, source: Value, position: &[i64]) -> Value {
    let ty = verify::extracted_type(ir.ty(source), position.len());
    ir.create_with(Extract, &[source], ty, &[position_attr(position)])
}

/// Builds `vector.insert`.
pub fn insert(ir: &mut Ir, value: Value, dest: Value, position: &[i64]) -> Value {
    ir.create_with(
        Insert,
        &[value, dest],
        ir.ty(dest),
        &[position_attr(position)],
    )
}

fn array(numbers: impl IntoIterator<Item = i64>) -> Attr {
    Attr::array(&SmallVec::<[Attr; 4]>::from_iter(
        numbers.into_iter().map(Attr::i64),
    ))
}

/// Builds `vector.extract_strided_slice`, with an offset and a size for every dimension.
pub fn extract_slice(ir: &mut Ir, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
    let ty = Type::vector(sizes, ir.ty(source).element_or_self());
    let [offsets, strides, sizes] = [
        array(offsets.iter().copied()),
        array(sizes.iter().map(|_| 1)),
        array(sizes.iter().copied()),
    ];
    ir.create_with(
        ExtractStridedSlice,
        &[source],
        ty,
        &[("offsets", offsets), ("sizes", sizes), ("strides", strides)],
    )
}

/// Builds `vector.insert_strided_slice`.
pub fn insert_slice(ir: &mut Ir, value: Value, dest: Value, offsets: &[i64]) -> Value {
    let attrs = [
        ("offsets", array(offsets.iter().copied())),
        ("strides", array(shape(ir.ty(value)).iter().map(|_| 1))),
    ];
    ir.create_with(InsertStridedSlice, &[value, dest], ir.ty(dest), &attrs)
}

impl CombiningKind {
    /// The kind of a `vector.reduction`.
    pub fn of(op: OpRef) -> Self {
        Self::from_attr(op.required("kind")).expect("the verifier checks the kind")
    }

    /// Whether it applies to values of type `element`.
    pub(crate) fn combines(self, element: Type) -> bool {
        match self {
            Self::Add | Self::Mul => element.is_scalar(),
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => element.is_float(),
            _ => element.is_int_or_index(),
        }
    }

    /// The op that combines two elements of type `element`.
    pub fn arith_op(self, element: Type) -> OpKind {
        match self {
            Self::Add if element.is_float() => arith::AddF,
            Self::Mul if element.is_float() => arith::MulF,
            Self::Add => arith::AddI,
            Self::Mul => arith::MulI,
            Self::MinUI => arith::MinUI,
            Self::MinSI => arith::MinSI,
            Self::MinNumF => arith::MinNumF,
            Self::MaxUI => arith::MaxUI,
            Self::MaxSI => arith::MaxSI,
            Self::MaxNumF => arith::MaxNumF,
            Self::And => arith::AndI,
            Self::Or => arith::OrI,
            Self::Xor => arith::XOrI,
            Self::MaximumF => arith::MaximumF,
            Self::MinimumF => arith::MinimumF,
        }
    }
}
