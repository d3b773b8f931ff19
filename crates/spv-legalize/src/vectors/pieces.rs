//! How a vector is cut into pieces, and how pieces are put together from lanes.

use smallvec::smallvec;
use spv_ir::{Attr, Ir, Type, Value, Values};
use spv_source::vector::{self, Lane, Numbers, delinearize, lane_count, shape};
use spv_source::{arith, ub};

use super::MAX_LANES;
use crate::{Code, Types};

/// What vectors are cut into.
#[derive(Clone, Copy, PartialEq)]
pub enum Pieces {
    /// One scalar for each lane. A GPU's threads are scalar, so little is lost.
    Scalars,
    /// Vectors of one dimension and up to four lanes, which every SPIR-V target has.
    Narrow,
}

impl Pieces {
    /// The type of each piece of `ty`, unless `ty` stays whole.
    #[inline]
    pub fn piece_type(self, ty: Type) -> Option<Type> {
        if !ty.is_vector() || ty.is_scalable() || lane_count(ty) > MAX_LANES {
            return None;
        }
        match (self, shape(ty)) {
            (Self::Scalars, _) => ty.element(),
            (Self::Narrow, [] | [..=4]) => None,
            (Self::Narrow, [.., row]) => {
                let width = [4, 3, 2].into_iter().find(|width| row % width == 0);
                Some(Type::vector(&[width.unwrap_or(1)], ty.element_or_self()))
            }
        }
    }

    #[inline]
    pub fn splits(self, ty: Type) -> bool {
        self.piece_type(ty).is_some()
    }

    /// The types of the pieces of `ty`, or `ty` itself.
    pub fn types(self, ty: Type) -> Types {
        match self.piece_type(ty) {
            Some(piece) => smallvec![piece; lane_count(ty) / lane_count(piece)],
            None => smallvec![ty],
        }
    }

    /// The pieces of `whole`, or `whole` itself.
    pub fn split(self, c: &Code, whole: Value) -> Values {
        let ty = c.ty(whole);
        match self.piece_type(ty) {
            None => smallvec![whole],
            Some(piece) if piece.is_vector() => (0..lane_count(ty))
                .step_by(lane_count(piece))
                .map(|start| slice(&mut c.edit(), whole, start, lane_count(piece)))
                .collect(),
            Some(_) => c.split_lanes(whole),
        }
    }

    /// The inverse of [`Self::split`].
    pub fn join(self, c: &Code, pieces: &[Value], ty: Type) -> Value {
        match self.piece_type(ty) {
            None => pieces[0],
            Some(piece) if piece.is_vector() => {
                let empty = zeros(&mut c.edit(), ty);
                fill(&mut c.edit(), empty, pieces)
            }
            Some(_) => c.join_lanes(pieces, ty),
        }
    }

    /// The pieces of a value of type `ty` that has these lanes.
    pub fn assemble(self, c: &Code, lanes: &[Lane], ty: Type) -> Values {
        let piece = self.piece_type(ty).unwrap_or(ty);
        lanes
            .chunks(lane_count(piece))
            .map(|lanes| assemble_piece(c, lanes, piece))
            .collect()
    }
}

/// Where lane `index` of a vector lies among its `pieces`.
pub fn locate(ir: &Ir, pieces: &[Value], index: usize) -> Lane {
    let width = lane_count(ir.ty(pieces[0]));
    Lane::Of(pieces[index / width], index % width)
}

/// Each lane of `pieces` as a scalar.
pub fn scalars(c: &Code, pieces: &[Value]) -> Values {
    let lanes = |&piece: &Value| {
        let ty = c.ty(piece);
        (0..lane_count(ty)).map(move |lane| scalar(c, Lane::Of(piece, lane), ty.element_or_self()))
    };
    pieces.iter().flat_map(lanes).collect()
}

fn scalar(c: &Code, lane: Lane, element: Type) -> Value {
    match lane {
        Lane::Poison => c.create(ub::Poison, &[], element),
        Lane::Of(value, _) if !c.ty(value).is_vector() => value,
        Lane::Of(value, index) => {
            let position = delinearize(index, shape(c.ty(value)));
            vector::extract(&mut c.edit(), value, &position)
        }
    }
}

fn assemble_piece(c: &Code, lanes: &[Lane], ty: Type) -> Value {
    let element = |&lane: &Lane| scalar(c, lane, ty.element_or_self());
    match vector::run_of(lanes.iter().copied()) {
        _ if !ty.is_vector() => element(&lanes[0]),
        Some((piece, 0)) if c.ty(piece) == ty => piece,
        _ if lanes.iter().all(|&lane| lane == lanes[0]) => {
            c.create(vector::Broadcast, &[element(&lanes[0])], ty)
        }
        _ => c.join_lanes(&Values::from_iter(lanes.iter().map(element)), ty),
    }
}

/// Takes `count` elements of one row of `vector`, from lane `start` on.
fn slice(ir: &mut Ir, vector: Value, start: usize, count: usize) -> Value {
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

pub fn zeros(ir: &mut Ir, ty: Type) -> Value {
    arith::constant(ir, Attr::dense_from_bits(ty, [0]))
}

/// Puts `pieces`, which are vectors, into `vector` one after another.
pub fn fill(ir: &mut Ir, mut vector: Value, pieces: &[Value]) -> Value {
    let shape = shape(ir.ty(vector));
    for (index, &piece) in pieces.iter().enumerate() {
        let offsets = delinearize(index * lane_count(ir.ty(piece)), shape);
        vector = vector::insert_slice(ir, piece, vector, &offsets);
    }
    vector
}
