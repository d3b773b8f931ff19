//! How a vector that SPIR-V does not have is cut into vectors that it has.

use spv_ir::{Attr, Ir, Type, Value, Values};
use spv_source::arith;
use spv_source::vector::{self, Numbers, delinearize, lane_count, shape};

/// The most elements of a vector that is split.
const MAX_LANES: usize = 4096;

/// Whether `ty` is a vector that has to be split, and can be.
#[inline]
pub fn is_wide(ty: Type) -> bool {
    !matches!(shape(ty), [] | [..=4]) && !ty.is_scalable() && lane_count(ty) <= MAX_LANES
}

/// The elements in each piece of the wide vector `ty`: the most that divide a row evenly.
pub fn width(ty: Type) -> usize {
    let row = *shape(ty).last().unwrap_or(&1) as usize;
    [4, 3, 2]
        .into_iter()
        .find(|width| row.is_multiple_of(*width))
        .unwrap_or(1)
}

pub fn piece_type(ty: Type) -> Type {
    Type::vector(&[width(ty) as i64], ty.element_or_self())
}

/// The first lane of each piece.
pub fn starts(ty: Type) -> impl Iterator<Item = usize> + Clone {
    (0..lane_count(ty)).step_by(width(ty))
}

/// The types that take the place of `ty`: its pieces, or itself.
pub fn split_type(ty: Type) -> impl Iterator<Item = Type> {
    if is_wide(ty) {
        std::iter::repeat_n(piece_type(ty), lane_count(ty) / width(ty))
    } else {
        std::iter::repeat_n(ty, 1)
    }
}

/// Builds the ops that take `count` elements of one row of `vector`, from lane `start` on.
pub fn slice(ir: &mut Ir, vector: Value, start: usize, count: usize) -> Value {
    let offsets = delinearize(start, shape(ir.ty(vector)));
    let outer = Numbers::from_elem(0, offsets.len() - 1);
    let sizes = Numbers::from_iter(outer.iter().map(|_| 1).chain([count as i64]));
    let slice = vector::extract_slice(ir, vector, &offsets, &sizes);
    if outer.is_empty() {
        slice
    } else {
        vector::extract(ir, slice, &outer)
    }
}

/// Builds the ops that cut each wide vector among `values` into its pieces.
pub fn split(ir: &mut Ir, values: &[Value]) -> Values {
    let mut pieces = Values::new();
    for &value in values {
        match ir.ty(value) {
            ty if is_wide(ty) => {
                pieces.extend(starts(ty).map(|start| slice(ir, value, start, width(ty))))
            }
            _ => pieces.push(value),
        }
    }
    pieces
}

pub fn zeros(ir: &mut Ir, ty: Type) -> Value {
    arith::constant(ir, Attr::dense_from_bits(ty, [0]))
}

/// Builds the ops that put the next of `pieces` into `vector`, until it is full.
pub fn join(ir: &mut Ir, vector: Value, pieces: impl Iterator<Item = Value>) -> Value {
    let ty = ir.ty(vector);
    starts(ty)
        .zip(pieces)
        .fold(vector, |vector, (start, piece)| {
            vector::insert_slice(ir, piece, vector, &delinearize(start, shape(ty)))
        })
}
