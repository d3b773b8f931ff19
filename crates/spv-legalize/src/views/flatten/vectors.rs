//! The ops that move a vector to or from memory, as one access for each element.

use spv_ir::{Op, OpKind, Type, Value, Values};
use spv_source::arith;
use spv_source::mixed::{Mixed, MixedList};
use spv_source::vector::{self, MaskedAccess, TransferOp, delinearize, lane_count};

use super::access::Memory;
use crate::views::layout::{Layout, ONE, ZERO, add, multiply, value};

const BLOCKS: [OpKind; 4] = [
    vector::Load,
    vector::Store,
    vector::TransferRead,
    vector::TransferWrite,
];

const MASKED: [OpKind; 6] = [
    vector::MaskedLoad,
    vector::MaskedStore,
    vector::Gather,
    vector::Scatter,
    vector::ExpandLoad,
    vector::CompressStore,
];

/// The most elements of an access that gets a second form, for when none is masked or out of bounds.
const MAX_FAST_ELEMENTS: usize = 64;

/// One element that a vector access covers.
struct Element {
    position: Mixed,
    /// Unless this holds, the memory is not touched.
    condition: Option<Value>,
}

/// The results of `op`, which starts at the indices `first`, unless it is not one of these ops.
pub fn rewrite(memory: &Memory, op: Op, first: &[Mixed]) -> Option<Values> {
    let c = memory.c;
    let kind = c.ir().op(op).kind();
    if c.ir().op(op).result_types().any(Type::is_tensor) {
        return None;
    }
    let loaded = c.ir().op(op).result_types().next();

    // `given` is what a store writes, or what a load gives where it reads nothing.
    let (elements, given) = if MASKED.contains(&kind) {
        let given = MaskedAccess::of(c.ir().op(op)).value;
        (masked(memory, op, first), c.split_lanes(given))
    } else if BLOCKS.contains(&kind) {
        let mask = TransferOp::of(c.ir().op(op)).and_then(TransferOp::mask);
        let padding = TransferOp::of(c.ir().op(op)).and_then(TransferOp::padding);
        let stored = c.ir().op(op).operand(0);
        let elements = block(memory, op, loaded.unwrap_or(c.ty(stored)), first, mask);
        let given = match (loaded, padding) {
            (None, _) => c.split_lanes(stored),
            (_, Some(padding)) => c.split_lanes(padding).repeat(elements.len()).into(),
            (_, None) => Values::new(),
        };
        (elements, given)
    } else {
        return None;
    };
    let access = |elements: &[Element]| match loaded {
        Some(_) => read(memory, elements, &given),
        None => {
            write(memory, elements, &given);
            Values::new()
        }
    };

    // Most blocks lie within their memref, and accesses can be merged only if no branch parts them.
    let conditions = elements.iter().filter_map(|element| element.condition);
    let all = is_worth_a_fast_path(memory, kind, &elements)
        .then(|| conditions.reduce(|all, one| c.and(all, one)));
    let lanes = match all.flatten() {
        None => access(&elements),
        Some(all) => {
            let unconditional = Vec::from_iter(elements.iter().map(|element| Element {
                position: element.position,
                condition: None,
            }));
            let count = loaded.map_or(0, |_| elements.len());
            c.if_else(all, &memory.scalar_types().repeat(count), |holds| {
                access(if holds { &unconditional } else { &elements })
            })
        }
    };
    Some(Values::from_iter(loaded.map(|ty| c.join_lanes(&lanes, ty))))
}

/// Whether an access of `kind` is likely to have neighbouring `elements`, and few enough to be written twice.
fn is_worth_a_fast_path(memory: &Memory, kind: OpKind, elements: &[Element]) -> bool {
    let is_block =
        BLOCKS.contains(&kind) || [vector::MaskedLoad, vector::MaskedStore].contains(&kind);
    is_block
        && memory.view.layout.strides.last() == Some(&ONE)
        && (2..=MAX_FAST_ELEMENTS).contains(&elements.len())
}

/// The elements of an op that has a mask among its operands.
fn masked(memory: &Memory, op: Op, first: &[Mixed]) -> Vec<Element> {
    let c = memory.c;
    let kind = c.ir().op(op).kind();
    let MaskedAccess {
        distances,
        mask,
        value: given,
        ..
    } = MaskedAccess::of(c.ir().op(op));
    if kind == vector::MaskedLoad || kind == vector::MaskedStore {
        return block(memory, op, c.ty(given), first, Some(mask));
    }
    let mask = c.split_lanes(mask);
    let distances: Values = match distances {
        Some(distances) => {
            let lanes = c.split_lanes(distances).into_iter();
            lanes
                .map(|lane| c.cast(arith::IndexCast, lane, Type::INDEX))
                .collect()
        }
        // Packed elements follow each other, so each lies as far on as there are lanes on before it.
        None => {
            let mut count = c.index(0);
            let advance = |&is_on: &Value| {
                let next = c.add(count, c.resize(is_on, Type::INDEX));
                std::mem::replace(&mut count, next)
            };
            mask.iter().map(advance).collect()
        }
    };
    let element = |(distance, is_on)| Element {
        position: further(memory, first, distance),
        condition: Some(is_on),
    };
    distances.into_iter().zip(mask).map(element).collect()
}

/// The position of the element that comes `distance` after `first`, in row-major order.
fn further(memory: &Memory, first: &[Mixed], distance: Value) -> Mixed {
    let c = memory.c;
    let layout = &memory.view.layout;
    if memory.ty.layout().is_none() || first.len() <= 1 {
        let stride = layout.strides.last().copied().unwrap_or(ZERO);
        return add(
            c,
            memory.position(first),
            multiply(c, Mixed::Dynamic(distance), stride),
        );
    }
    let start = Layout::contiguous(c, layout.sizes.clone()).position(c, first.iter().copied());
    let mut rest = c.add(distance, value(c, start));
    let mut indices = MixedList::from_slice(first);
    for at in (1..first.len()).rev() {
        // A lane that is off may belong to an empty memref.
        let size = c.binary(arith::MaxUI, value(c, layout.sizes[at]), 1);
        indices[at] = Mixed::Dynamic(c.rem(rest, size));
        rest = c.div(rest, size);
    }
    indices[0] = Mixed::Dynamic(rest);
    memory.position(&indices)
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

fn write(memory: &Memory, elements: &[Element], lanes: &[Value]) {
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
    let promises = TransferOp::of(c.ir().op(op)).map(TransferOp::in_bounds);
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

    // Positions differ from the corner's by constants, which lets neighbouring accesses be merged.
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
