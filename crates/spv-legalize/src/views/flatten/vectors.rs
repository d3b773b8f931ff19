//! The ops that move a vector to or from memory, as one access for each element.

use smallvec::smallvec;
use spv_ir::{Attr, Op, Type, Value, Values};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::vector::{self, delinearize, lane_count};

use super::access::Memory;
use crate::views::layout::{add, value};

/// One element that a vector access covers.
struct Element {
    position: Mixed,
    /// Unless this holds, the memory is not touched.
    condition: Option<Value>,
}

/// The results of `op`, unless it is not one of these ops. `others` are its operands after the indices.
pub fn rewrite(memory: &Memory, op: Op, indices: &[Mixed], others: &[Value]) -> Option<Values> {
    let c = memory.c;
    let kind = c.ir().op(op).kind();
    if kind == vector::Load || kind == vector::TransferRead {
        let ty = c.result_type(op);
        let elements = block(memory, op, ty, indices, others.get(1).copied());
        let padding = others
            .first()
            .map(|&padding| c.split_lanes(padding))
            .unwrap_or_default();
        let padding = padding.repeat(elements.len());
        return Some(smallvec![
            c.join_lanes(&read(memory, &elements, &padding), ty)
        ]);
    }
    if kind == vector::Store || kind == vector::TransferWrite {
        let stored = c.ir().op(op).operand(0);
        let elements = block(memory, op, c.ty(stored), indices, others.first().copied());
        write(memory, &elements, stored);
        return Some(Values::new());
    }
    None
}

/// The lanes of `elements`, with those of `fallback` where one is not read.
fn read(memory: &Memory, elements: &[Element], fallback: &[Value]) -> Values {
    let types = memory.scalar_types();
    let lanes = |(index, element): (usize, &Element)| match element.condition {
        None => memory.load(element.position),
        Some(condition) => memory.c.if_else(condition, &types, |holds| {
            if holds {
                memory.load(element.position)
            } else {
                fallback[index * types.len()..][..types.len()].into()
            }
        }),
    };
    elements.iter().enumerate().flat_map(lanes).collect()
}

fn write(memory: &Memory, elements: &[Element], stored: Value) {
    let lanes = memory.c.split_lanes(stored);
    for (lanes, element) in lanes.chunks(lane_count(memory.element)).zip(elements) {
        let store = || memory.store(lanes, element.position);
        match element.condition {
            Some(condition) => memory.c.when(condition, store),
            None => store(),
        }
    }
}

/// The elements of a block in the shape of the vector `ty`, whose corner is `first`.
fn block(memory: &Memory, op: Op, ty: Type, first: &[Mixed], mask: Option<Value>) -> Vec<Element> {
    let c = memory.c;
    let shape = vector::shape(ty);
    let shape = &shape[..shape
        .len()
        .saturating_sub(vector::shape(memory.element).len())];

    // Each dimension of the vector runs along one of the memref, or repeats an element.
    let promises = c.attr(op, "in_bounds").and_then(Attr::as_array);
    let along = match promises {
        Some(_) => vector::transfer_dimensions(c.ir().op(op)),
        None => (0..shape.len())
            .map(|dim| (first.len() + dim).checked_sub(shape.len()))
            .collect(),
    };
    let is_checked =
        |dim: usize| promises.is_some_and(|promises| promises[dim].as_bool() != Some(true));

    // A mask's dimensions are in the memref's order, without those along which the vector repeats.
    let mask = mask.map(|mask| c.split_lanes(mask));
    let mut moving = Vec::from_iter((0..shape.len()).filter_map(|dim| Some((along[dim]?, dim))));
    moving.sort_unstable();

    // Positions differ from the corner's by constants, which lets drivers merge neighbouring accesses.
    let corner = memory.position(first);
    let element = |lane: usize| {
        let offsets = delinearize(lane, shape);
        let mut steps = MixedList::from_elem(Mixed::Static(0), first.len());
        let mut conditions = Values::new();
        let mut mask_lane = 0;
        for &(along, dim) in &moving {
            mask_lane = mask_lane * shape[dim] + offsets[dim];
            steps[along] = Mixed::Static(offsets[dim]);
            if is_checked(dim) {
                let index = value(c, add(c, first[along], steps[along]));
                conditions.push(c.below(index, value(c, memory.view.layout.sizes[along])));
            }
        }
        conditions.extend(mask.as_ref().map(|mask| mask[mask_lane as usize]));
        Element {
            position: add(c, corner, memory.view.layout.distance(c, steps)),
            condition: conditions.into_iter().reduce(|all, one| c.and(all, one)),
        }
    };
    (0..shape.iter().product::<i64>() as usize)
        .map(element)
        .collect()
}
