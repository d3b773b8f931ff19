//! The patterns of `--canonicalize`.

use spv_ir::{Op, Values};

use super::fold::{self, small_lane_map, sources, splat_source};
use super::*;
use crate::family::Family;
use crate::shared::replace;

/// However copies of one scalar are moved about, they are its broadcast.
pub fn to_broadcast(ir: &mut Ir, op: Op) -> Option<()> {
    let (first, rest) = sources(ir.op(op)).split_first()?;
    let scalar = splat_source(ir, *first)?;
    if rest
        .iter()
        .any(|&other| splat_source(ir, other) != Some(scalar))
    {
        return None;
    }
    replace(ir, op, Broadcast, &[scalar])
}

pub fn to_constant(ir: &mut Ir, op: Op) -> Option<()> {
    let value = arith::materialize(ir, fold::constant(ir.op(op))?, ir.op(op).result_type(0))?;
    ir.replace_op(op, &[value]);
    Some(())
}

/// broadcast(broadcast(v)) = broadcast(v)
pub fn merge_broadcasts(ir: &mut Ir, op: Op) -> Option<()> {
    replace(
        ir,
        op,
        Broadcast,
        &[ir.def_of_kind(ir.op(op).source(), Broadcast)?.source()],
    )
}

/// A part or a permutation of from_elements is from_elements.
pub fn regroup_elements(ir: &mut Ir, op: Op) -> Option<()> {
    let result = Some(ir.op(op).result(0)).filter(|&result| ir.ty(result).is_vector())?;
    let all = ir.def_of_kind(ir.op(op).source(), FromElements)?.operands();
    let element = |lane| {
        if let Lane::Of(_, lane) = lane {
            Some(all[lane])
        } else {
            None
        }
    };
    let elements: Values = small_lane_map(ir, result)?
        .lanes()
        .map(element)
        .collect::<Option<_>>()?;
    replace(ir, op, FromElements, &elements)
}

/// from_elements of all the elements of a vector, in order, is that vector in another shape.
pub fn to_shape_cast(ir: &mut Ir, op: Op) -> Option<()> {
    let elements = ir.op(op).operands();
    let origin = |&element| {
        ir.def_of_kind(element, Extract)
            .and_then(|_| LaneMap::of(ir, element))
            .map_or(Lane::Poison, |map| map.get(0))
    };
    let (source, _) = run_of(elements.iter().map(origin))
        .filter(|&(source, _)| lane_count(ir.ty(source)) == elements.len())?;
    replace(ir, op, ShapeCast, &[source])
}

/// An insert that leaves nothing of its destination is a broadcast.
pub fn insert_everything(ir: &mut Ir, op: Op) -> Option<()> {
    let value = InsertOp::new(ir.op(op)).value();
    let ty = ir.op(op).result_type(0);
    if !ir.ty(value).is_vector() || ty.is_scalable() || lane_count(ir.ty(value)) != lane_count(ty) {
        return None;
    }
    replace(ir, op, Broadcast, &[value])
}

/// A chain of inserts that sets every element is from_elements.
pub fn gather_inserts(ir: &mut Ir, op: Op) -> Option<()> {
    let result = ir.op(op).result(0);
    if ir
        .uses(result)
        .any(|used| used.index == 1 && ir.op(used.op).is(Insert))
    {
        return None;
    }
    small_lane_map(ir, result)?;

    // Walk back from the last insert, until each lane has its origin.
    let mut origins = vec![None; lane_count(ir.ty(result))];
    let mut inserts = Vec::new();
    let mut insert = ir.op(op);
    loop {
        let value = InsertOp::new(insert).value();
        let position: Numbers = position(insert)
            .iter()
            .map(|index| index.number())
            .collect();
        if position.iter().any(|&index| index < 0) {
            return None;
        }
        let start = lanes::linearize(position, shape(ir.ty(result)));
        for lane in 0..lane_count(ir.ty(value)) {
            origins[start + lane].get_or_insert((inserts.len(), lane));
        }
        inserts.push(value);
        if !origins.contains(&None) {
            break;
        }
        insert = ir
            .def_of_kind(InsertOp::new(insert).dest(), Insert)
            .filter(|earlier| earlier.id != op && ir.has_one_use(earlier.result(0)))?;
    }

    let mut parts = vec![Values::new(); inserts.len()];
    for (value, part) in inserts.into_iter().zip(&mut parts).rev() {
        *part = if ir.ty(value).is_vector() {
            reshaping::to_elements(ir, value)
        } else {
            Values::from_iter([value])
        };
    }
    let elements = Values::from_iter(
        origins
            .into_iter()
            .flatten()
            .map(|(insert, lane)| parts[insert][lane]),
    );
    replace(ir, op, FromElements, &elements)
}

/// Putting a slice back where it came from changes nothing.
pub fn reinsert_slice(ir: &mut Ir, op: Op) -> Option<()> {
    let insert = InsertSliceOp::new(ir.op(op));
    let dest = insert.dest();
    let slice = ExtractSliceOp::of(ir.def(insert.value())?)?;
    (slice.source() == dest && slice.offsets() == insert.offsets())
        .then(|| ir.replace_op(op, &[dest]))
}

/// shuffle(a, b) [0, n, 1, n + 1, ...] = interleave(a, b)
pub fn to_interleave(ir: &mut Ir, op: Op) -> Option<()> {
    let shuffle = ir.op(op);
    let ty = shuffle.lhs_type();
    let length = lane_count(ty) as i64;
    let alternates = ShuffleOp::new(shuffle)
        .mask()
        .into_iter()
        .eq((0..length).flat_map(|lane| [lane, length + lane]));
    if shape(ty).len() > 1 || ty != shuffle.rhs_type() || !alternates {
        return None;
    }
    replace(ir, op, Interleave, &[shuffle.lhs(), shuffle.rhs()])
}

/// transpose(transpose(v)) = transpose(v)
pub fn merge_transposes(ir: &mut Ir, op: Op) -> Option<()> {
    let inner = ir.def_of_kind(ir.op(op).source(), Transpose)?;
    let source = inner.source();
    let first = TransposeOp::new(inner).permutation();
    let both = Attr::dense_array(
        Type::I64,
        TransposeOp::new(ir.op(op))
            .permutation()
            .into_iter()
            .map(|from| first[from as usize]),
    );
    ir.replace_with_new(op, Transpose, &[source], &[("permutation", both)]);
    Some(())
}

/// The reduction of one element is that element, combined with the accumulator.
pub fn reduce_one_element(ir: &mut Ir, op: Op) -> Option<()> {
    let source = ir.op(op).source_type();
    if lane_count(source) > 1 || source.is_scalable() {
        return None;
    }
    contract::combine_with_accumulator(ir, op)
}
