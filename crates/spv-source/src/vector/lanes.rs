//! Where each element of a rearranged vector comes from. Folds and unrolling share this one description.
//!
//! A lane is an element's number in row-major order. A scalar has the one lane 0.

use spv_ir::{OpRef, Type, Value};

use super::*;

/// How many elements a vector has; 1 for a scalar.
#[inline]
pub fn lane_count(ty: Type) -> usize {
    shape(ty)
        .iter()
        .fold(1, |count, &size| count.saturating_mul(size as usize))
}

/// The position of `lane` in a vector of this shape.
pub fn delinearize(mut lane: usize, shape: &[i64]) -> Numbers {
    let mut position = Numbers::from_slice(shape);
    for size in position.iter_mut().rev() {
        (lane, *size) = (lane / *size as usize, (lane % *size as usize) as i64);
    }
    position
}

/// The first lane at `position`, which may leave out the inner dimensions.
pub(super) fn linearize(position: impl IntoIterator<Item = i64>, shape: &[i64]) -> usize {
    let mut position = position.into_iter();
    shape.iter().fold(0, |lane, &size| {
        lane * size as usize + position.next().unwrap_or(0) as usize
    })
}

/// Where an element comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// This lane of this value.
    Of(Value, usize),
    /// Nowhere.
    Poison,
}

enum Rule {
    Poison,
    /// The lanes of the operand, from this one on.
    From(usize),
    Elements,
    Broadcast,
    /// The first operand takes the place of these lanes of the second.
    Replace(std::ops::Range<usize>),
    ExtractSlice(Numbers),
    InsertSlice(Numbers),
    Shuffle(Numbers),
    Transpose(Numbers),
    Interleave,
    /// Every other lane, from this one on.
    Alternate(usize),
}

/// The origins of the lanes of a value.
pub struct LaneMap<'a> {
    op: OpRef<'a>,
    ty: Type,
    rule: Rule,
}

impl<'a> LaneMap<'a> {
    /// The map of `value`, if an op that only moves elements defines it, and if its sizes and positions are static.
    pub fn of(ir: &'a Ir, value: Value) -> Option<Self> {
        let op = ir.def(value).filter(|op| op.kind().belongs_to(&DIALECT))?;
        let is_countable = |ty: Type| !ty.is_scalable() && lane_count(ty) <= u32::MAX as usize;
        if !op
            .operand_types()
            .take(2)
            .chain([ir.ty(value)])
            .all(is_countable)
        {
            return None;
        }
        let rule = match op.kind() {
            kind if kind == Extract || kind == Insert => {
                let position = PositionOp::new(op).static_position().ints();
                let vector = op.operand_type((kind == Insert).into());
                if position.clone().any(|index| index == POISON_INDEX) {
                    Rule::Poison
                } else {
                    if !PositionOp::new(op).dynamic_position().is_empty() {
                        return None;
                    }
                    let start = linearize(position, shape(vector));
                    if kind == Extract {
                        Rule::From(start)
                    } else {
                        Rule::Replace(start..start + lane_count(op.operand_type(0)))
                    }
                }
            }
            kind if kind == ShapeCast || kind == ToElements => Rule::From(ir.value_index(value)),
            kind if kind == FromElements => Rule::Elements,
            kind if kind == Broadcast => Rule::Broadcast,
            kind if kind == ExtractStridedSlice => Rule::ExtractSlice(numbers(op, "offsets")),
            kind if kind == InsertStridedSlice => Rule::InsertSlice(numbers(op, "offsets")),
            kind if kind == Shuffle => Rule::Shuffle(ShuffleOp::new(op).mask()),
            kind if kind == Transpose => Rule::Transpose(TransposeOp::new(op).permutation()),
            kind if kind == Interleave => Rule::Interleave,
            kind if kind == Deinterleave => Rule::Alternate(ir.value_index(value)),
            _ => return None,
        };
        Some(Self {
            op,
            ty: ir.ty(value),
            rule,
        })
    }

    /// The origin of each lane, in order.
    pub fn lanes(&self) -> impl Iterator<Item = Lane> {
        (0..lane_count(self.ty)).map(|lane| self.get(lane))
    }

    /// The origin of one lane.
    pub fn get(&self, lane: usize) -> Lane {
        let of = |operand: usize, lane: usize| Lane::Of(self.op.operand(operand), lane);
        let source = shape(self.op.operand_type(0));
        let position = || delinearize(lane, shape(self.ty));
        let lead = shape(self.ty).len().saturating_sub(source.len());
        match &self.rule {
            Rule::Poison => Lane::Poison,
            Rule::From(start) => of(0, start + lane),
            Rule::Elements => of(lane, 0),
            Rule::Broadcast => of(
                0,
                linearize(
                    position()[lead..]
                        .iter()
                        .zip(source)
                        .map(|(at, size)| at % size),
                    source,
                ),
            ),
            Rule::Replace(lanes) if lanes.contains(&lane) => of(0, lane - lanes.start),
            Rule::Replace(_) => of(1, lane),
            Rule::ExtractSlice(offsets) => {
                let offsets = offsets.iter().chain(std::iter::repeat(&0));
                of(
                    0,
                    linearize(
                        position()
                            .into_iter()
                            .zip(offsets)
                            .map(|(at, offset)| at + offset),
                        source,
                    ),
                )
            }
            Rule::InsertSlice(offsets) => {
                let within = Numbers::from_iter(
                    position()
                        .into_iter()
                        .zip(offsets)
                        .map(|(at, offset)| at - offset),
                );
                let sizes = std::iter::repeat_n(&1, lead).chain(source);
                let is_inside = within
                    .iter()
                    .zip(sizes)
                    .all(|(at, &size)| (0..size).contains(at));
                if is_inside {
                    of(0, linearize(within[lead..].iter().copied(), source))
                } else {
                    of(1, lane)
                }
            }
            Rule::Shuffle(mask) => {
                let row = lane_count(self.ty) / mask.len();
                let first = lane_count(self.op.operand_type(0));
                match usize::try_from(mask[lane / row]).map(|index| index * row + lane % row) {
                    Ok(lane) if lane < first => of(0, lane),
                    Ok(lane) => of(1, lane - first),
                    Err(_) => Lane::Poison,
                }
            }
            Rule::Transpose(permutation) => {
                let mut original = Numbers::from_slice(source);
                for (&from, at) in permutation.iter().zip(position()) {
                    original[from as usize] = at;
                }
                of(0, linearize(original, source))
            }
            Rule::Interleave => of(lane % 2, lane / 2),
            Rule::Alternate(start) => of(0, 2 * lane + start),
        }
    }
}

/// The value and the first lane of `lanes`, if they are consecutive lanes of one value.
pub fn run_of(mut lanes: impl Iterator<Item = Lane>) -> Option<(Value, usize)> {
    let Lane::Of(value, start) = lanes.next()? else {
        return None;
    };
    lanes
        .zip(start + 1..)
        .all(|(lane, next)| lane == Lane::Of(value, next))
        .then_some((value, start))
}
