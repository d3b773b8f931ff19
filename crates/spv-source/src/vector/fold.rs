//! Folds. Most ask a [`LaneMap`] where the elements come from, whichever op moved them.

use spv_ir::{Attr, Fold, Folded, OpRef, Type, Value};

use super::*;
use crate::family::Family;
use crate::shared::with_operand;
use crate::ub;

/// The most lanes that a fold follows one by one, and so the largest constant that it spells out.
const MAX_LANES: usize = 256;

/// The most ops that a fold follows a lane through.
pub const MAX_STEPS: usize = 300;

pub fn small_lane_map(ir: &Ir, value: Value) -> Option<LaneMap<'_>> {
    if lane_count(ir.ty(value)) > MAX_LANES {
        return None;
    }
    LaneMap::of(ir, value)
}

/// The operands that give `op` its elements.
pub fn sources(op: OpRef<'_>) -> &[Value] {
    let positions = if op.is(Extract) || op.is(Insert) {
        PositionOp::new(op).dynamic_position().len()
    } else {
        0
    };
    &op.operands()[..op.operands().len() - positions]
}

/// The operand that the result repeats lane for lane.
pub fn unchanged(op: OpRef) -> Option<Fold> {
    let ty = op.result_type(0);
    let may_permute = op.is(Shuffle) || op.is(Transpose);
    if !may_permute {
        return (op.operand_type(0) == ty).then(|| op.operand(0).into());
    }
    if op.is(Transpose) && TransposeOp::new(op).permutation().into_iter().is_sorted() {
        return Some(op.operand(0).into());
    }
    let (source, _) = run_of(small_lane_map(op.ir, op.result(0))?.lanes())?;
    (op.ir.ty(source) == ty).then(|| source.into())
}

/// The result of moving the elements of constants.
pub fn constant(op: OpRef) -> Option<Attr> {
    let ir = op.ir;
    let ty = op.result_type(0);
    let constants: SmallVec<[Attr; 4]> = sources(op)
        .iter()
        .map(|&source| ir.constant(source))
        .collect::<Option<_>>()?;
    if constants.iter().all(|&constant| ub::is_poison(constant)) {
        return Some(ub::poison());
    }
    if let Some(splat) = constants[0].splat_value()
        && constants
            .iter()
            .all(|constant| constant.splat_value() == Some(splat))
    {
        return Some(Attr::splat(ty, splat));
    }
    // A broadcast is the compact form of its constant.
    if op.is(Broadcast) {
        return None;
    }
    let element = |constant: Attr, lane| constant.splat_value().or_else(|| constant.element(lane));
    // Any value refines poison.
    let any = if op.is(Shuffle) {
        constants.iter().find_map(|&constant| element(constant, 0))
    } else {
        None
    };
    let elements = small_lane_map(ir, op.result(0))?
        .lanes()
        .map(|lane| match lane {
            Lane::Of(source, lane) => element(ir.constant(source)?, lane).or(any),
            Lane::Poison => any,
        })
        .collect::<Option<Vec<Attr>>>()?;
    if ty.is_vector() {
        Attr::dense(ty, &elements)
    } else {
        Some(elements[0])
    }
}

/// The folds of every op that moves elements, and from_elements(to_elements(v)) = v.
pub fn rearrangement(op: OpRef) -> Option<Fold> {
    if op.is(FromElements)
        && let Some(parts) = op.ir.def_of_kind(op.operand(0), ToElements)
        && parts.source_type() == op.result_type(0)
        && parts.results().eq(op.operands().iter().copied())
    {
        return Some(parts.source().into());
    }
    unchanged(op).or_else(|| constant(op).map(Fold::from))
}

/// The scalar in every lane of `value`.
pub fn splat_source(ir: &Ir, value: Value) -> Option<Value> {
    let source = ir
        .def_of_kind(value, Broadcast)
        .map_or(value, |broadcast| broadcast.source());
    (!ir.ty(source).is_vector()).then_some(source)
}

/// to_elements(from_elements(a, b)) = a, b and to_elements(broadcast(a)) = a, a
pub fn to_elements(op: OpRef) -> Option<Fold> {
    if let Some(scalar) = splat_source(op.ir, op.source()) {
        return Some(Fold::results(op.results().map(|_| Folded::Value(scalar))));
    }
    let elements = op.ir.def_of_kind(op.source(), FromElements)?.operands();
    Some(Fold::results(elements.iter().copied().map(Folded::Value)))
}

/// Writes constant indices into the position, and gives poison for the poison index.
fn simplify_position(op: OpRef, vector: Type) -> Option<Fold> {
    if PositionOp::new(op)
        .static_position()
        .ints()
        .any(|index| index == POISON_INDEX)
    {
        return Some(ub::poison().into());
    }
    PositionOp::new(op).dynamic_position().first()?;
    let position = position(op);
    let fold = |(index, &size): (&Mixed, &i64)| {
        index.folded(op.ir, |index| (POISON_INDEX..size).contains(&index))
    };
    let known: MixedList = position.iter().zip(shape(vector)).map(fold).collect();
    if known.contains(&Mixed::Static(POISON_INDEX)) {
        return Some(ub::poison().into());
    }
    (known != position).then(|| set_position(op, sources(op), &known))
}

fn set_position(op: OpRef, sources: &[Value], position: &[Mixed]) -> Fold {
    let (numbers, mut operands) = Mixed::split(position);
    let op = op.id;
    operands.insert_from_slice(0, sources);
    Fold::in_place(move |ir| {
        ir.set_operands(op, &operands);
        ir.set_attr(op, "static_position", numbers);
    })
}

/// The earliest value that holds the result of `extract` as one piece, and the lane at which it starts there.
fn trace(extract: OpRef) -> Option<(Value, usize)> {
    let ir = extract.ir;
    let ty = extract.result_type(0);
    let count = lane_count(ty);
    let step = |&(value, start): &(Value, usize)| {
        ir.def(value)
            .filter(|def| !def.is(Interleave) && !def.is(Deinterleave) && !def.is(ToElements))?;
        let map = LaneMap::of(ir, value)?;
        let (source, start) = run_of((start..start + count).map(|lane| map.get(lane)))?;
        let holds_piece = if ir.ty(source).is_vector() {
            shape(ir.ty(source)).ends_with(shape(ty))
        } else {
            ir.ty(source) == ty
        };
        (holds_piece && start % count == 0).then_some((source, start))
    };
    let first = run_of(small_lane_map(ir, extract.result(0))?.lanes());
    // A chain that is much longer than its vector sets some lanes again and again, and is seldom worth following.
    let limit =
        MAX_STEPS.min(lane_count(extract.source_type()).saturating_add(MAX_STEPS - MAX_LANES));
    let (steps, origin) = std::iter::successors(first, step)
        .take(limit)
        .enumerate()
        .last()?;
    // Stopping halfway would only start the next fold there, and each extract would walk the whole chain.
    (steps + 1 < limit).then_some(origin)
}

pub fn extract(op: OpRef) -> Option<Fold> {
    let ir = op.ir;
    let ty = op.result_type(0);
    let early = if ty == op.source_type() && position(op).is_empty() {
        unchanged(op)
    } else {
        simplify_position(op, op.source_type())
    };
    early.or_else(|| constant(op).map(Fold::from)).or_else(|| {
        let source = op.operand_def(0)?;
        if source.is(Extract)
            && verify::extracted_type(source.source_type(), position(source).len()).is_vector()
        {
            return Some(set_position(
                op,
                &[source.source()],
                &[position(source), position(op)].concat(),
            ));
        }
        if source.is(Broadcast) && source.source_type() == ty {
            return Some(source.source().into());
        }
        let (origin, start) = trace(op).filter(|&(origin, _)| origin != op.source())?;
        if ir.ty(origin) == ty {
            return Some(origin.into());
        }
        let outer = shape(ir.ty(origin));
        let position = delinearize(start, outer)
            .into_iter()
            .take(outer.len() - shape(ty).len());
        Some(set_position(
            op,
            &[origin],
            &MixedList::from_iter(position.map(Mixed::Static)),
        ))
    })
}

/// Besides the common folds: an insert hides an earlier one at the same position.
pub fn insert(op: OpRef) -> Option<Fold> {
    simplify_position(op, op.result_type(0))
        .or_else(|| rearrangement(op))
        .or_else(|| {
            let earlier = InsertOp::of(op.ir.def(InsertOp::new(op).dest())?)?;
            (position(*earlier) == position(op)).then(|| with_operand(op, 1, earlier.dest()))
        })
}

/// Besides the common folds: a slice that was inserted whole comes back.
pub fn extract_slice(op: OpRef) -> Option<Fold> {
    rearrangement(op).or_else(|| {
        let step = |lanes: &Vec<Lane>| {
            let Lane::Of(value, _) = lanes[0] else {
                return None;
            };
            let map = op
                .ir
                .def_of_kind(value, InsertStridedSlice)
                .and(LaneMap::of(op.ir, value))?;
            let origin = |lane: &Lane| {
                if let Lane::Of(of, lane) = *lane
                    && of == value
                {
                    Some(map.get(lane))
                } else {
                    None
                }
            };
            lanes.iter().map(origin).collect()
        };
        let first = small_lane_map(op.ir, op.result(0))?.lanes().collect();
        let mut origins = std::iter::successors(Some(first), step)
            .take(MAX_STEPS)
            .filter_map(|lanes| run_of(lanes.into_iter()));
        origins
            .find(|&(origin, _)| op.ir.ty(origin) == op.result_type(0))
            .map(|(origin, _)| origin.into())
    })
}

/// Besides the common folds: a cast skips an op before it that keeps the order of the elements.
pub fn shape_cast(op: OpRef) -> Option<Fold> {
    rearrangement(op).or_else(|| {
        let inner = op.operand_def(0)?;
        let keeps_order = inner.is(ShapeCast)
            || inner.is(Transpose)
                && small_lane_map(op.ir, op.source())
                    .is_some_and(|map| run_of(map.lanes()).is_some())
            || inner.is(Broadcast) && inner.source_type() == op.result_type(0);
        keeps_order.then(|| with_operand(op, 0, inner.source()))
    })
}

/// bitcast(bitcast(v)) = bitcast(v), and a splat of narrow elements repeats within wider ones.
pub fn bitcast(op: OpRef) -> Option<Fold> {
    unchanged(op).or_else(|| {
        let ty = op.result_type(0);
        if let Some(inner) = op.ir.def_of_kind(op.source(), BitCast) {
            return Some(if inner.source_type() == ty {
                inner.source().into()
            } else {
                with_operand(op, 0, inner.source())
            });
        }
        let from = op.source_type().element()?;
        let to = ty.element()?;
        let narrow = from.bits()?;
        let wide = to.bits()?;
        let bits = op.constant(0)?.splat_value()?.as_bits()?;
        let repeats = from.is_float() == to.is_float()
            && 0 < narrow
            && narrow < wide
            && wide <= 64
            && wide % narrow == 0;
        repeats.then(|| {
            Attr::dense_from_bits(
                ty,
                [(0..wide / narrow).fold(0, |all, _| all << narrow | bits)],
            )
            .into()
        })
    })
}
